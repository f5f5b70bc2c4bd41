import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, test } from "vitest";
import { z } from "zod";
import { record } from "../../src/store/ledger.ts";
import { gateRequests } from "../../src/store/requests.ts";
import { asAdmin, freshDatabase, POSTGRES_URL } from "../store/postgres.ts";
import { until } from "../until.ts";
import { CREDENTIALS, useServers } from "./server.ts";

const servers = useServers();
const storeIn = (cwd: string) => servers.open({ kind: "sqlite", file: join(cwd, "data/kotharo.db") });

test.each([undefined, "development"])("with %s as the webhook secret, it refuses to serve", async (secret) => {
  const { code, output } = await servers.run(["serve"], { ...CREDENTIALS, WEBHOOK_SECRET: secret }).ended;
  expect(code).toBe(1);
  expect(output).toMatch(/^kotharo: WEBHOOK_SECRET [^\n]+\n$/);
});

test("a port that is taken stops it, by name", async () => {
  const { port, url } = await servers.listen((_, response) => response.writeHead(503).end());
  const env = { ...CREDENTIALS, HOST: "127.0.0.1", PORT: port, KOTHARO_API_URL: url };
  expect(await servers.run(["serve"], env).ended).toMatchObject({ code: 1, output: expect.stringContaining("PORT") });
});

test("a bad signature, broken JSON or a huge body gets a 4xx and stores nothing; the next event works", async () => {
  const server = await servers.serve(CREDENTIALS);
  expect(await server.deliver({ secret: "another" })).toBe(401);
  expect(await server.deliver({ "x-hub-signature-256": "" })).toBe(401);
  expect(await server.deliver({ "x-hub-signature-256": `sha256=${"é".repeat(64)}` })).toBe(401);
  for (const body of ["{", "", "null", "[]", "payload=%7B%7D"]) expect(await server.deliver({ body })).toBe(400);
  expect(await server.deliver({ "x-github-delivery": "" })).toBe(400);

  const huge = request(`${server.url}/api/github/webhooks`, { method: "POST", headers: { "content-length": 27e6 } });
  huge.on("error", () => {}).flushHeaders();
  expect((await once(huge, "response"))[0].statusCode).toBe(413);
  huge.destroy();

  expect(await server.deliver({ "x-github-delivery": "good" })).toBe(202);
  expect(await (await storeIn(server.cwd)).db.selectFrom("deliveries").select("id").execute()).toEqual([
    { id: "good" },
  ]);
});

test("while the secret is rotated, the old and the new one both work", async () => {
  const server = await servers.serve({ ...CREDENTIALS, WEBHOOK_SECRET: "new", WEBHOOK_SECRET_PREVIOUS: "old" });
  const statuses = await Promise.all(["new", "old", "older"].map((secret) => server.deliver({ secret })));
  expect(statuses).toEqual([202, 202, 401]);
});

test("with GitHub down it starts and is ready, logs the delivery's id but no secret, and stops on SIGTERM", async () => {
  const server = await servers.serve({ ...CREDENTIALS, LOG_LEVEL: "trace" });
  expect(await server.deliver({ "x-github-delivery": "d-42" })).toBe(202);
  await until(() => /"delivery":"d-42".*"at":"GET [^"]+installations\/1".*Job failed/.test(server.output()));
  expect(await (await server.get("/healthz")).json()).toEqual({ ok: true, idle: false });
  expect((await server.get("/readyz")).status).toBe(200);
  expect((await server.get("/metrics")).status).toBe(404);

  const { code, output } = await server.stop("SIGTERM");
  expect(code).toBe(0);
  expect(output).not.toMatch(/the-secret|PRIVATE KEY|eyJ/);
  expect((await (await storeIn(server.cwd)).stats()).pending).toBeGreaterThan(0);
});

test("metrics need their token, and tell of the queue, of waiting requests and of breaches", async () => {
  const server = await servers.serve({ ...CREDENTIALS, KOTHARO_METRICS_TOKEN: "scrape" });
  const { db } = await storeIn(server.cwd);
  await record(db, { at: 1, event: "breach", detail: "" });
  const createdAt = Date.now() - 1000_000;
  await gateRequests("merge", z.object({})).add(db, {
    repoId: 1,
    thread: 1,
    key: "1",
    sha: null,
    facts: {},
    createdAt,
  });
  await server.deliver();
  const scrape = (token: string) => server.get("/metrics", { headers: { authorization: `Bearer ${token}` } });

  expect([(await server.get("/metrics")).status, (await scrape("guess")).status]).toEqual([401, 401]);
  await until(async () => /^kotharo_jobs_failing [1-9]/m.test(await (await scrape("scrape")).text()));
  const text = await (await scrape("scrape")).text();
  expect(text).toContain("\nkotharo_breaches_total 1\n");
  expect(text).toContain('kotharo_webhooks_total{status="202"} 1\n');
  expect(text).toContain('kotharo_requests_waiting{gate="merge"} 1\n');
  expect(text).toMatch(/kotharo_request_wait_seconds\{gate="merge"\} 1\d{3}\b/);
  expect(text).toMatch(/^kotharo_queue_age_seconds [1-9]/m);
});

test("a running server's database is backed up, and restored in another folder", async () => {
  const server = await servers.serve(CREDENTIALS);
  await server.deliver({ "x-github-delivery": "kept" });
  const file = join(servers.folder(), "backup.db");
  expect(await servers.run(["db", "backup", file], {}, server.cwd).ended).toMatchObject({ code: 0 });
  const restoring = servers.run(["db", "restore", file], {});
  expect(await restoring.ended).toMatchObject({ code: 0 });
  expect(await (await storeIn(restoring.cwd)).db.selectFrom("deliveries").select("id").execute()).toEqual([
    { id: "kept" },
  ]);
});

(POSTGRES_URL ? test : test.skip)(
  "a lost database gives 503, never 202, and all works again once it is back",
  async () => {
    const { name, url, drop } = await freshDatabase();
    servers.atEnd(drop);
    const server = await servers.serve({ ...CREDENTIALS, DATABASE_URL: url });
    await asAdmin(`alter database ${name} allow_connections false`);
    await asAdmin(`select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = '${name}'`);
    expect(await server.deliver()).toBe(503);
    expect((await server.get("/readyz")).status).toBe(503);
    expect(await (await server.get("/healthz")).json()).toEqual({ ok: true, idle: false });

    await asAdmin(`alter database ${name} allow_connections true`);
    await until(async () => (await server.get("/readyz")).ok);
    expect(await server.deliver({ "x-github-delivery": "after" })).toBe(202);
    await until(() => /"delivery":"after".*Job failed/.test(server.output()));
    expect((await server.stop("SIGTERM")).code).toBe(0);
  },
);

(POSTGRES_URL ? test : test.skip)(
  "a database that falls silent gives 503 too, and the process is healthy",
  async () => {
    const { url, drop } = await freshDatabase();
    servers.atEnd(drop);
    const server = await servers.serve({ ...CREDENTIALS, DATABASE_URL: url });
    const { db } = await servers.open({ kind: "postgres", url });
    await db.transaction().execute(async (holder) => {
      await sql`lock table deliveries, checkpoints, pgboss.job`.execute(holder);
      const [health, readiness, status] = await Promise.all([
        server.get("/healthz"),
        server.get("/readyz"),
        server.deliver(),
      ]);
      expect([health.status, readiness.status, status]).toEqual([200, 503, 503]);
    });
    expect(await server.deliver()).toBe(202);
  },
);
