import { expect, test } from "vitest";
import { withStore } from "../../src/service/storage.ts";
import { openBreaches } from "../../src/store/breaches.ts";
import { searchLedger } from "../../src/store/ledger-search.ts";
import { readCommit } from "../sandbox/git/commits.ts";
import { Client } from "../web/client.ts";
import type { TestRepo } from "./harness/repo.ts";
import { useWorld } from "./harness/use-world.ts";
import { addMergeQueue } from "./protections.ts";
import { ask } from "./ref-stories.ts";

const world = useWorld({ env: { KOTHARO_EXEMPT_REFS: "scratch/*" } });
const LONG_AGO = "2015-01-01T00:00:00Z";

async function verify(repo: TestRepo, ...flags: string[]) {
  const { code, stdout, stderr } = await world.cli(["audit", "verify", repo.fullName, "--json", ...flags]);
  const rows = stdout.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  return { code, stderr, rows, verdicts: rows.map(({ sha, verdict }) => [sha, verdict]) };
}

/** A pull request of two commits, with a yes. */
async function approved(repo: TestRepo) {
  const pull = await repo.agentBot.openPull();
  await repo.agentBot.pushTo(pull, { [`more-${pull.number}.txt`]: "more" });
  await repo.maintainer.comment(pull, `/kotharo approve ${pull.head}`);
  return pull;
}

async function merged(repo: TestRepo, merge_method: string) {
  const pull = await approved(repo);
  return { sha: (await repo.admin.merge(pull, { merge_method })).data.sha, pull: pull.number };
}

async function lastBreach(repo: TestRepo) {
  return (await withStore(({ db }) => openBreaches(db, [repo.id]), world.appEnv))[0]?.id;
}

test("every kind of merge leads to its yes, in the CLI and on the web, and a failed read passes nothing", async () => {
  const repo = await world.repo();
  const first = repo.tip("main");
  await world.faults({ mergeLinkLagMs: 600_000 });
  const merges = [await merged(repo, "merge"), await merged(repo, "squash"), await merged(repo, "rebase")];
  await addMergeQueue(repo);
  const queued = [await approved(repo), await approved(repo)];
  await world.withWebhooks("hold", async () => {
    for (const pull of queued) await repo.writer.enqueue(pull);
  });

  const { code, rows, stderr } = await verify(repo);
  const yes = { verdict: "approved", approvers: ["maintainer"], proof: "comment", how: "merge" };
  expect(rows).toMatchObject([
    { ...yes, sha: repo.tip("main"), pull: queued[1]?.number },
    { ...yes, pull: queued[0]?.number },
    ...merges.toReversed().map((merge) => ({ ...yes, ...merge, by: "admin" })),
    { sha: first, pull: null, verdict: "before-install", approvers: [], proof: null },
  ]);
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(/^Read .*6 changes to main: 5 approved and 1 before-install/s),
  ]);

  // The first commit of the rebase, and a commit that the merge commit brought, are named by no pull request.
  const parentOf = (sha: string, index = 0) => readCommit(repo.state.objects, sha).parents[index];
  const unnamed = [
    [parentOf(merges[2].sha), merges[2].pull],
    [parentOf(parentOf(merges[0].sha, 1)), merges[0].pull],
  ];
  for (const [commit, thread] of unnamed) {
    const entries = await withStore(
      async ({ db }) => (await searchLedger(db, { commit, event: ["approved"] }))("asc", 10),
      world.appEnv,
    );
    expect(entries).toMatchObject([{ thread, actor: "maintainer" }]);
  }

  const [reader, stranger] = [
    await new Client(world.app).signIn("reader"),
    await new Client(world.app).signIn("stranger"),
  ];
  for (const client of [reader, stranger]) await client.send("/verify");
  expect((await reader.post("/verify", { repo: repo.name })).text).toContain("5 approved and 1 before-install");
  const { html } = await reader.send(`/verify/${repo.id}/report.jsonl`);
  expect(html).toBe(rows.map((row) => `${JSON.stringify(row)}\n`).join(""));
  expect((await stranger.post("/verify", { repo: repo.name })).text).toContain("You can read no repo of that name");
  expect((await stranger.send(`/verify/${repo.id}`)).status).toBe(404);
  expect((await reader.post("/verify", { repo: repo.name, branch: "mian" })).text).toMatch(
    /Nothing was verified.*no branch called mian/,
  );

  await world.faults({ rules: [{ method: "POST", path: "graphql", body: "CommitGraph" }] });
  expect(await verify(repo)).toMatchObject({ code: 1, rows: [], stderr: expect.stringContaining("502") });
  expect(await verify(repo, "--until", "2030-01-01")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no --until"),
  });
});

