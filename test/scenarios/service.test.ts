import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { until } from "../until.ts";
import { useWorld } from "./harness/use-world.ts";
import { approveAll, conclusions, openPulls, whileStalled } from "./service-stories.ts";

const world = useWorld({ inProcess: false });

test("while GitHub's API stalls, webhooks are still acknowledged, and nothing passes", async () => {
  const repo = await world.repo();
  const pulls = await openPulls(world, repo, 3);
  await world.together(async () => {
    expect(await whileStalled(world, () => approveAll(repo, pulls))).toEqual([202, 202, 202]);
    expect(await conclusions(repo, pulls)).toEqual(["action_required"]);
    await world.heal();
  });
  expect(await conclusions(repo, pulls)).toEqual(["success"]);
});

test("nothing that was acknowledged is lost to SIGKILL, even what no sweep could find again", async () => {
  const repo = await world.repo();
  const pulls = await openPulls(world, repo, 5);
  await world.together(async () => {
    const statuses = await whileStalled(world, async () => {
      for (const pr of pulls) await repo.writer.press(pr, "deny");
    });
    expect(statuses).toEqual(pulls.map(() => 202));
    await world.stopApp("SIGKILL");
    await world.heal();
    await world.startApp();
  });
  expect(await conclusions(repo, pulls)).toEqual(["failure"]);
  expect((await repo.ledger()).filter(({ event }) => event === "denied")).toHaveLength(5);
});

test("after an outage, which the app is also restarted in, every pull request is right and has one card", async () => {
  const repo = await world.repo();
  const approved = await openPulls(world, repo, 4);
  const opened = await world.together(async () => {
    await world.faults({ errorRate: 1 });
    await approveAll(repo, approved);
    await world.restart();
    const pulls = await openPulls(world, repo, 4);
    await sleep(2000);
    expect(await conclusions(repo, [...approved, ...pulls])).toEqual(["action_required", undefined]);
    await world.heal();
    return pulls;
  });
  expect(await conclusions(repo, approved)).toEqual(["success"]);
  expect(await conclusions(repo, opened)).toEqual(["action_required"]);
  for (const pr of opened) expect(await repo.appComments(pr)).toHaveLength(1);
});

test("on SIGTERM a running job is finished first", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  await world.together(async () => {
    await world.faults({ latencyMs: 300 });
    world.clearCalls();
    await approveAll(repo, [pr]);
    await until(() => world.calls().length > 0);
    await world.stopApp("SIGTERM");
    expect(await conclusions(repo, [pr])).toEqual(["success"]);
    await world.heal();
    await world.startApp();
  });
});

test("a repeated delivery costs no call", async () => {
  const repo = await world.repo();
  await approveAll(repo, [await repo.agentBot.openPull()]);
  world.clearCalls();
  await world.redeliver("pull_request.opened");
  expect(world.hub.webhooks.deliveries.at(-1)).toMatchObject({ redelivery: true, status: 202 });
  expect(world.calls()).toEqual([]);
});

test("a running app sweeps on its timer", async () => {
  await world.restart({ KOTHARO_SWEEP_MINUTES: "0.1" });
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  await world.withWebhooks("drop", () => approveAll(repo, [pr]));
  await until(async () => (await conclusions(repo, [pr])).includes("success"));
  expect((await repo.admin.merge(pr)).status).toBe(200);
});
