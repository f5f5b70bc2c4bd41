import { useWorld } from "./harness/use-world.ts";
import { events, lastComment, requestIn, rewrite, SETTINGS, sweep } from "./ref-stories.ts";

const world = useWorld();
const STAGING = "kotharo/force/topic";

async function staged(repo) {
  return requestIn(repo, (await repo.issues())[0]);
}

test("a push to the staging branch asks in an issue, and the yes clears both away", async () => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  await repo.agentBot.push(STAGING, next);
  const request = await staged(repo);
  expect(await repo.tip("topic")).toBe(old);

  await repo.writer.comment(request.thread, "/kotharo approve");
  expect(await repo.tip("topic")).toBe(next);
  expect(await repo.tip(STAGING)).toBeUndefined();
  expect(await repo.issues()).toMatchObject([{ state: "closed" }]);
  expect(await events(repo, "breach")).toEqual([]);

  await repo.agentBot.push(STAGING, old);
  expect(await repo.issues()).toMatchObject([{ state: "open" }]);
  expect(await repo.tip("topic")).toBe(next);
});

test("a branch with a pull request is asked about there, and its merge still waits", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull({ branch: "topic" });
  const { sha } = await repo.agentBot.push(STAGING, { "rebased.txt": "work" });
  await (await requestIn(repo, pr)).approve(repo.writer);
  expect(await repo.tip("topic")).toBe(sha);
  expect((await repo.check(sha)).conclusion).toBe("action_required");
  expect(await repo.issues()).toEqual([]);
});

test("a second push does not ride on the yes for the first", async () => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  await repo.writer.push(STAGING, next);
  const first = await staged(repo);
  await world.withWebhooks("hold", async () => {
    await first.approve(repo.writer);
    await repo.agentBot.push(STAGING, { "extra.txt": "unseen" });
  });
  expect(await repo.tip("topic")).toBe(old);
  expect(await first.card()).toContain("Replaced");

  const second = await staged(repo);
  await first.approve(repo.writer);
  expect(await repo.tip("topic")).toBe(old);
  await second.approve(repo.writer);
  expect(await repo.file("extra.txt", "topic")).toBe("unseen");
});

test.each(["pushed over", "deleted"])("a bare approve just after a push was %s has to name the next", async (how) => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  await repo.writer.push(STAGING, next);
  if (how === "deleted") await repo.agentBot.push(STAGING, null);
  await repo.agentBot.push(STAGING, { "extra.txt": "unseen" });
  const { thread } = await staged(repo);
  await repo.writer.comment(thread, "/kotharo approve");
  expect(await lastComment(repo, thread)).toContain("changed moments before");
  expect(await repo.tip("topic")).toBe(old);
});

test("under self = false neither of two people who pushed can approve", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: "[[github.approval]]\nself = false\n" } });
  const { old, next } = await rewrite(repo);
  await repo.writer.push(STAGING, next);
  await repo.writer2.push(STAGING, { "extra.txt": "more" });
  const request = await staged(repo);
  await request.approve(repo.writer);
  await request.approve(repo.writer2);
  expect(await repo.tip("topic")).toBe(old);
  await request.approve(repo.maintainer);
  expect(await repo.file("extra.txt", "topic")).toBe("more");
});

test("a denial holds up the next push until it is lifted", async () => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  await repo.writer.push(STAGING, next);
  const first = await staged(repo);
  await repo.writer2.comment(first.thread, "/kotharo deny that is my work");
  await repo.writer.push(STAGING, { "extra.txt": "again" });
  const second = await staged(repo);
  await second.approve(repo.writer);
  expect(await repo.tip("topic")).toBe(old);

  await repo.writer2.comment(first.thread, "/kotharo revoke");
  expect(await first.card()).toContain("Replaced");
  expect(await repo.tip("topic")).toBe(old);
  await second.approve(repo.writer);
  expect(await repo.file("extra.txt", "topic")).toBe("again");
});

test("a push for a branch that does not exist says so, and deleting it withdraws the request", async () => {
  const repo = await world.repo();
  await repo.writer.push(STAGING, { "work.txt": "work" });
  const request = await staged(repo);
  expect(await request.card()).toContain("There is no branch `topic`");
  await request.approve(repo.admin);
  expect(await repo.tip("topic")).toBeUndefined();

  await repo.writer.push(STAGING, null);
  expect(await request.card()).toContain("Withdrawn");
  expect(await repo.issues()).toMatchObject([{ state: "closed" }]);
});

test("a push whose webhook was lost is found by the sweep, with its author", async () => {
  const repo = await world.repo();
  const { next } = await rewrite(repo);
  await world.withWebhooks("drop", () => repo.writer.push(STAGING, next));
  await sweep(world);
  expect(await (await staged(repo)).card()).toContain("Asked by **writer**");
  expect(await events(repo, "requested")).toHaveLength(1);
});

test("one issue is opened, though GitHub answers 502 after opening it", async () => {
  const repo = await world.repo();
  const { next } = await rewrite(repo);
  await world.faults({ rules: [{ method: "POST", path: "/issues$", status: 502, count: 1, after: true }] });
  await repo.writer.push(STAGING, next);
  expect(await repo.issues()).toHaveLength(1);
  expect(await (await staged(repo)).card()).toContain("Waiting for a yes");
});

test("where issues are switched off, the latest closed pull request stands in", async () => {
  const repo = await world.repo();
  const pr = await repo.writer.openPull();
  await repo.writer.close(pr);
  await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { has_issues: false });
  const { next } = await rewrite(repo);
  await repo.writer.push(STAGING, next);
  await (await requestIn(repo, pr)).approve(repo.writer);
  expect(await repo.tip("topic")).toBe(next);
  expect((await events(repo, "protection")).at(-1).detail).toContain("issues switched off");
});
