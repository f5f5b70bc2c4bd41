import { until } from "../until.ts";
import { useWorld } from "./harness/use-world.ts";
import { ask, events, lastComment, requestIn, rewrite, sweep } from "./ref-stories.ts";

const world = useWorld();
const DAY = 24 * 60 * 60;
const SWAP = { method: "POST", path: "graphql", body: "updateRefs" };
const BACKUP = { method: "POST", path: "git/refs$" };

test.each([
  ["before the backup is made", { ...BACKUP }],
  ["after the backup is made", { ...BACKUP, after: true }],
  ["before the swap", { ...SWAP }],
  ["after the swap", { ...SWAP, after: true }],
])("a 502 %s still ends in one change with its backup", async (_, fault) => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  const request = await ask(repo, `force-push topic ${next}`);
  await world.faults({ rules: [{ ...fault, status: 502, count: 1 }] });
  await request.approve(repo.writer);
  expect(await repo.tip("topic")).toBe(next);
  expect(Object.values(await repo.refs("refs/kotharo/"))).toEqual([old]);
  expect(await events(repo, "done")).toHaveLength(1);
});

test("a 502 after a swap of several refs ends in one change, with each backup and each ref's own items", async () => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  const main = repo.tip("main");
  const request = await ask(repo, `force-push topic ${next} main ${next}`);
  expect(await request.card()).toMatch(/`rewrite-history\.1` .*\(branch `topic`\)\n.*`merge\.2` .*\(branch `main`\)/);
  await world.faults({ rules: [{ ...SWAP, after: true, status: 502, count: 1 }] });
  await request.approve(repo.maintainer);
  expect([repo.tip("topic"), repo.tip("main")]).toEqual([next, next]);
  expect(Object.values(repo.refs("refs/kotharo/"))).toEqual([old, main]);
  expect(await events(repo, "done")).toHaveLength(1);
  expect(await events(repo, "breach")).toEqual([]);
});

test("a crash between backup and swap is finished after the restart", async () => {
  await world.spawnApp();
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  const request = await ask(repo, `force-push topic ${next}`);
  await world.faults({ rules: [{ ...BACKUP, status: 502, count: 1, after: true, hang: true }] });
  await world.together(async () => {
    await request.approve(repo.writer);
    await until(() => repo.tip(`refs/kotharo/backup/${request.id}`));
    expect(await repo.tip("topic")).toBe(old);
    await world.restart();
  });
  expect(await repo.tip("topic")).toBe(next);
  expect(await request.card()).toContain("Force-pushed");
});

test("after a crash just past the swap, a branch that was pushed back is not rewound twice", async () => {
  await world.spawnApp();
  const repo = await world.repo();
  const { old } = await rewrite(repo);
  const main = await repo.tip("main");
  const request = await ask(repo, `force-push topic ${main}`);
  await world.faults({ rules: [{ ...SWAP, status: 502, count: 1, after: true, hang: true }] });
  await world.together(async () => {
    await request.approve(repo.writer);
    await until(async () => (await repo.tip("topic")) === main);
    await world.stopApp();
    await repo.writer2.push("topic", old);
    await world.startApp();
  });
  expect(await repo.tip("topic")).toBe(old);
  expect(await request.card()).toContain("Force-pushed");
  expect(await events(repo, "breach")).toEqual([]);
});

test("a yes that is delivered again, or typed again, changes nothing more", async () => {
  const repo = await world.repo();
  const { old } = await rewrite(repo);
  const request = await ask(repo, "delete branch topic");
  await request.approve(repo.writer);
  await repo.writer2.push("topic", old);
  await world.redeliver("issue_comment");
  await request.approve(repo.writer);
  expect(await repo.tip("topic")).toBe(old);
  expect(await events(repo, "done")).toHaveLength(1);
});

test("a request expires after 7 days, and a backup after 30", async () => {
  const repo = await world.repo();
  const { old, next } = await rewrite(repo);
  await repo.writer.push("spare", { "spare.txt": "spare" });
  const deletion = await ask(repo, "delete branch spare");
  await deletion.approve(repo.writer);
  await repo.writer.push("kotharo/force/topic", next);
  const issue = (await repo.issues()).find(({ title }) => title.includes("force-push"));
  const request = await requestIn(repo, issue);

  await world.advance(7 * DAY + 60);
  await sweep(world);
  expect(await request.card()).toContain("Expired");
  await request.approve(repo.writer);
  expect(await repo.tip("topic")).toBe(old);
  expect(await repo.tip("kotharo/force/topic")).toBeUndefined();
  expect(Object.keys(await repo.refs("refs/kotharo/"))).toHaveLength(1);

  await world.advance(23 * DAY);
  await sweep(world);
  expect(await repo.refs("refs/kotharo/")).toEqual({});
  await repo.writer.comment(deletion.thread, `/kotharo restore ${deletion.id}`);
  expect(await lastComment(repo, deletion.thread)).toContain("Backups last 30 days");
});