test("what the app never saw is unapproved, whatever its date and however it is dressed up", async () => {
  const repo = await world.repo();
  const first = repo.tip("main");
  const [squashed, disguised, pushed] = [await approved(repo), await approved(repo), await approved(repo)];
  const unasked = await repo.agentBot.openPull();
  world.advance(5);
  const main = () => repo.tip("main") ?? "";
  const shas = await world.withWebhooks("drop", async () => {
    for (const { id } of await repo.rulesets()) await repo.admin.ok("DELETE", `rulesets/${id}`);
    const backdated = await repo.seed("main", repo.admin.commit({ "a.txt": "a" }, { date: LONG_AGO }));
    // Just below a squash of two commits, it could pass for the first half of a rebase.
    const below = await repo.seed("main", { "b.txt": "b" });
    const squash = (await repo.admin.merge(squashed, { merge_method: "squash" })).data.sha;
    const mergeOf = ({ head, number, branch }: typeof pushed, extra = {}) => {
      const files = { [`more-${number}.txt`]: "more", [`src/${branch}.txt`]: "A change\n", ...extra };
      return repo.seed("main", repo.admin.commit(files, { parents: [main(), head], date: LONG_AGO }));
    };
    const evil = await mergeOf(disguised, { "extra.txt": "extra" });
    const honest = await mergeOf(pushed);
    const noYes = (await repo.admin.merge(unasked, { merge_method: "squash" })).data.sha;
    await repo.seed("main", honest);
    // As after `git pull`: the old tip is only the second parent, so first parents skip all of the above.
    const side = repo.admin.commit({ "c.txt": "c" }, { on: first, date: LONG_AGO });
    const pulled = await repo.seed("main", repo.admin.commit({}, { parents: [side, honest] }));
    await repo.seed("main", null);
    await repo.seed("main", pulled);
    return { side, pulled, backdated, below, squash, evil, honest, noYes };
  });

  const expected = [
    [shas.pulled, "unapproved"], // The deletion.
    [shas.pulled, "unapproved"],
    [shas.side, "unapproved"],
    [shas.honest, "unapproved"], // The force-push back to it.
    [shas.noYes, "unapproved"],
    [shas.honest, "approved"],
    [shas.evil, "unapproved"],
    [shas.squash, "approved"],
    [shas.below, "unapproved"],
    [shas.backdated, "unapproved"],
    [first, "before-install"],
  ];
  expect(await verify(repo, "--since", "1d")).toMatchObject({ code: 1, verdicts: expected });

  // Version 0.1.0 kept no first tips, so there GitHub's clock has to tell.
  const setBaseline = (baseline: { tips: string | null; at?: number }) =>
    withStore(
      ({ db }) => db.updateTable("repo_baselines").set(baseline).where("repo_id", "=", repo.id).execute(),
      world.appEnv,
    );
  await setBaseline({ tips: null });
  expect((await verify(repo)).verdicts).toEqual(expected);

  // In a repo that was empty at the install, only the very first push needs no yes.
  await setBaseline({ tips: "{}", at: 0 });
  expect((await verify(repo)).verdicts).toEqual(expected);

  // Without a record of the pushes, their commits still get no pass.
  repo.state.activity.length = 0;
  const { verdicts } = await verify(repo, "--since", "1d");
  expect(verdicts).toEqual(expect.arrayContaining([[shas.side, "unapproved"]]));
});

test("600 pushes cost fewer than two calls for each 100, and a failure deep in the list passes nothing", async () => {
  const repo = await world.repo();
  const { refs, activity } = repo.state;
  const [created] = activity;
  for (let count = 0; count < 600; count++) {
    const [before, after] = [repo.tip("main"), repo.admin.commit({}, { message: `Push ${count}` })];
    activity.push({ ...created, id: world.hub.nextId(), type: "push", before, after, at: world.hub.timestamp() });
    refs.set("refs/heads/main", after);
  }
  world.clearCalls();
  expect((await verify(repo)).stderr).toContain("601 changes to main: 600 unapproved and 1 before-install");
  const TO_START = 7;
  expect(world.calls().length - TO_START).toBeLessThan(12);

  await world.faults({ rules: [{ method: "POST", path: "graphql", body: activity.at(-201)?.after }] });
  expect(await verify(repo)).toMatchObject({ code: 1, rows: [], stderr: expect.stringContaining("502") });
});

