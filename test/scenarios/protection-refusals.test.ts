import { expect, test } from "vitest";
import { until } from "../until.ts";
import { useWorld } from "./harness/use-world.ts";
import { ALL_RULESETS, namesOf, rowOf, rulesetNamed } from "./protections.ts";

const world = useWorld({ env: { KOTHARO_EXEMPT: "secret,renovate,mergify" } });
const AUTONOMOUS = { ".claude/kotharo.toml": '[autonomy]\nlevel = "autonomous"\n' };
const reportsOf = async (repo) =>
  (await Promise.all((await repo.issues()).map((issue) => repo.appComments(issue)))).flat().map(({ body }) => body);

async function repoWith(features) {
  const repo = await world.repo({ install: false });
  await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, features);
  await repo.control("install", {});
  return repo;
}

test("an exempt app that is private is left out, and the doctor says how to name it", async () => {
  world.hub.addApp("secret", {}).private = true;
  const repo = await world.repo();
  expect(await namesOf(repo)).toEqual(ALL_RULESETS);
  expect((await rulesetNamed(repo, "kotharo: branches")).bypass_actors).toHaveLength(1);
  expect((await world.cli(["doctor", repo.name])).stdout).toMatch(/names secret.*private app.*App ID/);
});

test.each([
  ["the overview", { method: "POST", path: "/graphql", body: "query Overview" }],
  ["the environments", { method: "GET", path: "/environments$" }],
  ["the pull requests", { method: "GET", path: "/pulls$" }],
])("a repo gets its rulesets while reading %s fails, and the rest afterwards", async (_, rule) => {
  await world.faults({ rules: [{ ...rule, status: 502 }] });
  const repo = await world.together(async () => {
    const made = await world.repo({ environments: ["production"] });
    await until(async () => (await namesOf(made)).length === ALL_RULESETS.length);
    await world.heal();
    return made;
  });
  expect(await rowOf(repo)).toMatchObject({ enforcement: "enforced" });
  expect(await repo.admin.ok("GET", "environments/production/deployment_protection_rules")).toMatchObject({
    total_count: 1,
  });
});

test("without pull requests, main changes through a staging branch and a yes", async () => {
  const repo = await repoWith({ has_pull_requests: false });
  const sha = repo.writer.commit({ "a.txt": "a" });
  expect((await repo.writer.push("main", sha)).ok).toBe(false);
  expect((await rowOf(repo)).enforcement_reason).toContain("push to `kotharo/force/main`");
  expect(await reportsOf(repo)).toEqual([expect.stringContaining("push to `kotharo/force/main`")]);

  await repo.writer.push("kotharo/force/main", sha);
  const issue = (await repo.issues()).find(({ title }) => title.includes("force-push"));
  await repo.maintainer.comment(issue, (await repo.card(issue)).match(/\/kotharo approve \w+/)[0]);
  expect(repo.tip("main")).toBe(sha);

  const chores = await repo.admin.openIssue({ title: "Chores" });
  await repo.admin.comment(chores, "/kotharo setup autonomous");
  expect((await repo.appComments(chores)).at(-1).body).toContain("pull requests are switched off");
});

test("without pull requests and issues, pushes are recorded and not held, until an issue is opened", async () => {
  const repo = await repoWith({ has_pull_requests: false, has_issues: false });
  expect(await rowOf(repo)).toMatchObject({ enforcement: "detect-only" });
  expect((await repo.writer.push("main", { "a.txt": "a" })).ok).toBe(true);
  expect((await repo.ledger()).filter(({ event }) => event === "breach")).toMatchObject([{ action: "merge" }]);
  const root = repo.writer.commit({ "b.txt": "b" }, { parents: [] });
  expect((await repo.writer.push("main", root, { force: true })).ok).toBe(false);

  await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { has_issues: true });
  await repo.writer.openIssue({ title: "Hello" });
  expect((await repo.writer.push("main", { "c.txt": "c" })).ok).toBe(false);
});

test("an exempt app that is installed later can rewrite its branch after its first push, or a recheck", async () => {
  const [first, second] = [await world.repo(), await world.repo()];
  const renovate = await first.bot("renovate");
  await renovate.push("renovate/a", { "a.txt": "a" });
  expect((await renovate.push("renovate/a", renovate.commit({ "a.txt": "b" }), { force: true })).ok).toBe(true);

  const mergify = await second.bot("mergify");
  await second.writer.push("topic", { "a.txt": "a" });
  await second.admin.comment(await second.admin.openIssue({ title: "Chores" }), "/kotharo recheck");
  expect((await mergify.push("topic", null)).ok).toBe(true);
});

test("a branch that is in the handoff log's way is reported once, and the lines are written when it is gone", async () => {
  const repo = await world.repo({ files: AUTONOMOUS, environments: ["dev"] });
  await repo.writer.push("kotharo", { "a.txt": "a" });
  for (const _ of [1, 2])
    await world.step(() => world.control("POST", "jobs", { repo: repo.name, ref: "main", environment: "dev" }));
  expect(await reportsOf(repo)).toEqual([expect.stringMatching(/handoff log.*branch named `kotharo`/s)]);

  const [issue] = await repo.issues();
  await repo.writer.comment(issue, "/kotharo delete branch kotharo");
  await repo.admin.comment(issue, (await reportsOf(repo)).join().match(/\/kotharo approve \w+/)[0]);
  await repo.admin.comment(issue, "/kotharo recheck");
  expect(repo.file("docs/work/unticketed/handoff.md", "kotharo/handoff").match(/deploy-dev/g)).toHaveLength(2);
});

test("any job that GitHub keeps refusing is reported, rests, and goes on at the next sweep", async () => {
  await world.faults({ rules: [{ method: "GET", path: "/environments$", status: 403, message: "Not for you" }] });
  const repo = await world.repo({ environments: ["production"] });
  expect(await reportsOf(repo)).toEqual([expect.stringContaining("Not for you")]);
  expect(await rowOf(repo)).toMatchObject({ enforcement: "misconfigured" });

  await world.heal();
  await world.restart();
  expect(await rowOf(repo)).toMatchObject({ enforcement: "enforced" });
});
