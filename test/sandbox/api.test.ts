import { expect, test } from "vitest";
import { send } from "../scenarios/harness/http.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";

const world = useWorld({ replicas: 0 });

/** A repo with one issue, and the app under test as an actor in it. */
async function setUp() {
  const repo = await world.repo();
  const { app, installations } = world.hub;
  const installation = installations.find((one) => one.app === app);
  const comments = `issues/${(await repo.writer.openIssue({ title: "Talk" })).number}/comments`;
  return { repo, comments, app: repo.as(world.hub.issueToken({ account: app.bot, app, installation })) };
}

test("a fault can come after the write took effect, and hits only the app", async () => {
  const { repo, app, comments } = await setUp();
  await world.faults({ rules: [{ method: "POST", path: "/comments$", count: 1, after: true }] });

  expect((await repo.writer.api("POST", comments, { body: "a" })).status).toBe(201);
  expect((await app.api("POST", comments, { body: "b" })).status).toBe(502);
  expect((await app.api("POST", comments, { body: "c" })).status).toBe(201);
  expect((await app.list(comments)).map(({ body }) => body)).toEqual(["a", "b", "c"]);
});

test("the content limit turns the app away until the minute is over", async () => {
  const { app, comments } = await setUp();
  const post = () => app.api("POST", comments, { body: "a" });
  await world.control("POST", "limits", { contentPerMinute: 1 });

  expect((await post()).status).toBe(201);
  const refusal = await post();
  expect(refusal.status).toBe(403);
  world.advance(Number(refusal.headers.get("retry-after")));
  expect((await post()).status).toBe(201);
  await world.control("DELETE", "limits");
});

test("a 304 spares the hourly limit, which GraphQL reports under HTTP 200", async () => {
  const { repo, app } = await setUp();
  await world.control("POST", "limits", { perHour: 2 });
  const etag = (await app.api("GET", "labels")).headers.get("etag") ?? "";
  const headers = { authorization: `Bearer ${app.token}`, "if-none-match": etag };
  const viewer = () => app.graphql("{ viewer { login } }");

  expect((await fetch(`${world.api}/repos/${repo.fullName}/labels`, { headers })).status).toBe(304);
  expect((await app.api("GET", "labels")).headers.get("x-ratelimit-remaining")).toBe("0");
  expect((await app.api("GET", "labels")).status).toBe(403);
  await viewer();
  await viewer();
  expect((await viewer()).errors[0].type).toBe("RATE_LIMITED");
  await world.control("DELETE", "limits");
});

test("a list links to its next page, also under a repo's old name", async () => {
  const { repo, comments } = await setUp();
  const { writer, admin, fullName } = repo;
  for (const body of ["a", "b", "c"]) await writer.ok("POST", comments, { body });
  await admin.ok("PATCH", "", { name: "renamed" });

  const { headers } = await writer.api("GET", `/repos/${fullName}/${comments}?per_page=2`);
  const next = /<([^>]+)>; rel="next"/.exec(headers.get("link") ?? "")?.[1] ?? "";
  expect((await send("GET", next, undefined, writer.token)).data).toMatchObject([{ body: "c" }]);
});

test("a missing file, and a repo outside the installation, are null with an error", async () => {
  const { repo, app } = await setUp();
  await world.repo({ name: "hidden", install: false });

  const { data, errors } = await app.graphql(`{
    seen: repository(owner: "acme", name: "${repo.name}") {
      object(expression: "main") { ... on Commit { file(path: "missing") { oid } } }
    }
    hidden: repository(owner: "acme", name: "hidden") { id }
  }`);

  expect(data).toEqual({ seen: { object: { file: null } }, hidden: null });
  expect(errors).toMatchObject([{ type: "NOT_FOUND" }, { type: "NOT_FOUND" }]);
});

test("a held webhook is sent later, and a dropped one never", async () => {
  const { repo } = await setUp();
  const { deliveries } = world.hub.webhooks;
  const before = deliveries.length;

  await world.withWebhooks("drop", () => repo.writer.openIssue({ title: "Dropped" }));
  await world.withWebhooks("hold", async () => {
    await repo.writer.openIssue({ title: "Held" });
    await world.settle();
    expect(deliveries).toHaveLength(before);
  });

  expect(deliveries.slice(before).map(({ webhook }) => JSON.parse(webhook.body).issue.title)).toEqual(["Held"]);
});

test("a comment on a line is a review, which answers the request for one", async () => {
  const { repo } = await setUp();
  const { writer, admin } = repo;
  const { number, head } = await writer.openPull({ files: { "a.txt": "a\n" } });
  const path = `pulls/${number}`;
  const comment = (file: string) =>
    admin.api("POST", `${path}/comments`, { path: file, line: 1, body: "Why?", commit_id: head });
  await writer.ok("POST", `${path}/requested_reviewers`, { reviewers: ["admin", "reader"] });

  expect((await comment("README.md")).status).toBe(422);
  expect((await comment("a.txt")).status).toBe(201);
  expect(await writer.list(`${path}/reviews`)).toMatchObject([{ state: "COMMENTED" }]);
  expect(await writer.ok("GET", path)).toMatchObject({
    review_comments: 1,
    requested_reviewers: [{ login: "reader" }],
  });
});

test("a pull request, a commit and a comparison can be read as a diff", async () => {
  const { repo } = await setUp();
  const { number, head } = await repo.writer.openPull({ files: { "a.txt": "a\n" } });
  const headers = { authorization: `Bearer ${repo.writer.token}`, accept: "application/vnd.github.diff" };

  for (const path of [`pulls/${number}`, `commits/${head}`, `compare/main...${head}`]) {
    const reply = await fetch(`${world.api}/repos/${repo.fullName}/${path}`, { headers });
    expect(await reply.text()).toMatch(/^diff --git a\/a.txt b\/a.txt\n.*\n\+a\n$/s);
  }
});

test("a route or field that is not modelled fails the test", async () => {
  const { app } = await setUp();

  await expect(app.api("POST", "pages")).rejects.toThrow("pages is not modelled");
  await expect(app.ok("GET", "rulesets/rule-suites")).rejects.toThrow("answered 501");
  expect(world.hub.gaps.splice(0)).toHaveLength(1);
  await expect(app.graphql("{ viewer { bio } }")).rejects.toThrow("User.bio is not modelled");
});