test("an approved force-push, a restored or accepted breach, a copied branch and an exemption all pass", async () => {
  const repo = await world.repo({ files: { ".claude/kotharo.toml": '[github]\nlong_lived = ["stable"]\n' } });
  const first = repo.tip("main");
  const landed = await repo.land({ "a.txt": "a" });
  await repo.seed("main", { "bad.txt": "bad" });
  await (await ask(repo, `restore ${await lastBreach(repo)}`, repo.admin)).approve(repo.admin);
  await repo.seed("stable", landed);
  const next = (await repo.writer.push("rewritten", { "a.txt": "b" }, { from: first })).sha;
  await (await ask(repo, `force-push main ${next}`)).approve(repo.admin);

  const { code, rows, stderr } = await verify(repo);
  expect(rows).toMatchObject([
    { sha: next, verdict: "approved", how: "force-push", approvers: ["admin"] },
    { sha: landed, verdict: "approved", how: "force-push" },
    { sha: landed, verdict: "approved", how: "merge" },
    { sha: first, verdict: "before-install" },
  ]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("1 change without a yes, since undone")]);
  expect(await verify(repo, "--branch", "stable")).toMatchObject({ code: 0, rows: rows.slice(1) });

  await repo.seed("main", repo.admin.commit({ "2.txt": "2" }, { on: repo.admin.commit({ "1.txt": "1" }) }));
  await (await ask(repo, `ack ${await lastBreach(repo)} the site was down`, repo.admin)).approve(repo.admin);
  const accepted = {
    verdict: "acknowledged",
    approvers: ["admin"],
    note: expect.stringContaining("the site was down"),
  };
  const afterAck = await verify(repo);
  expect([afterAck.code, afterAck.rows.slice(0, 3)]).toMatchObject([0, [accepted, accepted, { verdict: "approved" }]]);

  await repo.seed("scratch/x", landed);
  await repo.writer.push("scratch/x", next, { force: true });
  expect((await verify(repo, "--branch", "scratch/x")).verdicts[0]).toEqual([next, "granted"]);
});

test("a yes, a restore or an exemption excuses only the change that it was for", async () => {
  const repo = await world.repo({
    files: { ".claude/kotharo.toml": '[github]\nlong_lived = ["stable", "scratch/*"]\n' },
  });
  const bad = await repo.seed("main", { "bad.txt": "bad" });
  await repo.seed("stable", bad);
  world.advance(2);
  await (await ask(repo, `restore ${await lastBreach(repo)}`, repo.admin)).approve(repo.admin);
  // The restore took it off main alone.
  expect(await verify(repo, "--branch", "stable")).toMatchObject({ code: 1, rows: [{ sha: bad }, {}] });

  // A tag of the branch's name is exempt, and is moved to the same commit.
  const first = repo.tip("main");
  for (const ref of ["scratch/x", "refs/tags/scratch/x"]) await repo.seed(ref, first);
  await repo.seed("refs/tags/scratch/x", bad);
  await repo.seed("scratch/x", bad);
  expect((await verify(repo, "--branch", "scratch/x")).verdicts[0]).toEqual([bad, "unapproved"]);

  // A pull request is squashed and reverted. Later its head is merged again, unseen.
  const pull = await repo.agentBot.openPull({ files: { "once.txt": "once" } });
  await repo.maintainer.comment(pull, "/kotharo approve");
  await repo.admin.merge(pull, { merge_method: "squash" });
  const reverted = await repo.land({ "once.txt": null });
  world.advance(60);
  const again = repo.admin.commit({ "once.txt": "once" }, { parents: [reverted, pull.head] });
  await world.withWebhooks("drop", () => repo.seed("main", again));
  expect((await verify(repo)).verdicts.slice(0, 2)).toEqual([
    [again, "unapproved"],
    [reverted, "approved"],
  ]);
});

test("on the web, a name stands for the repo that has it now", async () => {
  const old = await world.repo({ name: "moved-out" });
  await old.admin.ok("PATCH", `/repos/${old.fullName}`, { name: "elsewhere" });
  const reader = await new Client(world.app).signIn("reader");
  await reader.send("/verify");
  expect((await reader.post("/verify", { repo: "acme/moved-out" })).status).toBe(400);
});

test("a push and a merge under grants name the grant and whoever approved it, and a push outside one does not pass", async () => {
  const repo = await world.repo();
  const bot = await repo.bot("releaser");
  const grants = [];
  for (const kind of ["push", "merge"]) {
    const grant = await ask(repo, `grant ${kind} main to releaser[bot] paths docs/**`, repo.admin);
    await grant.approve(repo.admin);
    grants.push({ verdict: "granted", approvers: ["admin"], proof: "comment", request: grant.id });
  }
  const pushed = (await bot.push("main", { "docs/a.md": "a" })).sha;
  const pull = await bot.openPull({ files: { "docs/b.md": "b" } });
  const squash = (await bot.merge(pull, { merge_method: "squash" })).data.sha;
  const outside = (await bot.push("main", { "src/a.ts": "a" })).sha;
  expect((await verify(repo)).rows).toMatchObject([
    { sha: outside, verdict: "unapproved" },
    { ...grants[1], sha: squash, pull: pull.number },
    { ...grants[0], sha: pushed, by: "releaser[bot]" },
    { verdict: "before-install" },
  ]);
});
