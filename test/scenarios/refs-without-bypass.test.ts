import { mayForbid } from "../../src/github/blocking-rulesets.ts";
import { until } from "../until.ts";
import { AUTONOMOUS, deploy, ENVIRONMENTS } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { ask, breachReports, events, restoreCommand, sweep } from "./ref-stories.ts";

const world = useWorld();
beforeEach(() => world.faults({ opposites: ["updateRefs-ignores-bypass"] }));

const restWrites = () =>
  world
    .calls()
    .filter(({ method, path }) => ["PATCH", "DELETE"].includes(method) && /git\/refs\/(heads|tags)/.test(path));
const deletionOf = (branch) => ({ method: "DELETE", path: `heads(/|%2F)${branch}$` });

async function auditRows(repo, branch) {
  const { stdout } = await world.cli(["audit", "verify", repo.fullName, "--branch", branch, "--json"]);
  return stdout.match(/.+/g).map((line) => JSON.parse(line));
}

/** A repo with the branches `one` and `two`, and a request to delete them. */
async function deletion(names = "one two") {
  const repo = await world.repo();
  const [one, two] = [await repo.seed("one", { "one.txt": "1" }), await repo.seed("two", { "two.txt": "2" })];
  const request = await ask(repo, `delete branch ${names}`);
  world.clearCalls();
  return { repo, one, two, request };
}

function forbidDeleting(repo, branch, bypass_actors = []) {
  const conditions = { ref_name: { include: [`refs/heads/${branch}`] } };
  const rules = [{ type: "deletion" }];
  return repo.admin.ok("POST", "rulesets", {
    name: `keep ${branch}`,
    enforcement: "active",
    conditions,
    rules,
    bypass_actors,
  });
}

/** Approves, and does something else while the app's call hangs. The call then fails, so the job is retried. */
function approveAround(repo, request, call, meanwhile) {
  return world.together(async () => {
    await world.faults({ rules: [{ ...call, count: 1, hang: true }] });
    await request.approve(repo.writer);
    await until(() => world.hub.faults.now.rules[0].count === 0);
    await meanwhile();
    await world.faults({ rules: [] });
  });
}

test("every kind of approved change is still made, backed up and restorable, with the rulesets untouched", async () => {
  const repo = await world.repo({ files: AUTONOMOUS, environments: ENVIRONMENTS });
  await forbidDeleting(repo, "topic", [{ actor_type: "Integration", actor_id: world.hub.app.id }]);
  const rulesets = structuredClone(repo.state.rulesets);
  const [main, old] = [repo.tip("main"), await repo.seed("topic", { "work.txt": "first" })];
  const next = await repo.seed("rewritten", { "work.txt": "second" });
  await repo.seed("refs/tags/v1", main);
  const carryOut = async (command) => {
    const request = await ask(repo, command);
    await request.approve(repo.maintainer);
    return request;
  };

  const pushed = await carryOut(`force-push topic ${next}`);
  expect([repo.tip("topic"), repo.tip(`refs/kotharo/backup/${pushed.id}`)]).toEqual([next, old]);
  await carryOut(`restore ${pushed.id}`);
  expect(repo.tip("topic")).toBe(old);
  await carryOut(`move-tag v1 ${next}`);
  expect(repo.tip("refs/tags/v1")).toBe(next);
  expect(await (await carryOut("delete branch topic rewritten")).card()).toContain("Deleted");
  expect([repo.tip("topic"), repo.tip("rewritten")]).toEqual([undefined, undefined]);

  await deploy(world, repo, "dev");
  await deploy(world, repo, "dev");
  expect(repo.file("docs/work/unticketed/handoff.md", "kotharo/handoff").match(/^- /gm)).toHaveLength(2);

  await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { delete_branch_on_merge: true });
  const pull = await repo.agentBot.openPull();
  await repo.writer.comment(pull, "/kotharo approve");
  await repo.agentBot.merge(pull);
  expect(repo.tip(pull.branch)).toBeUndefined();

  expect(await events(repo, "breach")).toEqual([]);
  expect(repo.state.rulesets).toEqual(rulesets);
});

test("REST is not tried for any ref when someone else's ruleset holds one of them", async () => {
  const { repo, request } = await deletion();
  await forbidDeleting(repo, "two");
  await request.approve(repo.writer);
  expect(await request.card()).toMatch(/Refused by GitHub.*Nothing was written/s);
  expect([restWrites(), repo.refs("refs/kotharo/")]).toEqual([[], {}]);
});

test("REST is not tried when the tip has moved, even if reads do not show that yet", async () => {
  const { repo, request } = await deletion("one");
  world.advance(120);
  await world.faults({ opposites: ["updateRefs-ignores-bypass", "ref-reads-lag"] });
  const newer = await repo.seed("one", { "newer.txt": "" });
  await request.approve(repo.writer);
  expect(await request.card()).toContain("Nothing was written");
  expect([restWrites(), repo.tip("one")]).toEqual([[], newer]);
});

test.each([
  ["before the first write", deletionOf("one")],
  ["after the first write", { ...deletionOf("one"), after: true }],
  ["before the second write", deletionOf("two")],
  ["after the second write", { ...deletionOf("two"), after: true }],
  ["while reading the rulesets", { method: "GET", path: "/rulesets/" }],
])("a job that fails %s is finished, once", async (_, fault) => {
  const { repo, one, two, request } = await deletion();
  await world.faults({ rules: [{ ...fault, count: 1 }] });
  await request.approve(repo.writer);
  expect(world.hub.faults.now.rules[0].count).toBe(0);
  expect([repo.tip("one"), repo.tip("two")]).toEqual([undefined, undefined]);
  expect(Object.values(repo.refs("refs/kotharo/"))).toEqual([one, two]);
  expect([(await events(repo, "done")).length, await events(repo, "breach")]).toEqual([1, []]);
});

