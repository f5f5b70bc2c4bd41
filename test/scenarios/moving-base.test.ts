import { pullsOf } from "../sandbox/model/types.ts";
import { useWorld } from "./harness/use-world.ts";
import { addMergeQueue } from "./protections.ts";
import { breachReports } from "./ref-stories.ts";

const world = useWorld();
const state = async (repo, pr) => (await repo.check(pr)).conclusion;

/** Thirty numbered lines, some of them replaced. */
const text = (edits = {}) => Array.from({ length: 30 }, (_, line) => `${edits[line] ?? `line ${line}`}\n`).join("");

async function repoWithFile(options = {}) {
  const repo = await world.repo(options);
  await repo.land({ "app.txt": text() });
  return repo;
}

async function approved(repo, branch, commits, { from = repo.tip("main"), base = "main" } = {}) {
  const head = commits.reduce((on, files) => repo.agentBot.commit(files, { on }), from);
  await repo.agentBot.ok("POST", "git/refs", { ref: `refs/heads/${branch}`, sha: head });
  const pr = await repo.agentBot.openPull({ branch, base });
  if (base === "main") await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
  return pr;
}

/** `undo` holds the commit of `fix` and one that takes it back, so its diff shows only its edit of line 25. */
async function fixAndUndo(repo) {
  const fix = await approved(repo, "fix", [{ "app.txt": text({ 3: "locked" }) }]);
  const undo = await approved(repo, "undo", [{ "app.txt": text({ 25: "typo" }) }], { from: fix.head });
  expect(await state(repo, undo)).toBe("success");
  return { fix, undo };
}

/** The app hears of none until all are made. */
function mergeAtOnce(repo, pulls, methods) {
  return world.withWebhooks("hold", async () => {
    for (const [index, pr] of pulls.entries())
      expect((await repo.agentBot.merge(pr, { merge_method: methods[index] ?? methods[0] })).status).toBe(200);
  });
}

function enqueueAtOnce(repo, pulls) {
  return world.withWebhooks("hold", async () => {
    for (const pr of pulls) await repo.writer.enqueue(pr);
  });
}

describe("a pull request that would undo a commit which its base takes in", () => {
  test("loses its pass after a plain push, which costs nothing for other pull requests", async () => {
    const repo = await repoWithFile();
    const fix = repo.agentBot.commit({ "app.txt": text({ 3: "locked" }) });
    const undo = await approved(repo, "undo", [{ "app.txt": text({ 25: "typo" }) }], { from: fix });
    const other = await approved(repo, "other", [{ a: "1" }, { b: "2" }]);
    await world.clearCalls();
    await repo.seed("main", fix);
    expect(JSON.stringify(await world.calls())).not.toContain(other.head);
    expect([await state(repo, undo), await state(repo, other)]).toEqual(["action_required", "success"]);
  });

  test("gets no pass from a yes that is older than both the move and the app's first reading", async () => {
    const repo = await repoWithFile();
    const fix = repo.agentBot.commit({ "app.txt": text({ 3: "locked" }) });
    const [undo, other] = await world.withWebhooks("hold", async () => {
      const pulls = [
        await approved(repo, "undo", [{ "app.txt": text({ 25: "typo" }) }], { from: fix }),
        await approved(repo, "other", [{ a: "1" }]),
      ];
      await repo.seed("main", fix);
      return pulls;
    });
    expect([await state(repo, undo), await state(repo, other)]).toEqual(["action_required", "success"]);
    await repo.writer.comment(undo, `/kotharo approve ${undo.head}`);
    expect(await state(repo, undo)).toBe("success");
  });

  test("loses it before the app's own force-push, and gets it back if GitHub refuses that", async () => {
    const repo = await repoWithFile();
    const { fix, undo } = await fixAndUndo(repo);
    const issue = await repo.writer.openIssue({ title: "Move main" });
    const forcePush = async () => {
      await repo.writer.comment(issue, `/kotharo force-push main ${fix.head}`);
      const [command] = (await repo.appComments(issue)).at(-1).body.match(/\/kotharo approve \w+/);
      await world.clearCalls();
      await repo.admin.comment(issue, command);
    };
    const { id } = await repo.admin.ok("POST", "rulesets", {
      ...{ name: "Frozen", target: "branch", enforcement: "active", rules: [{ type: "update" }] },
      conditions: { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } },
    });
    await forcePush();
    const { check_runs: runs } = await repo.admin.ok("GET", `commits/${undo.head}/check-runs?filter=all`);
    expect(runs.map(({ output }) => output.title)).toContain("Its base branch is being moved");
    expect(repo.tip("main")).not.toBe(fix.head);
    expect(await state(repo, undo)).toBe("success");

    await repo.admin.ok("DELETE", `rulesets/${id}`);
    await forcePush();
    expect(repo.tip("main")).toBe(fix.head);
    expect((await repo.check(undo)).output.title).toMatch(/^Waiting for a yes/);
    await repo.writer.comment(undo, `/kotharo approve ${undo.head}`);
    expect(await state(repo, undo)).toBe("success");
  });

  test("fails behind that commit in a merge queue", async () => {
    const repo = await repoWithFile();
    await addMergeQueue(repo);
    const { fix, undo } = await fixAndUndo(repo);
    await enqueueAtOnce(repo, [fix, undo]);
    expect(repo.file("app.txt")).toBe(text({ 3: "locked" }));
    expect(await breachReports(repo)).toEqual([]);
  });

  test.each([
    ["merge", "merge"],
    ["merge", "squash"],
    ["merge", "rebase"],
    ["squash", "rebase"],
  ])("is a breach if a %s of that commit is followed at once by its %s", async (...methods) => {
    const repo = await repoWithFile();
    const { fix, undo } = await fixAndUndo(repo);
    await mergeAtOnce(repo, [fix, undo], methods);
    expect(repo.file("app.txt")).toBe(text({ 25: "typo" }));
    expect(await breachReports(repo)).toEqual([expect.stringContaining(repo.tip("main").slice(0, 7))]);
  });
});

