import { action, type Found } from "../finding.ts";
import { ENVIRONMENT_FLAGS, environmentOf } from "./environments.ts";
import type { CommandRow, Invocation } from "./row.ts";

const VALUES = `${ENVIRONMENT_FLAGS} -c --config --schema -x -n -path -database -dir -source --url -u --app -e --project`;
const DATABASE_VARIABLE = /^(\w*(DATABASE|DB|POSTGRES|MYSQL|FLYWAY)\w*_(URL|URI|HOST)|PGHOST|GOOSE_DBSTRING)$/;
const DATABASE_URL = /^(-[\w-]+=)?(jdbc:|sqlite|file:|(postgres|mysql|maria|mongo|sqlserver|libsql)[\w+]*:\/\/)/;
const THIS_MACHINE = /^(-[\w-]+=)?(jdbc:)?(sqlite|file:|h2:)|(^|@|\/\/)(localhost|127\.0\.0\.1|\[::1\])([:/]|$)[^@]*$/;

function databasesIn(variables: [string, string | undefined][]): string[] {
  return variables.flatMap(([name, value]) => (value && DATABASE_VARIABLE.test(name) ? [value] : []));
}

/** The databases that the command names, or else those that it would find in its environment or in `.env`. */
function databasesOf({ args, env, host, machine, read }: Invocation): string[] {
  const dotEnv = [...read(".env").matchAll(/^(?:export )?(\w+) *= *["']?([^\s"']*)/gm)];
  const sources = [
    [...args.raw.filter((word) => DATABASE_URL.test(word)), ...args.values("--url -database --db-url")],
    databasesIn(Object.entries(env)),
    host ? [] : databasesIn(Object.entries(machine.env)),
    host ? [] : databasesIn(dotEnv.map(([, name = "", value]) => [name, value])),
  ];
  return sources.find((databases) => databases.length > 0) ?? [];
}

/** Finds a `run-migration`, unless its database is plainly local. With `isForDevelopment`, local is the default. */
export function migration(call: Invocation, isForDevelopment = false): Found[] {
  const environment = environmentOf(call, "-e");
  const isLocalName = /^(dev|development|test|testing|local)$/i.test(environment ?? "");
  const databases = databasesOf(call);
  const isElsewhere = call.host === "remote" || call.args.has("--remote --linked") || (environment && !isLocalName);
  const looksLocal =
    databases.length > 0
      ? databases.every((database) => THIS_MACHINE.test(database))
      : isForDevelopment || isLocalName || call.host === "container";
  return !isElsewhere && (looksLocal || call.args.has("--local")) ? [] : action("run-migration");
}

function migrates(command: string, unless?: string): CommandRow {
  return { command, values: `${VALUES} --db-url`, unless, find: (call) => migration(call) };
}

/** For a tool that uses the development database unless it is told otherwise. */
function migratesInDevelopment(command: string, unless?: string): CommandRow {
  return { ...migrates(command, unless), find: (call) => migration(call, true) };
}

/** A database's own client, given a file from a migrations folder. With no host, it connects to this machine. */
function sqlClient(call: Invocation): Found[] {
  if (!/migrat/i.test(call.args.value("-f --file") ?? "")) return [];
  const target = call.args.value("-h --host") ?? call.args.raw.find((word) => /^\$|:\/\//.test(word));
  return migration({ ...call, env: { ...call.env, ...(target && { PGHOST: target }) } }, true);
}

export const MIGRATIONS: CommandRow[] = [
  { command: "psql", values: "-f --file -h --host", find: sqlClient },
  migratesInDevelopment("prisma migrate dev|reset", "--create-only"),
  migrates("prisma migrate deploy|resolve"),
  migrates("prisma db push|execute"),
  migrates("drizzle-kit push*|migrate"),
  migratesInDevelopment("knex migrate:latest|migrate:up|migrate:down|migrate:rollback"),
  migratesInDevelopment("sequelize|sequelize-cli db:migrate|db:migrate:undo*"),
  migrates("typeorm* migration:run|migration:revert|schema:sync|schema:drop"),
  migrates("mikro-orm migration:up|migration:down|migration:fresh"),
  migrates("node-pg-migrate|db-migrate|dbmate|migrate-mongo up|down|redo|migrate|rollback"),
  migratesInDevelopment("rails|rake db:migrate|db:migrate:up|db:migrate:down|db:migrate:redo|db:migrate:reset"),
  migratesInDevelopment("rails|rake db:rollback|db:reset|db:drop|db:prepare|db:setup|db:create|db:schema:load"),
  migratesInDevelopment("mix ecto.migrate|ecto.rollback|ecto.reset"),
  migrates("manage.py|django-admin migrate", "--plan --check"),
  migrates("alembic upgrade|downgrade|stamp", "--sql"),
  migrates("flask db upgrade|downgrade", "--sql"),
  migrates("artisan migrate|migrate:fresh|migrate:refresh|migrate:reset|migrate:rollback", "--pretend"),
  migrates("console doctrine:migrations:migrate"),
  migrates("flyway migrate|clean|undo|repair"),
  migrates("liquibase update|rollback|rollback-count|drop-all"),
  migrates("mvn|mvnw|gradle|gradlew flyway:migrate|flywayMigrate|liquibase:update"),
  migrates("migrate|goose up|down|redo|reset|force|goto"),
  migrates("goose * * up|down|redo|reset"),
  migrates("atlas migrate|schema apply"),
  migrates("sqlx migrate run|revert"),
  migrates("diesel migration run|revert|redo"),
  migrates("dotnet ef database update"),
  migrates("hasura migrate apply"),
  migrates("supabase db push"),
  migratesInDevelopment("supabase db|migration reset|up"),
  migratesInDevelopment("wrangler d1 migrations apply"),
];
