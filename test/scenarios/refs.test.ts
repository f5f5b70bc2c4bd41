import { useWorld } from "./harness/use-world.ts";
import {
  annotatedTag,
  ask,
  cards,
  events,
  lastComment,
  requestIn,
  restoreCommand,
  rewrite,
  SETTINGS,
} from "./ref-stories.ts";

const world = useWorld();

test("a refused force-push is asked for, approved, carried out and undone", async () => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  expect((await repo.admin.push("topic", next, { force: true })).ok).toBe(false);

  const request = await ask(repo, `force-push topic ${next.slice(0, 7)}`, repo.agentBot);
  expect(await request.card()).toMatch(/Drop \*\*1 commit by `writer2`\*\*/);
  expect(await request.card()).toContain("`First try`");
  await request.approve(repo.agentBot);
  expect(await repo.tip("topic")).toBe(old);

  await request.approve(repo.writer);
  expect(await repo.tip("topic")).toBe(next);
  expect(await repo.refs("refs/kotharo/")).toEqual({ [`refs/kotharo/backup/${request.id}`]: old });
  expect(await events(repo, "done")).toMatchObject([{ action: "force-push", detail: expect.stringContaining(old) }]);

  const undo = await ask(repo, restoreCommand(await request.card()));
  expect(await repo.tip("topic")).toBe(next);
  await undo.approve(repo.writer2);
  expect(await repo.tip("topic")).toBe(old);
  expect(await events(repo, "breach")).toEqual([]);
});

test("a branch that moves after its force-push was approved is left alone", async () => {
  const repo = await world.repo();
  const { next } = await rewrite(repo);
  const request = await ask(repo, `force-push topic ${next}`);
  await world.withWebhooks("hold", async () => {
    await request.approve(repo.writer);
    await repo.writer2.push("topic", { "more.txt": "new work" });
  });
  expect(await repo.file("more.txt", "topic")).toBe("new work");
  expect(await request.card()).toMatch(/Out of date.*Nothing was written/s);
  expect(await repo.refs("refs/kotharo/")).toEqual({});
});

test("a plain push to the branch ends its waiting request at once", async () => {
  const repo = await world.repo();
  await rewrite(repo);
  const request = await ask(repo, "delete branch topic");
  await repo.writer2.push("topic", { "more.txt": "new work" });
  expect(await request.card()).toContain("Out of date");
});

test("a yes for a merge leaves the force-push in the same thread waiting", async () => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  const pr = await repo.agentBot.openPull();
  const request = await ask(repo, `force-push topic ${next}`, repo.agentBot, pr);

  await repo.admin.comment(pr, "/kotharo approve");
  expect(await lastComment(repo, pr)).toContain("more than one request");
  await repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
  await repo.maintainer.review(pr, "APPROVE");
  expect((await repo.check(pr)).conclusion).toBe("success");
  expect(await request.card()).toContain("Waiting for a yes");
  expect(await repo.tip("topic")).toBe(old);
});

test("a new root commit cannot replace main, and its request shows all that would be lost", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: '[autonomy]\nlevel = "balanced"\n', "db/migrate/1.rb": "up" } });
  const main = await repo.tip("main");
  const root = await repo.writer.commit({ [SETTINGS]: null, "db/migrate/1.rb": null, "new.txt": "x" }, { parents: [] });
  await repo.writer.push("fresh-start", root);
  expect((await repo.admin.push("main", root, { force: true })).ok).toBe(false);

  const request = await ask(repo, `force-push main ${root}`);
  const card = await request.card();
  for (const part of ["shares no history", main.slice(0, 12), "`merge`", "`run-migration`", "`settings`"]) {
    expect(card).toContain(part);
  }
  expect(card).toContain("**Who can answer:** a maintainer or an admin");
  await request.approve(repo.writer2);
  expect(await lastComment(repo, request.thread)).toContain("a maintainer or an admin");
  expect(await repo.tip("main")).toBe(main);
});

test("moving a long-lived branch must meet its merge rules too", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: '[[github.approval]]\nfor = ["merge"]\ncount = 2\n' } });
  const { next } = await rewrite(repo);
  const request = await ask(repo, `force-push main ${next}`);
  await request.approve(repo.maintainer);
  expect(await repo.tip("main")).not.toBe(next);
  await request.approve(repo.writer2);
  expect(await repo.tip("main")).toBe(next);
  expect(await events(repo, "breach")).toEqual([]);
});

