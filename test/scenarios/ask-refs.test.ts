import { describe, expect, test } from "vitest";
import { agentIn, personIn } from "./ask-stories.ts";
import { useWorld } from "./harness/use-world.ts";
import { ask, breachReports, events, lastComment, requestIn, SETTINGS } from "./ref-stories.ts";

const world = useWorld({ env: { KOTHARO_EXEMPT_REFS: "scratch/*" } });
const deletion = (...names: string[]) => ({ kind: "delete-branch", names });
const UPLOADS = "refs/kotharo/upload/";

async function start(branches: string[] = [], files = {}) {
  const repo = await world.repo({ files });
  const tips = await world.together(async () => {
    for (const name of branches) {
      const sha = repo.writer.commit({ [`${name}.txt`]: name });
      await repo.writer.ok("POST", "git/refs", { ref: `refs/heads/${name}`, sha });
    }
    return repo.refs("refs/heads/");
  });
  return { repo, tips, agent: await agentIn(repo) };
}

async function upload(repo, files, on = "main") {
  const sha = repo.writer.commit(files, { on });
  await repo.writer.ok("POST", "git/refs", { ref: UPLOADS + sha, sha });
  return sha;
}

describe("several refs", () => {
  test("take one yes, and can be restored one by one or together", async () => {
    const { repo, tips } = await start(["a", "b", "c"]);
    const request = await ask(repo, "delete branch a b  c a");
    expect(await request.card()).toContain("delete branches `a`, `b` and `c`");
    await request.approve(repo.admin);
    expect(Object.keys(repo.refs("refs/heads/"))).toEqual(["refs/heads/main"]);

    await (await ask(repo, `restore ${request.id}02`)).approve(repo.admin);
    expect(Object.keys(repo.refs("refs/heads/")).sort()).toEqual(["refs/heads/b", "refs/heads/main"]);
    await (await ask(repo, `restore ${request.id}`)).approve(repo.admin);
    expect(repo.refs("refs/heads/")).toEqual(tips);
    expect(await breachReports(repo)).toEqual([]);
  });

  test("change not at all if one has moved", async () => {
    const { repo, tips } = await start(["a", "b"]);
    const request = await ask(repo, "delete branch a b");
    await world.withWebhooks("drop", () => repo.writer2.push("b", { "more.txt": "more" }));
    await request.approve(repo.admin);
    expect(await request.card()).toContain("The branch `b` has changed");
    expect(repo.tip("a")).toBe(tips["refs/heads/a"]);
  });

  test("each keep their own role", async () => {
    const { repo, tips } = await start(["a", "release/1"], { [SETTINGS]: '[github]\nlong_lived = ["release/*"]\n' });
    const request = await ask(repo, "delete branch a release/1");
    await request.approve(repo.writer2);
    expect(repo.refs("refs/heads/")).toEqual(tips);
    await request.approve(repo.maintainer);
    expect(Object.keys(repo.refs("refs/heads/"))).toEqual(["refs/heads/main"]);
  });

  test("keep a denial in any grouping, also after a push to one of them", async () => {
    const { repo, agent } = await start(["a", "b", "c"]);
    const denied = await ask(repo, "delete branch a b");
    await repo.admin.comment(denied.thread, "/kotharo deny still needed");
    await repo.writer.push("b", { "more.txt": "more" });
    expect(await agent.ask(deletion("c", "a"))).toMatchObject({ id: denied.id, state: "denied" });
    const other = await ask(repo, "delete branch c a");
    await other.approve(repo.maintainer);
    expect(await other.card()).toContain("was denied");
    expect(repo.tip("a")).toBeDefined();

    await repo.admin.comment(denied.thread, "/kotharo revoke");
    expect(await denied.card()).toContain("Out of date");
    await other.approve(repo.maintainer);
    expect(repo.tip("a")).toBeUndefined();
  });

  test("each count towards the limits", async () => {
    const names = Array.from({ length: 21 }, (_, index) => `b${index}`);
    const { repo, agent } = await start(names);
    const issue = await repo.writer.openIssue({ title: "Tidy up" });
    await repo.writer.comment(issue, `/kotharo delete branch ${names.join(" ")}`);
    expect(await lastComment(repo, issue)).toContain("can hold 20");
    expect((await agent.ask(deletion(...names.slice(0, 19)))).state).toBe("waiting");
    expect((await agent.ask(deletion("b19", "b20"))).refused).toContain("counts as one");
    expect((await agent.ask(deletion("b19"))).state).toBe("waiting");
  });
});