test("after a kill just past the first write, that branch is not deleted again once it is pushed back", async () => {
  await world.spawnApp();
  const { repo, one, request } = await deletion();
  await approveAround(repo, request, { ...deletionOf("one"), after: true }, async () => {
    await until(() => !repo.tip("one"));
    await world.stopApp();
    await repo.seed("one", one);
    await world.startApp();
  });
  expect([repo.tip("one"), repo.tip("two")]).toEqual([one, undefined]);
  expect(await request.card()).toContain("Deleted");
});

test.each([
  ["is pushed to", (repo) => repo.seed("two", { "newer.txt": "" }), /has changed since this was asked/],
  ["gets another ruleset", (repo) => forbidDeleting(repo, "two"), /GitHub refused the next change/],
  [
    "loses its yes",
    (repo, { thread, id }) => repo.maintainer.comment(thread, `/kotharo deny ${id}`),
    /yes stopped counting/,
  ],
])("if the second branch %s, the card says what was done, and that can be undone", async (_, meanwhile, why) => {
  const { repo, one, request } = await deletion();
  await approveAround(repo, request, deletionOf("two"), () => meanwhile(repo, request));
  const card = await request.card();
  expect(card).toMatch(/Partly done.*branch `one` is gone.*nothing was written to the branch `two`/s);
  expect(card).toMatch(why);
  expect(repo.tip("two")).toBeDefined();
  expect(repo.refs("refs/kotharo/")).toEqual({ [`refs/kotharo/backup/${request.id}01`]: one });
  expect(await events(repo, "done")).toMatchObject([{ action: "delete-ref", sha: one }]);
  await (await ask(repo, `restore ${request.id}01`)).approve(repo.maintainer);
  expect([repo.tip("one"), await events(repo, "breach")]).toEqual([one, []]);
  expect((await auditRows(repo, "one"))[1]).toMatchObject({
    how: "delete",
    verdict: "approved",
    request: request.id,
    approvers: ["writer"],
  });
});

/** Pushes to the branch `one` just before the app's write. That is when the sandbox looks for a fault. */
function slipIn(repo, write, sha, webhooks = "deliver") {
  const { faults } = world.hub;
  faults.faultFor = (method, path) => {
    if (method !== write || !path.endsWith("one")) return undefined;
    delete faults.faultFor;
    faults.set({ webhooks });
    void repo.seed("one", sha);
    return undefined;
  };
}

test("a force-push that overwrote a push passes the audit once its breach is accepted", async () => {
  const repo = await world.repo();
  const [one, next] = [await repo.seed("one", { "one.txt": "1" }), await repo.seed("two", { "two.txt": "2" })];
  const request = await ask(repo, `force-push one ${next}`);
  slipIn(repo, "PATCH", repo.admin.commit({ "newer.txt": "" }, { on: one }));
  await world.together(() => request.approve(repo.writer));
  const [id] = /(?<=\/kotharo ack )\w+/.exec((await breachReports(repo))[0]);
  await (await ask(repo, `ack ${id} it was a scratch commit`)).approve(repo.admin);
  expect((await auditRows(repo, "one")).slice(0, 2)).toMatchObject([
    { sha: next, verdict: "acknowledged", breach: id },
    { how: "push", breach: null },
  ]);
});

test.each(["deliver", "drop"])(
  "a push that slips in before the write is saved and reported (webhooks: %s)",
  async (webhooks) => {
    const { repo, one, request } = await deletion("one");
    const newer = repo.admin.commit({ "newer.txt": "" }, { on: one });
    slipIn(repo, "DELETE", newer, webhooks);
    await world.together(() => request.approve(repo.writer));
    if (webhooks === "drop") {
      await world.faults({ webhooks: "deliver" });
      await sweep(world);
    }
    const reports = await breachReports(repo);
    expect(reports).toEqual([expect.stringContaining("which overwrote that push")]);
    await (await ask(repo, restoreCommand(reports[0]))).approve(repo.maintainer);
    expect(repo.tip("one")).toBe(newer);
  },
);

const [OLD, NEW, NONE] = ["a", "b", "0"].map((digit) => digit.repeat(40));

test.each([
  ["~ALL", "deletion", "refs/heads/a/b", OLD, NONE, true],
  ["~ALL", "deletion", "refs/tags/v1", OLD, NONE, false],
  ["~ALL", "deletion", "refs/heads/a", OLD, NEW, false],
  ["~ALL", "required_signatures", "refs/heads/a", OLD, NEW, true],
  ["~ALL", "required_signatures", "refs/heads/a", OLD, NONE, false],
  ["~ALL", "update", "refs/heads/a", NONE, NEW, false],
  ["~ALL", "deletion", "refs/heads/free/a/b", OLD, NONE, false],
  ["~DEFAULT_BRANCH", "update", "refs/heads/main", OLD, NEW, true],
  ["~DEFAULT_BRANCH", "update", "refs/heads/a", OLD, NEW, false],
  ["refs/heads/**", "update", "refs/heads/a/b", OLD, NEW, false],
  ["refs/heads/**/*", "update", "refs/heads/a/b", OLD, NEW, true],
])("a branch ruleset on %s with %s may forbid a change of %s (%#)", (pattern, type, ref, from, to, forbids) => {
  const ruleset = { target: "branch", include: [pattern], exclude: ["refs/heads/free/**/*"], rules: [{ type }] };
  expect(mayForbid(ruleset, { ref, from, to }, "main")).toBe(forbids);
});