test("a rule for rewrite-history brings in its own approvers", async () => {
  const rule = '[[github.approval]]\nfor = ["rewrite-history"]\nfrom = ["@acme/platform"]\n';
  const repo = await world.repo({ files: { [SETTINGS]: rule } });
  const { old, next } = await rewrite(repo);
  const request = await ask(repo, `force-push topic ${next}`);
  await request.approve(repo.writer2);
  expect(await repo.tip("topic")).toBe(old);
  await request.approve(repo.maintainer);
  expect(await repo.tip("topic")).toBe(next);
});

test("an annotated tag is deleted after a maintainer's yes, and comes back whole", async () => {
  const repo = await world.repo();
  const tag = await annotatedTag(repo, "v1.0");
  expect(tag).not.toBe(await repo.tip("main"));
  expect((await repo.admin.push("refs/tags/v1.0", null)).ok).toBe(false);

  const request = await ask(repo, "Delete TAG v1.0");
  await request.approve(repo.writer);
  expect(await repo.tip("refs/tags/v1.0")).toBe(tag);
  await request.approve(repo.maintainer);
  expect(await repo.tip("refs/tags/v1.0")).toBeUndefined();

  await (await ask(repo, restoreCommand(await request.card()))).approve(repo.maintainer);
  expect(await repo.tip("refs/tags/v1.0")).toBe(tag);
  expect(await events(repo, "breach")).toEqual([]);
});

test("the card for moving an annotated tag says that its message would go", async () => {
  const repo = await world.repo();
  await annotatedTag(repo, "v1.0");
  const { next } = await rewrite(repo);
  const request = await ask(repo, `move-tag v1.0 ${next}`);
  expect(await request.card()).toContain("would become a plain tag");
  await request.approve(repo.admin);
  expect(await repo.tip("refs/tags/v1.0")).toBe(next);
});

test("with --no-backup nothing is kept, and the card quotes no lost commit's message", async () => {
  const repo = await world.repo();
  const { next } = await rewrite(repo);
  const request = await ask(repo, `force-push --no-backup topic ${next}`);
  expect(await request.card()).toContain("cannot be undone");
  expect(await request.card()).not.toContain("First try");
  await request.approve(repo.writer);
  expect(await repo.tip("topic")).toBe(next);
  expect(await repo.refs("refs/kotharo/")).toEqual({});
  await repo.writer.comment(request.thread, `/kotharo restore ${request.id}`);
  expect(await lastComment(repo, request.thread)).toContain("no backup");
});

test("a restore trusts the app's record, not a backup ref that someone has changed", async () => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  const request = await ask(repo, "delete branch topic");
  await request.approve(repo.writer);
  expect((await repo.writer.push(`refs/kotharo/backup/${request.id}`, next, { force: true })).ok).toBe(true);
  await (await ask(repo, `restore ${request.id}`)).approve(repo.writer);
  expect(await repo.tip("topic")).toBe(old);
});

test.each(["feature/deep/name", "größe/日本語", "a$(id);b&c|'d\"#e%2F", "__init__", "`ticks`<b>@admin"])(
  "the branch %s can be deleted and restored",
  async (branch) => {
    const repo = await world.repo();
    const { sha } = await repo.writer.push(branch, { "work.txt": "work" });
    const request = await ask(repo, `delete branch ${branch}`);
    await request.approve(repo.writer);
    expect(await repo.tip(branch)).toBeUndefined();
    await (await ask(repo, `restore ${request.id}`)).approve(repo.writer);
    expect(await repo.tip(branch)).toBe(sha);
  },
);

