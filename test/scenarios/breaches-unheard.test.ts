import { useWorld } from "./harness/use-world.ts";
import { annotatedTag, ask, breachReports, events, restoreCommand, rewrite, sweep } from "./ref-stories.ts";

const world = useWorld();
const freeRepo = () => world.repo({ plan: "free" });

test("four tags deleted at once, of which GitHub sends no event, are found and come back whole", async () => {
  const repo = await freeRepo();
  const names = ["v1", "v2", "v3", "v4"];
  for (const name of names) await annotatedTag(repo, name);
  const tags = await repo.refs("refs/tags/");
  await repo.writer.git("push", "origin", "--delete", ...names);
  expect(await breachReports(repo)).toEqual([]);

  await sweep(world);
  const reports = await breachReports(repo);
  expect(reports).toHaveLength(4);
  for (const report of reports) await (await ask(repo, restoreCommand(report))).approve(repo.maintainer);
  expect(await repo.refs("refs/tags/")).toEqual(tags);
  await sweep(world);
  expect(await breachReports(repo)).toHaveLength(4);
});

test("the sweep tells a lost push from the approved merges round it, and names who made it", async () => {
  const repo = await freeRepo();
  const pulls = [await repo.agentBot.openPull(), await repo.agentBot.openPull()];
  for (const pr of pulls) await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
  await world.withWebhooks("drop", async () => {
    await repo.agentBot.merge(pulls[0], { merge_method: "squash" });
    await repo.writer2.push("main", { "direct.txt": "pushed" });
    await repo.agentBot.merge(pulls[1]);
  });
  await sweep(world);
  expect(await events(repo, "breach")).toMatchObject([{ action: "merge", actor: "writer2" }]);
});

test("a lost force-push is found at the branch's next push", async () => {
  const repo = await freeRepo();
  const { old, next } = await rewrite(repo);
  await world.withWebhooks("drop", () => repo.writer.push("topic", next, { force: true }));
  await repo.writer2.push("topic", { "later.txt": "later" });
  expect(await breachReports(repo)).toEqual([expect.stringMatching(`writer\\*\\* force-pushed .*${old}`)]);
});

test("a breach that the sweep found is not reported again when its webhook comes", async () => {
  const repo = await freeRepo();
  await world.withWebhooks("hold", async () => {
    await repo.writer.push("main", { "direct.txt": "pushed" });
    await sweep(world);
    expect(await events(repo, "breach")).toHaveLength(1);
  });
  await world.redeliver("push");
  expect(await breachReports(repo)).toHaveLength(1);
});

test("the app's own tag changes are no breaches when their webhooks are lost", async () => {
  const repo = await world.repo();
  await annotatedTag(repo, "v1");
  const { next } = await rewrite(repo);
  const request = await ask(repo, `move-tag v1 ${next}`);
  await world.withWebhooks("drop", async () => {
    await request.approve(repo.maintainer);
    await sweep(world);
    expect(await repo.tip("refs/tags/v1")).toBe(next);
    await sweep(world);
  });
  expect(await events(repo, "breach")).toEqual([]);
});

test.each([1, 2, 3])("webhooks that are lost, repeated and reordered give each breach once (seed %i)", async (seed) => {
  const repo = await freeRepo();
  const { next } = await rewrite(repo);
  const pr = await repo.agentBot.openPull();
  await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
  await world.faults({ seed, chaos: { drop: 0.3, repeat: 0.3, reorder: 0.7 } });
  await world.withWebhooks("hold", async () => {
    await repo.writer.push("topic", { "more.txt": "plain" });
    await repo.writer.push("topic", next, { force: true });
    await repo.writer.push("topic", { "more.txt": "plain again" });
    await repo.agentBot.merge(pr, { merge_method: "rebase" });
    await repo.writer2.push("main", { "direct.txt": "pushed" });
    await repo.maintainer.push("topic", null);
  });
  await world.heal();
  await sweep(world);
  const found = (await events(repo, "breach")).map(({ actor, action }) => `${actor} ${action}`);
  expect(found.sort()).toEqual(["maintainer delete-ref", "writer force-push", "writer2 merge"]);
});

test("what happened while a repo was out of the installation is no breach", async () => {
  const repo = await freeRepo();
  await repo.control("uninstall");
  await repo.writer.push("main", { "direct.txt": "pushed" });
  await repo.control("install");
  await sweep(world);
  expect(await events(repo, "breach")).toEqual([]);
  await repo.writer.push("main", { "direct.txt": "pushed again" });
  expect(await events(repo, "breach")).toHaveLength(1);
});