describe("ordinary work needs no second yes and is no breach", () => {
  test.each(["merge", "squash", "rebase", "queue"])("edits to different parts of one file, by %s", async (method) => {
    const repo = await repoWithFile();
    if (method === "queue") await addMergeQueue(repo);
    const pulls = [
      await approved(repo, "top", [{ "app.txt": text({ 3: "top" }) }, { a: "1" }]),
      await approved(repo, "end", [{ "app.txt": text({ 25: "end" }) }, { b: "2" }]),
    ];
    await (method === "queue" ? enqueueAtOnce(repo, pulls) : mergeAtOnce(repo, pulls, [method]));
    expect(repo.file("app.txt")).toBe(text({ 3: "top", 25: "end" }));
    expect(await breachReports(repo)).toEqual([]);
  });

  test("a branch on top of another, which edits the same file", async () => {
    const repo = await repoWithFile();
    const lower = await approved(repo, "lower", [{ "app.txt": text({ 3: "low" }) }]);
    const upper = await approved(repo, "upper", [{ "app.txt": text({ 3: "low", 4: "up" }) }], { from: lower.head });
    for (const pr of [lower, upper]) expect((await repo.agentBot.merge(pr)).status).toBe(200);
    expect(await breachReports(repo)).toEqual([]);
  });

  test.each(["at once", "in turn"])("a stack that rewrites one line twice, merged %s", async (how) => {
    const repo = await repoWithFile();
    const lower = await approved(repo, "lower", [{ "app.txt": text({ 3: "low" }) }]);
    const upper = await approved(repo, "upper", [{ "app.txt": text({ 3: "up" }) }], {
      from: lower.head,
      base: "lower",
    });
    await repo.control("stack", { pulls: [lower.number, upper.number] });
    await repo.writer.comment(upper, `/kotharo approve ${upper.head}`);
    if (how === "in turn") await repo.agentBot.mergeAsync(lower);
    await repo.agentBot.mergeAsync(upper);
    expect(repo.file("app.txt")).toBe(text({ 3: "up" }));
    expect(await breachReports(repo)).toEqual([]);
  });
});

test.each(["merge", "squash", "rebase"])("a %s is judged before its commit names the pull request", async (method) => {
  const repo = await repoWithFile({ plan: "free" });
  const pr = await approved(repo, "work", [{ a: "1" }, { b: "2" }]);
  const unapproved = await repo.agentBot.openPull();
  await world.faults({ mergeLinkLagMs: 600_000 });
  await repo.agentBot.merge(pr, { merge_method: method });
  expect(await breachReports(repo)).toEqual([]);
  await repo.agentBot.merge(unapproved, { merge_method: method });
  expect(await breachReports(repo)).toHaveLength(1);
});

test("an approved merge pushed by hand is no breach while GitHub still shows its pull request as open", async () => {
  const repo = await repoWithFile({ plan: "free" });
  const pr = await approved(repo, "work", [{ a: "1" }, { b: "2" }]);
  await world.withWebhooks("hold", async () => {
    await repo.writer.push("main", repo.writer.commit({}, { on: pr.head, parents: [repo.tip("main"), pr.head] }));
    const pull = pullsOf(repo.state).find(({ number }) => number === pr.number);
    Object.assign(pull, { state: "open", merged: undefined });
  });
  expect(repo.file("b")).toBe("2");
  expect(await breachReports(repo)).toEqual([]);
  expect(await state(repo, pr)).toBe("success");
});