test("a command that cannot be met gets the reason, and changes nothing", async () => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  const issue = await repo.writer.openIssue({ title: "Typos" });
  const before = await repo.refs("refs/");
  for (const [command, reason] of [
    [`force-push nope ${next}`, "there is no branch `nope`"],
    [`force-push topic~1 ${next}`, "there is no branch `topic~1`"],
    [`force-push topic ${"f".repeat(40)}`, "GitHub has no commit"],
    ["force-push topic main", "`main` is no SHA"],
    [`force-push topic ${old}`, "already"],
    ["force-push topic", "/kotharo force-push <branch> <sha>"],
    [`force-push topic ${next} --force`, "/kotharo force-push <branch> <sha>"],
    ["delete topic", "/kotharo delete branch <name>"],
    ["delete tag topic", "There is a branch `topic`"],
    ["delete branch main", "is the default branch"],
    [`delete branch ${"x".repeat(300)}`, "at most 255 characters"],
    [`move-tag v9 ${next}`, "there is no tag `v9`"],
    ["restore 0123456789ab", "no backup"],
    ["restore", "/kotharo restore <id>"],
  ]) {
    await repo.writer.comment(issue, `/kotharo ${command}`);
    expect(await lastComment(repo, issue)).toContain(reason);
  }
  await repo.reader.comment(issue, "/kotharo delete branch topic");
  expect(await lastComment(repo, issue)).toContain("write access");
  expect(await cards(repo, issue)).toEqual([]);
  expect(await repo.refs("refs/")).toEqual(before);
});

test("asking again in another thread does not get round a denial", async () => {
  const repo = await world.repo();
  const { old } = await rewrite(repo);
  const request = await ask(repo, "delete branch topic");
  await repo.writer2.comment(request.thread, "/kotharo deny I still need it");

  const elsewhere = await repo.writer.openIssue({ title: "Again" });
  await repo.writer.comment(elsewhere, "/kotharo delete branch topic");
  expect(await lastComment(repo, elsewhere)).toContain(`was denied in #${request.thread.number}`);
  const variant = await ask(repo, "delete branch topic --no-backup", repo.writer, elsewhere);
  await variant.approve(repo.writer);
  expect(await variant.card()).toContain("was denied");
  expect(await repo.tip("topic")).toBe(old);
});

function forbidDeletions(repo) {
  return repo.admin.ok("POST", "rulesets", {
    name: "keep every branch",
    target: "branch",
    enforcement: "active",
    conditions: { ref_name: { include: ["~ALL"], exclude: [] } },
    rules: [{ type: "deletion" }],
  });
}

test("a staging branch and a merged branch that another ruleset keeps are left, and nothing is retried", async () => {
  const repo = await world.repo();
  await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { delete_branch_on_merge: true });
  await forbidDeletions(repo);
  const { next } = await rewrite(repo);
  await repo.writer.push("kotharo/force/topic", next);
  await (await requestIn(repo, (await repo.issues())[0])).approve(repo.writer);
  expect([repo.tip("topic"), repo.tip("kotharo/force/topic")]).toEqual([next, next]);
  expect(await repo.issues()).toMatchObject([{ state: "closed" }]);

  await repo.land({ "merged.txt": "work" });
  expect(Object.keys(repo.refs("refs/heads/change-"))).toHaveLength(1);
  expect((await events(repo, "done")).map(({ action }) => action)).toEqual(["force-push", "merge"]);
});

test("a change whose backup GitHub refuses is not made, and the card says why", async () => {
  const repo = await world.repo();
  const { old } = await rewrite(repo);
  await repo.writer.push("refs/kotharo/backup", old);
  const request = await ask(repo, "delete branch topic");
  await request.approve(repo.writer);
  expect(await request.card()).toMatch(/could not be saved.*cannot lock ref.*--no-backup/);
  expect(repo.tip("topic")).toBe(old);
});

test("a force-push whose diff GitHub gives up on can still be approved", async () => {
  const repo = await world.repo();
  const { next } = await rewrite(repo);
  const message = "Server Error: Sorry, this diff is taking too long to generate.";
  await world.faults({ rules: [{ path: "/compare/", status: 500, message }] });
  const request = await ask(repo, `force-push main ${next}`);
  expect(await request.card()).toMatch(/Drop \*\*up to 1 commit.*too large for GitHub to compare/s);
  expect(await request.card()).not.toContain("shares no history");
  await request.approve(repo.admin);
  expect(repo.tip("main")).toBe(next);
});

test("where another ruleset stops the app too, the card says so", async () => {
  const repo = await world.repo();
  const { old } = await rewrite(repo);
  await forbidDeletions(repo);
  const request = await ask(repo, "delete branch topic");
  await request.approve(repo.writer);
  expect(await request.card()).toContain("Refused by GitHub");
  expect(await repo.tip("topic")).toBe(old);
  expect(await repo.refs("refs/kotharo/")).toEqual({});
});