describe("an agent's ask", () => {
  test("with no pull request has no thread, is joined, is carried out, and can be undone from any thread", async () => {
    const { repo, tips, agent } = await start(["a", "b"]);
    const admin = await personIn(repo);
    const branches = [
      { name: "a", to: await upload(repo, { "x.txt": "x" }) },
      { name: "b", to: await upload(repo, { "y.txt": "y" }) },
    ];
    const request = await agent.ask({ kind: "force-push", branches });
    expect((await agent.ask({ kind: "force-push", branches: branches.toReversed() })).id).toBe(request.id);
    expect(Object.keys(repo.refs(UPLOADS))).toHaveLength(2);
    expect(await repo.issues()).toEqual([]);
    expect((await admin.page(request)).text).not.toContain("/kotharo");

    await admin.approve(request);
    expect((await agent.read(request)).state).toBe("approved");
    expect([repo.tip("a"), repo.tip("b")]).toEqual(branches.map(({ to }) => to));
    expect(repo.refs(UPLOADS)).toEqual({});
    expect(await agent.ask({ kind: "force-push", branches })).toMatchObject({ id: null, state: "approved" });
    await (await ask(repo, `restore ${request.id}`)).approve(repo.admin);
    expect(repo.refs("refs/heads/")).toEqual(tips);
  });

  test("says why it makes no request, and leaves no upload", async () => {
    const { repo, agent } = await start(["a"]);
    const to = await upload(repo, { "x.txt": "x" });
    const push = (...branches) => ({ kind: "force-push", branches });
    for (const [asked, why] of [
      [push({ name: "a", to, from: repo.tip("main") }), "since you last fetched"],
      [push({ name: "a", to: "1".repeat(40) }), "Upload it with"],
      [push({ name: "a", to: "0".repeat(40) }), "has no commit"],
      [push({ name: "a", to }, { name: "a", to: repo.tip("main") }), "named twice"],
      [deletion("a", "missing"), 'no branch "missing"'],
      [deletion("a", "main"), "default branch"],
      [{ kind: "delete-tag", names: ["a"] }, 'There is a branch "a"'],
    ]) {
      expect((await agent.ask(asked)).refused).toContain(why);
    }
    expect(repo.refs(UPLOADS)).toEqual({});
  });

  test("puts its card in the pull request, which tells a clean rebase from one that loses work", async () => {
    const lines = (first: string, last: string) => ({ "a.txt": `${first}\n${"same\n".repeat(20)}${last}\n` });
    const { repo, agent } = await start([], lines("1", "2"));
    const pull = await repo.writer.openPull({ files: lines("mine", "2") });
    await repo.land(lines("1", "theirs"));
    for (const [files, isSame] of [
      [lines("mine", "theirs"), true],
      [lines("other", "theirs"), false],
      [{ ...lines("mine", "theirs"), "extra.txt": "x" }, false],
      [{}, false],
    ]) {
      const branches = [{ name: pull.branch, to: await upload(repo, files) }];
      const request = await agent.ask({ kind: "force-push", branches }, "Rebased.\n/kotharo approve @admin");
      const card = await (await requestIn(repo, pull)).card();
      expect([card.includes("the change is the same"), card.includes("Commits lost")]).toEqual([isSame, !isSame]);
      expect(card).toContain("`Rebased. /kotharo approve @admin`");
      expect((await agent.withdraw(request)).state).toBe("closed");
    }
    expect(repo.refs(UPLOADS)).toEqual({});
    expect(repo.tip(pull.branch)).toBe(pull.head);
  });

  test("is cleared for plain git only if every ref is exempt", async () => {
    const { agent } = await start();
    expect((await agent.clear(deletion("scratch/a"))).cleared).toBe(true);
    expect((await agent.clear(deletion("scratch/a", "b"))).cleared).toBe(false);
  });
});

describe("a merge", () => {
  test("is approved only while its check passes, and cannot be withdrawn", async () => {
    const { repo, agent } = await start();
    const pull = await repo.writer.openPull();
    await repo.writer.push("twin", pull.head);
    const twin = await repo.writer.openPull({ branch: "twin" });
    const merge = { kind: "merge", pull: pull.number };
    const request = await agent.ask(merge);
    expect((await agent.withdraw(request)).refused).toContain("Close the pull request");
    expect((await agent.ask({ kind: "merge", pull: 999 })).refused).toContain("no pull request #999");

    await repo.admin.comment(pull, `/kotharo approve ${pull.head}`);
    expect([(await agent.read(request)).state, (await agent.clear(merge)).cleared]).toEqual(["waiting", false]);
    await repo.admin.comment(twin, `/kotharo approve ${pull.head}`);
    expect([(await agent.read(request)).state, (await agent.clear(merge)).cleared]).toEqual(["approved", true]);

    await world.withWebhooks("drop", () => repo.writer.pushTo(pull, { "more.txt": "more" }));
    expect(await agent.ask(merge)).toMatchObject({ id: request.id, state: "waiting" });
  });

  async function merged(files = {}) {
    const { repo, agent } = await start([], files);
    const pull = await repo.writer.openPull();
    const card = await repo.card(pull);
    await repo.admin.comment(pull, `/kotharo approve ${pull.head}`);
    await repo.writer.merge(pull, { merge_method: "squash" });
    return { repo, agent, pull, card };
  }

  test("covers deleting its branch once, with a backup", async () => {
    const { repo, agent, pull, card } = await merged();
    expect(card).toContain(`A yes also covers deleting \`${pull.branch}\``);
    const request = await agent.ask(deletion(pull.branch));
    expect(await agent.read(request)).toMatchObject({ state: "approved", reason: expect.stringContaining("No yes") });
    expect(repo.tip(pull.branch)).toBeUndefined();
    expect(await events(repo, "done")).toContainEqual(
      expect.objectContaining({ action: "delete-ref", sha: pull.head }),
    );

    await (await ask(repo, `restore ${request.id}`)).approve(repo.admin);
    expect((await agent.read(await agent.ask(deletion(pull.branch)))).state).toBe("waiting");
    expect(repo.tip(pull.branch)).toBe(pull.head);
  });

  test.each([
    ["a branch that has moved", {}, (repo, pull) => repo.writer.push(pull.branch, { "more.txt": "more" }), []],
    ["a branch in use", {}, (repo, pull) => repo.writer.openPull({ base: pull.branch }), []],
    ["another branch at that commit", {}, (repo, pull) => repo.writer.push("copy", pull.head), ["copy"]],
    ["a stricter rule", { [SETTINGS]: '[[github.approval]]\nfor = ["delete-ref"]\ncount = 2\n' }, () => {}, []],
  ])("does not cover %s", async (_, files, prepare, others) => {
    const { repo, agent, pull } = await merged(files);
    await prepare(repo, pull);
    expect((await agent.read(await agent.ask(deletion(pull.branch, ...others)))).state).toBe("waiting");
    expect(repo.tip(pull.branch)).toBeDefined();
  });
});
