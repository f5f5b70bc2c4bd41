import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import nock from "nock";
import { describe, expect, test } from "vitest";
import { underClaim } from "../../src/core/claims.ts";
import { RetryLater } from "../../src/core/jobs.ts";
import { createClient } from "../../src/github/client.ts";
import { describeError, needsUpgrade, orAbsent, statusOf } from "../../src/github/errors.ts";
import { useNock } from "./use-nock.ts";

const HOST = "http://127.0.0.1:1";
const REPO = { owner: "acme", repo: "shop" };
const PATH = "/repos/acme/shop";
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const pem = String(privateKey.export({ format: "pem", type: "pkcs1" }));

const github = () => nock(`${HOST}/api/v3`);
const graphql = () => nock(HOST).post("/api/graphql");
const grant = (token = "ghs_one", id = 1) =>
  github().post(`/app/installations/${id}/access_tokens`).reply(201, { token, expires_at: "2999-01-01T00:00:00Z" });
const failure = (call: Promise<unknown>) =>
  call.then(
    () => Promise.reject(new Error("It did not fail.")),
    (error) => error,
  );

async function connect(options = {}) {
  const urls = { apiUrl: `${HOST}/api/v3`, webUrl: HOST };
  const client = await createClient({
    appId: 7,
    privateKey: pem,
    webhookSecret: "s",
    pacing: true,
    ...urls,
    ...options,
  });
  return { client, api: await client.asInstallation(1, "live") };
}

useNock();

describe("calls", () => {
  test("read but do not write for a job that has lost its claim", async () => {
    const { api } = await connect();
    grant();
    github().get(PATH).reply(200, { id: 5 });
    await underClaim({ name: "job:a", isLost: () => false, isHeld: async () => false }, async () => {
      await api.rest.repos.get(REPO);
      await expect(api.rest.issues.create({ ...REPO, title: "x" })).rejects.toThrow("lost its claim on job:a");
      await expect(api.graphql("mutation { x }", {})).rejects.toThrow("lost its claim on job:a");
    });
  });

  test("share one token from the configured host, and pin the API version", async () => {
    const { client, api } = await connect();
    grant();
    github()
      .matchHeader("authorization", "token ghs_one")
      .matchHeader("x-github-api-version", "2022-11-28")
      .get(PATH)
      .times(3)
      .reply(200, { id: 5 });
    await Promise.all([api.rest.repos.get(REPO), api.rest.repos.get(REPO)]);
    expect((await (await client.asInstallation(1, "background")).rest.repos.get(REPO)).data.id).toBe(5);
  });

  test("a write that is answered 502 is sent once", async () => {
    const { api } = await connect();
    grant();
    github().post(`${PATH}/issues/1/comments`).reply(502, { message: "Bad Gateway" });
    const error = await failure(api.rest.issues.createComment({ ...REPO, issue_number: 1, body: "x" }));
    expect(describeError(error)).toBe("GitHub answered 502: Bad Gateway");
  });

  test("only a 404 is absent, and only the plan's 403 needs an upgrade", async () => {
    const { api } = await connect();
    const upgrade = "Upgrade to GitHub Pro or make this repository public to enable this feature.";
    grant();
    github()
      .get(PATH)
      .reply(404)
      .get(PATH)
      .reply(403, { message: "Forbidden" })
      .get(PATH)
      .reply(403, { message: upgrade });
    expect(await orAbsent(api.rest.repos.get(REPO))).toBeUndefined();
    const forbidden = await failure(orAbsent(api.rest.repos.get(REPO)));
    expect([statusOf(forbidden), needsUpgrade(forbidden)]).toEqual([403, false]);
    expect(needsUpgrade(await failure(api.rest.repos.get(REPO)))).toBe(true);
  });

  test("the 404 of an installation that is gone is not a missing file", async () => {
    const { api } = await connect();
    github().post("/app/installations/1/access_tokens").reply(404, { message: "Not Found" });
    await expect(orAbsent(api.rest.repos.get(REPO))).rejects.toThrow("No token for the installation");
  });

  test("a token that lacks a permission is replaced, in case that was accepted since", async () => {
    const { api } = await connect();
    grant("ghs_one");
    grant("ghs_two");
    github().get(PATH).reply(403, { message: "Resource not accessible by integration" });
    github().matchHeader("authorization", "token ghs_two").get(PATH).reply(200, {});
    await failure(api.rest.repos.get(REPO));
    expect((await api.rest.repos.get(REPO)).status).toBe(200);
  });

  test("the app's identity is read again after a failure, and then never", async () => {
    const { client } = await connect();
    github().get("/app").reply(500).get("/app").reply(200, { id: 7, slug: "kotharo" });
    await failure(client.identity());
    await client.identity();
    expect(await client.identity()).toEqual({ id: 7, slug: "kotharo" });
  });

  test.each(["stalls", "breaks off"])("a reply that %s is an error, not an empty reply", async (fault) => {
    const server = createServer((_, response) => {
      response.writeHead(200, { "content-type": "application/json", "content-length": 100 });
      response.write('{"id":', () => fault === "breaks off" && response.destroy());
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const { port } = server.address() as { port: number };
    const { client } = await connect({ apiUrl: `http://127.0.0.1:${port}`, timeoutMs: 300 });
    nock.restore();
    try {
      await expect(client.asApp().rest.apps.getAuthenticated()).rejects.toMatchObject({ status: 500 });
    } finally {
      nock.activate();
      server.close().closeAllConnections();
    }
  });

  test("the clock follows GitHub's, on any reply", async () => {
    const { api } = await connect();
    grant();
    for (const [status, date] of [
      [200, "2040-01-01T00:00:00Z"],
      [404, "2041-01-01T00:00:00Z"],
      [200, "2030-01-01T00:00:00Z"],
    ]) {
      github()
        .get(PATH)
        .reply(Number(status), {}, { date: new Date(date).toUTCString() });
      await orAbsent(api.rest.repos.get(REPO));
      expect(new Date(api.now()).toISOString().slice(0, 16)).toBe(String(date).slice(0, 16));
    }
  });
});

describe("lists", () => {
  const list = (page: number) =>
    github()
      .get(`${PATH}/branches`)
      .query(page === 1 ? { per_page: 2 } : { per_page: 2, page });
  const next = { link: `<${HOST}/api/v3${PATH}/branches?per_page=2&page=2>; rel="next"` };
  const branches = (api) => api.rest.paginate(api.rest.repos.listBranches, { ...REPO, per_page: 2 });

  test("a page that fails, fails the whole list", async () => {
    const { api } = await connect();
    grant();
    list(1).reply(200, ["a", "b"], next);
    list(2).reply(502);
    expect(statusOf(await failure(branches(api)))).toBe(502);
  });

  test("pages come from the cache only when GitHub says that they have not changed", async () => {
    const { api } = await connect();
    grant();
    list(1).reply(200, ["a", "b"], { ...next, etag: '"1"' });
    list(2).reply(200, ["c"], { etag: '"2"' });
    list(1).matchHeader("if-none-match", '"1"').reply(304);
    list(2).matchHeader("if-none-match", '"2"').reply(200, ["d"], { etag: '"3"' });
    list(1).reply(500);
    expect(await branches(api)).toEqual(["a", "b", "c"]);
    expect(await branches(api)).toEqual(["a", "b", "d"]);
    expect(statusOf(await failure(branches(api)))).toBe(500);
  });

  test("a list that grows past a full last page is read whole", async () => {
    const { api } = await connect();
    grant();
    list(1).reply(200, ["a", "b"], { etag: '"1"' });
    list(1)
      .matchHeader("if-none-match", (value) => !value)
      .reply(200, ["a", "b"], { ...next, etag: '"1"' });
    list(2).reply(200, ["c"]);
    await branches(api);
    expect(await branches(api)).toEqual(["a", "b", "c"]);
  });
});

describe("GraphQL", () => {
  const partial = (type: string, field: string) => ({
    data: { repo: { [field]: null } },
    errors: [{ type, message: type, path: ["repo", field] }],
  });
  const ask = (api) => api.graphql("query { repo }", { id: 1 }, { mayBeMissing: ["file"] });

  test("an item of a list that may be missing is null", async () => {
    const { api } = await connect();
    grant();
    const errors = [{ type: "NOT_FOUND", message: "Could not resolve to a node", path: ["file", 1] }];
    nock(HOST)
      .post("/api/graphql")
      .reply(200, { data: { file: [{}, null] }, errors });
    expect(await ask(api)).toEqual({ file: [{}, null] });
  });

  test("a field that may be missing is null", async () => {
    const { api } = await connect();
    grant();
    nock(HOST)
      .post("/api/graphql", { query: "query { repo }", variables: { id: 1 } })
      .reply(200, partial("NOT_FOUND", "file"));
    expect(await ask(api)).toEqual({ repo: { file: null } });
  });

  test.each([
    ["another missing field", partial("NOT_FOUND", "pull"), "NOT_FOUND"],
    ["a forbidden field", partial("FORBIDDEN", "file"), "FORBIDDEN"],
    ["a reply without data", {}, "no data"],
  ])("%s throws, even under HTTP 200", async (_, reply, message) => {
    const { api } = await connect();
    grant();
    graphql().reply(200, reply);
    await expect(ask(api)).rejects.toThrow(message);
  });
});

describe("rate limits", () => {
  const date = "Sun, 01 Jan 2040 00:00:00 GMT";
  const budget = (remaining: number) => ({
    date,
    "x-ratelimit-limit": "5000",
    "x-ratelimit-remaining": String(remaining),
    "x-ratelimit-reset": String(Date.parse(date) / 1000 + 600),
  });

  test.each([
    ["retry-after", 429, { "retry-after": "120" }, 120],
    ["the reset, by GitHub's clock", 403, budget(0), 600],
    ["a minute, if it does not say", 403, {}, 61],
  ])("a refusal holds the installation until %s, even with pacing off", async (_, status, headers, seconds) => {
    const { client, api } = await connect({ pacing: false });
    grant();
    github().get(PATH).reply(status, { message: "You have exceeded a secondary rate limit." }, headers);
    const refusal = await failure(api.rest.repos.get(REPO));
    expect(Math.ceil(refusal.delayMs / 1000)).toBe(seconds);
    expect(await failure(api.rest.repos.get(REPO))).toBeInstanceOf(RetryLater);

    grant("ghs_other", 2);
    github().get(PATH).reply(200, {});
    expect((await (await client.asInstallation(2, "live")).rest.repos.get(REPO)).status).toBe(200);
  });

  test.each([
    [422, { message: "Validation Failed", errors: [{ resource: "IssueComment", code: "abuse", field: "base" }] }],
    [422, { message: "Validation Failed", errors: [{ code: "custom", message: "was submitted too quickly" }] }],
    [
      403,
      { message: "You have exceeded a secondary rate limit and have been temporarily blocked from content creation." },
    ],
  ])("a block on new content, as a %d, holds comments and leaves checks alone", async (status, body) => {
    const { api } = await connect();
    const comment = () => api.rest.issues.createComment({ ...REPO, issue_number: 1, body: "x" });
    grant();
    github().post(`${PATH}/issues/1/comments`).reply(status, body).post(`${PATH}/check-runs`).reply(201, {});
    expect(await failure(comment())).toBeInstanceOf(RetryLater);
    expect(await failure(comment())).toBeInstanceOf(RetryLater);
    expect((await api.rest.checks.create({ ...REPO, name: "Kotharo / main", head_sha: "a" })).status).toBe(201);
  });

  test("a client that may sleep for longer waits where a job would be sent away", async () => {
    const { api } = await connect({ longestSleepMs: 65_000 });
    grant();
    github().get(PATH).reply(429, {}, { "retry-after": "3" }).get(PATH).reply(200, {});
    await failure(api.rest.repos.get(REPO));
    expect((await api.rest.repos.get(REPO)).status).toBe(200);
  });

  test("a 503 is a failure, and its retry-after is kept to all the same", async () => {
    const { api } = await connect();
    grant();
    github().get(PATH).reply(503, {}, { "retry-after": "30" });
    expect(statusOf(await failure(api.rest.repos.get(REPO)))).toBe(503);
    expect(await failure(api.rest.repos.get(REPO))).toBeInstanceOf(RetryLater);
  });

  test("a token that is refused for a rate limit is not asked for again at once", async () => {
    const { api } = await connect();
    github().post("/app/installations/1/access_tokens").reply(429, {}, { "retry-after": "30" });
    expect((await failure(api.rest.repos.get(REPO))).delayMs).toBe(30_000);
    expect(await failure(api.rest.repos.get(REPO))).toBeInstanceOf(RetryLater);
  });

  test("a spent GraphQL budget is a wait, and leaves REST alone", async () => {
    const { api } = await connect();
    grant();
    graphql().reply(200, { errors: [{ type: "RATE_LIMITED", message: "API rate limit exceeded" }] }, budget(0));
    github().get(PATH).reply(200, {});
    expect(await failure(api.graphql("query { a }", {}))).toBeInstanceOf(RetryLater);
    expect((await api.rest.repos.get(REPO)).status).toBe(200);
  });

  test("background work stops well before the budget is spent, cards later, and checks last", async () => {
    const { client, api } = await connect();
    const comment = () => api.rest.issues.createComment({ ...REPO, issue_number: 1, body: "x" });
    grant();
    github().get(PATH).reply(200, {}, budget(1000));
    github().post(`${PATH}/issues/1/comments`).reply(201, {}, budget(50));
    github().post(`${PATH}/check-runs`).reply(201, {}, budget(49));
    await api.rest.repos.get(REPO);
    expect(await failure((await client.asInstallation(1, "background")).rest.repos.get(REPO))).toBeInstanceOf(
      RetryLater,
    );
    await comment();
    expect(await failure(comment())).toBeInstanceOf(RetryLater);
    await api.rest.checks.create({ ...REPO, name: "Kotharo / main", head_sha: "a" });
    expect(client.budgets()).toMatchObject([{ installationId: 1, resource: "core", remaining: 49, limit: 5000 }]);
  });
});

test.each([
  "token ghs_abcDEF123",
  "bearer eyJhbGci.eyJpYXQi.abcDEF123",
  "connect to postgres://kotharo:abcDEF123@db/kotharo",
  "GET /login/callback?code=abcDEF123&state=1",
  "-----BEGIN RSA PRIVATE KEY-----\nabcDEF123\n-----END RSA PRIVATE KEY-----",
])("an error's description is one line without secrets: %j", (message) => {
  const line = describeError(new Error(`failed:\n${message}`));
  expect(line).toMatch(/^failed: .*\[hidden\].*$/);
  expect(line).not.toContain("abcDEF123");
});