test("a force-push to main does not get round a pull request's risk gate", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull({ labels: ["risk:billing"] });
  const request = await ask(repo, `force-push main ${pr.head}`);
  await request.approve(repo.admin);
  expect(await repo.tip("main")).not.toBe(pr.head);
  await repo.admin.comment(request.thread, `/kotharo approve ${request.id} risk:billing`);
  expect(await repo.tip("main")).toBe(pr.head);
});

test("a force-push to main does not get round a pull request's denial, its stops or self = false", async () => {
  const settings = '[autonomy]\nlevel = "guided"\n[[github.approval]]\nfor = ["merge"]\nself = false\n';
  const repo = await world.repo({ files: { [SETTINGS]: settings } });
  const main = repo.tip("main");
  const pr = await repo.maintainer.openPull({ branch: "fix/typo" });
  await repo.writer2.comment(pr, "/kotharo deny not this way");
  const request = await ask(repo, `force-push main ${pr.head}`, repo.agentBot);
  const approveAll = (actor) => actor.comment(request.thread, `/kotharo approve ${request.id} all`);
  await approveAll(repo.admin);
  expect(await request.card()).toContain(`#${pr.number}, whose merge was denied`);

  await repo.writer2.comment(pr, "/kotharo revoke");
  expect(await request.card()).not.toContain("whose merge was denied");
  await approveAll(repo.maintainer);
  await request.approve(repo.admin);
  expect(await request.card()).toMatch(/✅ `plan`.*⬜ `ship`/s);
  expect(repo.tip("main")).toBe(main);
  await approveAll(repo.admin);
  expect(repo.tip("main")).toBe(pr.head);
});

test("a force-push that a denial blocks waits again by itself, once that is lifted or its pull request closed", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  await repo.writer.comment(pr, `/kotharo deny ${pr.head}`);
  await repo.admin.comment(pr, `/kotharo force-push main ${pr.head}`);
  const isBlocked = async () =>
    (await repo.appComments(pr)).some(({ body }) => /^<!-- kotharo:card.*once that denial is lifted/s.test(body));
  expect(await isBlocked()).toBe(true);
  await repo.writer.comment(pr, "/kotharo revoke");
  expect(await isBlocked()).toBe(false);

  await repo.writer.comment(pr, `/kotharo deny ${pr.head}`);
  await repo.admin.comment(pr, "/kotharo recheck");
  expect(await isBlocked()).toBe(true);
  await repo.admin.close(pr);
  expect(await isBlocked()).toBe(false);
});

test("under self = false, whoever had the app push to a pull request cannot approve its merge", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: '[[github.approval]]\nfor = ["merge"]\nself = false\n' } });
  const pr = await repo.agentBot.openPull({ branch: "topic" });
  const { sha } = await repo.writer.push("mine", { "mine.txt": "my own work" });
  await (await ask(repo, `force-push topic ${sha}`)).approve(repo.writer);
  await repo.writer.comment(pr, `/kotharo approve ${sha}`);
  expect((await repo.check(sha)).conclusion).toBe("action_required");
  await repo.writer2.comment(pr, `/kotharo approve ${sha}`);
  expect((await repo.check(sha)).conclusion).toBe("success");
});

test("editing a yes into another command takes it off a ref request's card", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: "[[github.approval]]\ncount = 2\n" } });
  const { old } = await rewrite(repo);
  const request = await ask(repo, "delete branch topic");
  const yes = await request.approve(repo.maintainer);
  await repo.maintainer.editComment(yes, "/kotharo help");
  expect(await request.card()).toContain("its comment was edited");
  await request.approve(repo.admin);
  expect(repo.tip("topic")).toBe(old);
});

test("a denial blocks the same request in another issue at once, and lifting it frees that one", async () => {
  const repo = await world.repo();
  const { next } = await rewrite(repo);
  const first = await ask(repo, `force-push topic ${next}`);
  await repo.agentBot.push("kotharo/force/topic", next);
  const second = await requestIn(repo, (await repo.issues()).at(-1));
  await repo.admin.comment(first.thread, `/kotharo deny ${first.id}`);
  expect(await second.card()).toContain(`Request \`${first.id}\``);
  await repo.admin.comment(first.thread, `/kotharo revoke ${first.id}`);
  expect(await second.card()).toContain("Waiting for a yes");
});
