import nock from "nock";
import { isAnyRefusal } from "../../src/github/errors.ts";
import { readIssue } from "../../src/github/issues.ts";
import { listRefs, readObject, swapRefs } from "../../src/github/refs.ts";
import { tokenApi } from "../../src/github/token.ts";
import { useNock } from "./use-nock.ts";

const HOST = "http://127.0.0.1:1";
const repo = { nodeId: "R_1", owner: "acme", name: "shop" };
const api = tokenApi({ GH_TOKEN: "token", GITHUB_API_URL: HOST });
const answer = (node, variables = {}) =>
  nock(HOST)
    .post("/graphql", (body) => Object.entries(variables).every(([name, value]) => body.variables[name] === value))
    .reply(200, { data: { node } });
const page = (names, endCursor = null) => ({
  totalCount: 3,
  pageInfo: { hasNextPage: endCursor !== null, endCursor },
  nodes: names.map((name) => ({ name, target: { oid: `sha of ${name}` } })),
});
const FIRST = { pushedAt: "2026-01-01T00:00:00Z", heads: page(["main"]), tags: page(["v1"], "one") };

useNock();

test("every page of refs is read, and only the first while nothing is pushed", async () => {
  answer(FIRST);
  answer({ page: page(["v2"], "two") }, { prefix: "refs/tags/", after: "one" });
  answer({ page: page(["v3"]) }, { after: "two" });
  const { tips, version } = await listRefs(api, repo);
  expect([...tips.keys()]).toEqual(["refs/heads/main", "refs/tags/v1", "refs/tags/v2", "refs/tags/v3"]);

  answer(FIRST);
  expect(await listRefs(api, repo, version)).toBeUndefined();
});

test("a page that fails gives no list, in which refs would seem deleted", async () => {
  answer(FIRST);
  nock(HOST).post("/graphql").reply(502);
  await expect(listRefs(api, repo)).rejects.toMatchObject({ status: 502 });
});

test("a branch that is named like a SHA does not pass for that commit", async () => {
  answer({ object: { __typename: "Commit", oid: "b".repeat(40) } });
  expect(await readObject(api, repo, "aaaaaaa")).toBeUndefined();
});

test.each([
  [200, { errors: [{ type: "UNPROCESSABLE", message: "Repository rule violations found" }] }, true],
  [200, { errors: [{ message: "Something went wrong while executing your query." }] }, false],
  [200, { errors: [{ type: "RATE_LIMITED", message: "API rate limit exceeded" }] }, false],
  [403, { message: "Resource not accessible by integration" }, true],
  [502, {}, false],
])("a swap answered with %i %j is refused for good: %s", async (status, body, refused) => {
  nock(HOST).post("/graphql").reply(status, body);
  expect(await swapRefs(api, repo, []).then(undefined, isAnyRefusal)).toBe(refused);
});

test.each([
  ["closed", 200, { state: "closed", repository_url: `${HOST}/repos/Acme/Shop` }, "closed"],
  ["moved to another repo", 200, { state: "open", repository_url: `${HOST}/repos/acme/other` }, undefined],
  ["deleted", 410, {}, undefined],
])("an issue that was %s is told apart", async (_, status, body, state) => {
  nock(HOST).get("/repos/acme/shop/issues/1").reply(status, body);
  expect((await readIssue(api, repo, 1))?.state).toBe(state);
});
