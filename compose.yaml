# Two replicas on PostgreSQL, on ports 3000 and 3001 for your HTTPS proxy to spread calls over.
# .env holds the app's credentials, KOTHARO_URL and POSTGRES_PASSWORD. See docs/operations.md.
x-kotharo: &kotharo
  build: .
  env_file: .env
  environment:
    HOST: 0.0.0.0
    PORT: 3000
    DATABASE_URL: postgres://kotharo@postgres/kotharo
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    # Registration would give its credentials to one replica only.
    APP_ID: ${APP_ID:?Register the app first and set APP_ID in .env}
  depends_on:
    postgres:
      condition: service_healthy
  restart: unless-stopped

services:
  kotharo:
    <<: *kotharo
    ports: ["127.0.0.1:3000:3000"]

  kotharo-2:
    <<: *kotharo
    ports: ["127.0.0.1:3001:3000"]

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: kotharo
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=kotharo"]
      interval: 5s
      retries: 12
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped

volumes:
  postgres:
