import { deleteIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { annotatedTag, ask, breachIssue, breachReports, events, restoreCommand, rewrite } from "./ref-stories.ts";

const world = useWorld({
  env: { KOTHARO_OBSERVE: "watched-*", KOTHARO_EXEMPT: "acme/platform", KOTHARO_EXEMPT_REFS: "v1" },
});
const freeRepo = () => world.repo({ plan: "free" });

async function approvedPull(repo, options = {}) {
  const pr = await repo.agentBot.openPull(options);
  await repo.agentBot.pushTo(pr, { [`second-${pr.number}.txt`]: "a second commit" });
  await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
  return pr;
}

test("a force-push made while the ruleset was briefly off is reported, saved and restorable", async () => {
  const repo = await world.repo();
  await repo.land({ "precious.txt": "work" });
  const old = await repo.tip("main");
  const { id } = (await repo.rulesets()).find(({ name }) => name === "kotharo: merge main");
  const rulesets = [id, (await repo.rulesets()).find(({ name }) => name === "kotharo: branches").id];
  await world.withWebhooks("hold", async () => {
    for (const one of rulesets) await repo.admin.ok("PUT", `rulesets/${one}`, { enforcement: "disabled" });
    expect((await repo.admin.git("push", "--force", "origin", "origin/main~1:refs/heads/main")).ok).toBe(true);
    for (const one of rulesets) await repo.admin.ok("PUT", `rulesets/${one}`, { enforcement: "active" });
  });

  const reports = await breachReports(repo);
  expect(reports).toEqual([expect.stringContaining(`**admin** force-pushed branch \`main\` from \`${old}\``)]);
  expect(await events(repo, "breach")).toMatchObject([{ action: "force-push", actor: "admin" }]);
  expect(Object.values(await repo.refs("refs/kotharo/"))).toEqual([old]);
  expect(await repo.tip("main")).not.toBe(old);

  await (await ask(repo, restoreCommand(reports[0]), repo.writer, await breachIssue(repo))).approve(repo.maintainer);
  expect(await repo.tip("main")).toBe(old);
  expect(await breachReports(repo)).toHaveLength(1);
});

test("on the free plan each change without a yes is reported, all in one issue", async () => {
  const repo = await freeRepo();
  const { next } = await rewrite(repo);
  await annotatedTag(repo, "v2.0");
  expect(await repo.issues()).toEqual([]);

  await repo.writer.push("main", { "direct.txt": "pushed" });
  await repo.writer.close(await breachIssue(repo));
  await repo.writer.push("topic", next, { force: true });
  await repo.writer.push("topic", null);
  await repo.writer.push("refs/tags/v2.0", next, { force: true });
  await repo.writer.merge(await repo.agentBot.openPull());
  await repo.writer.push("kotharo/handoff", { "docs/work/X-1/handoff.md": "made up" });

  const actions = (await events(repo, "breach")).map(({ action }) => action);
  expect(actions).toEqual(["merge", "force-push", "delete-ref", "force-push", "merge", "push"]);
  expect(await breachReports(repo)).toHaveLength(6);
  expect(await repo.issues()).toMatchObject([{ state: "open" }]);
});

test("the same breach after a restore is reported again", async () => {
  const repo = await freeRepo();
  const tag = await annotatedTag(repo, "v2.0");
  await repo.writer.push("refs/tags/v2.0", null);
  await (await ask(repo, restoreCommand((await breachReports(repo))[0]))).approve(repo.maintainer);
  expect(await repo.tip("refs/tags/v2.0")).toBe(tag);
  await repo.writer2.push("refs/tags/v2.0", null);
  expect((await events(repo, "breach")).map(({ actor }) => actor)).toEqual(["writer", "writer2"]);
});

test.each(["merge", "squash", "rebase"])("a %s after a yes is no breach", async (merge_method) => {
  const repo = await world.repo();
  const pr = await approvedPull(repo);
  await repo.land({ "other.txt": "the base moves on" });
  expect((await repo.agentBot.merge(pr, { merge_method })).status).toBe(200);
  expect(await events(repo, "breach")).toEqual([]);
});

test("an approved merge made by hand is no breach, but one with anything more is", async () => {
  const repo = await freeRepo();
  const mergeByHand = async (extra) => {
    const pr = await approvedPull(repo);
    return repo.writer.commit(extra, { on: pr.head, parents: [await repo.tip("main"), pr.head] });
  };
  await repo.writer.push("main", await mergeByHand({}));
  expect(await events(repo, "breach")).toEqual([]);

  await repo.writer.push("main", await mergeByHand({ "slipped-in.txt": "inside the merge" }));
  expect(await events(repo, "breach")).toHaveLength(1);
  await repo.writer.push("main", await repo.writer.commit({ "top.txt": "on top" }, { on: await mergeByHand({}) }));
  expect(await events(repo, "breach")).toHaveLength(2);
});

test("a yes for one release branch does not cover a merge into another", async () => {
  const repo = await world.repo();
  for (const branch of ["release/1", "release/2"]) await repo.writer.push(branch, await repo.tip("main"));
  const pr = await approvedPull(repo, { base: "release/1" });
  await world.withWebhooks("hold", async () => {
    await repo.agentBot.retarget(pr, "release/2");
    expect((await repo.agentBot.merge(pr)).status).toBe(200);
  });
  expect(await breachReports(repo)).toEqual([expect.stringContaining("branch `release/2`")]);
});

test("a new long-lived branch is a breach only at a commit that was on no other", async () => {
  const repo = await world.repo();
  const first = await repo.tip("main");
  await repo.land({ "next.txt": "reviewed" });
  await repo.writer.push("release/1", first);
  expect(await breachReports(repo)).toEqual([]);

  await repo.agentBot.push("production", { "unreviewed.txt": "work" });
  const reports = await breachReports(repo);
  expect(reports).toEqual([expect.stringContaining("on no other long-lived branch")]);
  await (await ask(repo, restoreCommand(reports[0]))).approve(repo.maintainer);
  expect(await repo.tip("production")).toBeUndefined();
});

test.each(["enterprise", "free"])(
  "deleting a merged branch is no breach where the repo asks for it (%s)",
  async (plan) => {
    const repo = await world.repo({ plan });
    await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { delete_branch_on_merge: true });
    const pr = await approvedPull(repo);
    await repo.agentBot.merge(pr);
    expect(await repo.tip(pr.branch)).toBeUndefined();
    expect(await events(repo, "breach")).toEqual([]);
  },
);

test("what the operator exempts is logged and not reported, and never a long-lived branch", async () => {
  const repo = await freeRepo();
  const { old, next } = await rewrite(repo);
  await repo.writer.push("refs/tags/v1", old);
  await repo.writer.push("refs/tags/v1", next, { force: true });
  await repo.maintainer.push("topic", next, { force: true });
  expect((await events(repo, "exempt")).map(({ actor }) => actor)).toEqual(["writer", "maintainer"]);
  expect(await repo.issues()).toEqual([]);

  await repo.maintainer.push("main", next);
  expect(await breachReports(repo)).toHaveLength(1);
});

test("in an observed repo a breach is only recorded", async () => {
  const repo = await world.repo({ name: "watched-shop" });
  const { next } = await rewrite(repo);
  await repo.writer.push("topic", next, { force: true });
  expect(await events(repo, "observed")).toMatchObject([{ action: "force-push", actor: "writer" }]);
  expect(await repo.issues()).toEqual([]);
  expect(await repo.refs("refs/kotharo/")).toEqual({});
});

test("plain pushes to a short-lived branch, and new tags, cost no call", async () => {
  const repo = await world.repo();
  await world.clearCalls();
  await repo.writer.push("topic", { "one.txt": "one" });
  await repo.writer.push("topic", { "two.txt": "two" });
  await annotatedTag(repo, "v2.0");
  expect(await world.calls()).toEqual([]);
});

test("renaming the default branch is no breach", async () => {
  const repo = await freeRepo();
  await repo.admin.ok("POST", "branches/main/rename", { new_name: "master" });
  expect(await events(repo, "breach")).toEqual([]);
});

test("making a branch the default is a breach only at a commit that was on no long-lived one", async () => {
  const repo = await freeRepo();
  const switchTo = (default_branch) => repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { default_branch });
  await repo.writer.push("trunk", repo.tip("main"));
  await switchTo("trunk");
  expect(await breachReports(repo)).toEqual([]);

  await repo.agentBot.push("topic", { ".claude/kotharo.toml": '[github]\nlong_lived = ["topic"]\n' });
  await switchTo("topic");
  expect(await breachReports(repo)).toEqual([expect.stringContaining("switched from `trunk` to `topic`")]);
});

test("a breach is reported and can be undone though GitHub refuses its backup", async () => {
  const repo = await freeRepo();
  const { old } = await rewrite(repo);
  await repo.writer.push("refs/kotharo/backup", repo.tip("main"));
  await repo.writer.push("topic", null);
  const reports = await breachReports(repo);
  expect(reports).toEqual([expect.stringContaining("could not be saved")]);
  await (await ask(repo, restoreCommand(reports[0]))).approve(repo.writer);
  expect(repo.tip("topic")).toBe(old);
});

test("a standing issue that was deleted is replaced at the next breach", async () => {
  const repo = await freeRepo();
  await repo.writer.push("main", { "direct.txt": "once" });
  await deleteIssue(repo.admin, await breachIssue(repo));
  await repo.writer2.push("main", { "direct.txt": "twice" });
  expect(await breachReports(repo)).toEqual([expect.stringContaining("**writer2**")]);
});

test("with issues switched off and no pull request, a breach still reaches the ledger", async () => {
  const repo = await freeRepo();
  await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { has_issues: false });
  await repo.writer.push("main", { "direct.txt": "pushed" });
  expect(await events(repo, "breach")).toMatchObject([{ actor: "writer", thread: null }]);
  expect((await events(repo, "protection")).at(-1).detail).toContain("nowhere to ask or report");
});
