import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, test } from "vitest";
import type { TestRepo } from "./harness/repo.ts";
import { useWorld } from "./harness/use-world.ts";
import {
  ALL_RULESETS,
  addMergeQueue,
  approvedPull,
  MERGE,
  namesOf,
  repairs,
  rowOf,
  rulesetNamed,
} from "./protections.ts";

const world = useWorld();
const redeliveries = () => world.calls().filter(({ path }) => path.endsWith("/attempts"));

/** No webhook tells of these steps. The sweep at the next start is all that can find them. */
async function unheard<T>(steps: () => Promise<T>): Promise<T> {
  world.advance(2);
  const result = await world.withWebhooks("drop", steps);
  await world.restart();
  return result;
}

// With this many, the few repos that each sweep reads in full cannot hide a fingerprint that misses a change.
let many: TestRepo[];
beforeAll(async () => {
  const plans = Array.from({ length: 25 }, (_, index) => (index === 6 ? "free" : "enterprise"));
  many = await world.together(() => Promise.all(plans.map((plan) => world.repo({ plan }))));
});

test("the seventh repo of many needs a better plan: the rest are protected, and it is shown as detect-only", async () => {
  const bare = many.filter(({ state }) => state.rulesets.length !== ALL_RULESETS.length);
  expect(bare.map(({ name }) => name)).toEqual(["repo-7"]);
  expect(await rowOf(bare[0])).toMatchObject({
    enforcement: "detect-only",
    enforcement_reason: expect.stringContaining("Upgrade the plan"),
  });
});

test("an approval made while the app is down is redelivered, once", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  world.clearCalls();
  await world.together(async () => {
    await world.stopApp();
    await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
    while (world.hub.webhooks.inFlight > 0) await sleep(10);
    await world.startApp();
  });
  expect((await repo.check(pr)).conclusion).toBe("success");
  expect(redeliveries()).toHaveLength(1);

  await world.spawnApp();
  expect(redeliveries()).toHaveLength(1);
});

test("redeliveries that meet a rate limit go on after the wait, without another sweep", async () => {
  const repo = await world.repo();
  const pulls = [await repo.agentBot.openPull(), await repo.agentBot.openPull()];
  await world.together(async () => {
    await world.stopApp();
    for (const pr of pulls) await repo.writer.press(pr, "deny");
    while (world.hub.webhooks.inFlight > 0) await sleep(10);
    await world.faults({ rules: [{ path: "/attempts$", status: 429, headers: { "retry-after": "1" }, count: 1 }] });
    world.clearCalls();
    await world.startApp();
  });
  for (const pr of pulls) expect((await repo.check(pr)).conclusion).toBe("failure");
  expect(redeliveries()).toHaveLength(3);
});

test("a merge group that was never sent is judged, and a branch that only has a group's name is not", async () => {
  const repo = await world.repo();
  await addMergeQueue(repo);
  const pr = await approvedPull(repo);
  await unheard(async () => {
    await repo.writer.push("gh-readonly-queue/main/pr-9-lookalike", repo.tip("main") as string);
    await repo.writer.enqueue(pr);
  });
  expect((await repo.admin.ok("GET", `pulls/${pr.number}`)).merged).toBe(true);
});

test("a pull request, a comment, a review and a push that were never sent are found", async () => {
  const repo = await world.repo();
  const [commented, reviewed] = [await repo.agentBot.openPull(), await repo.agentBot.openPull()];
  const pushed = await approvedPull(repo);
  const opened = await unheard(async () => {
    await repo.writer.comment(commented, `/kotharo approve ${commented.head}`);
    await repo.writer.review(reviewed, "APPROVE");
    await repo.agentBot.pushTo(pushed, { "more.txt": "more" });
    return repo.agentBot.openPull();
  });

  const checks = await Promise.all([commented, reviewed, pushed, opened].map((pr) => repo.check(pr)));
  expect(checks.map(({ conclusion }) => conclusion)).toEqual([
    "success",
    "success",
    "action_required",
    "action_required",
  ]);
  expect(await repo.card(opened)).toContain("/kotharo approve");
});

test("a command is found behind more changed issues than one call shows", async () => {
  const repo = await world.repo();
  const issue = await repo.writer.openIssue({ title: "Question" });
  await unheard(async () => {
    await repo.writer.comment(issue, "/kotharo help");
    world.advance(2);
    for (let count = 0; count < 21; count++) await repo.writer.openIssue({ title: "Noise" });
  });
  expect(await repo.appComments(issue)).toHaveLength(1);
});

test("a yes is taken back when its author has lost access, or its comment is gone", async () => {
  const repo = await world.repo();
  const lost = await approvedPull(repo, repo.writer2);
  const deleted = await repo.agentBot.openPull();
  const comment = await repo.writer.comment(deleted, `/kotharo approve ${deleted.head}`);
  await unheard(async () => {
    await repo.admin.ok("DELETE", "collaborators/writer2");
    await repo.writer.deleteComment(comment);
  });
  expect((await repo.check(lost)).conclusion).toBe("action_required");
  expect((await repo.check(deleted)).conclusion).toBe("action_required");
});

test("a tampered ruleset, a new long-lived branch, new settings and a new repo are found", async () => {
  const [tampered, branched, changed] = [await world.repo(), await world.repo(), await world.repo()];
  const added = await unheard(async () => {
    await tampered.admin.ok("PUT", `rulesets/${(await rulesetNamed(tampered, MERGE)).id}`, { rules: [] });
    await branched.writer.push("develop", branched.tip("main") as string);
    await changed.seed("main", { ".claude/kotharo.toml": '[autonomy]\nlevel = "guided"' });
    return world.repo();
  });
  expect((await rulesetNamed(tampered, MERGE)).rules).toHaveLength(4);
  expect(await repairs(tampered)).toHaveLength(1);
  expect(await namesOf(branched)).toContain("kotharo: merge develop");
  expect(await rowOf(changed)).toMatchObject({ level: "guided" });
  expect(await namesOf(added)).toEqual(ALL_RULESETS);
});

test("a repo that keeps failing stops no other", async () => {
  const [broken, fine] = [await world.repo(), await world.repo()];
  const pr = await world.withWebhooks("drop", () => fine.agentBot.openPull());
  const { node_id } = await broken.admin.ok("GET", `/repos/${broken.fullName}`);
  await world.together(async () => {
    await world.faults({ rules: [{ path: "graphql", body: `"${node_id}"`, status: 502 }] });
    await world.restart();
    while (!(await fine.check(pr))) await sleep(50);
    await world.heal();
  });
  expect((await fine.check(pr)).conclusion).toBe("action_required");
});

test("a change to the team profile is found, and reaches every repo", async () => {
  await world.profile("");
  const repos = [await world.repo(), await world.repo()];
  await unheard(() => world.profile('[autonomy]\nlevel = "guided"'));
  for (const repo of repos) expect(await rowOf(repo)).toMatchObject({ level: "guided", level_origin: "team" });
});
