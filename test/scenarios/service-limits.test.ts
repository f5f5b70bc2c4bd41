import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { until } from "../until.ts";
import { useWorld } from "./harness/use-world.ts";
import { approveAll, conclusions } from "./service-stories.ts";

const world = useWorld({ limits: true, inProcess: false });

test("told to wait, the app makes no call until then, and goes on afterwards", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  await world.together(async () => {
    const message = "You have exceeded a secondary rate limit.";
    await world.faults({ rules: [{ status: 403, message, headers: { "retry-after": "6" }, count: 1 }] });
    const began = Date.now();
    await approveAll(repo, [pr]);
    await until(() => world.log().includes("for GitHub's rate limit"));
    // Calls that were sent beside the refused one have to arrive first.
    await sleep(1000);
    world.clearCalls();
    await repo.writer.comment(pr, "/kotharo recheck");
    await until(() => world.calls().length > 0);
    expect(Date.now() - began).toBeGreaterThanOrEqual(6000);
  });
  expect(await conclusions(repo, [pr])).toEqual(["success"]);
});

test("with more replies to write than GitHub allows in a minute, none is refused, and a check does not wait", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  const logged = world.log().length;
  await world.together(async () => {
    for (let count = 0; count < 90; count++) {
      await repo.writer.comment(await repo.writer.openIssue({ title: "A question" }), "/kotharo help");
    }
    await until(() => world.log().includes("for GitHub's rate limit", logged));
    await approveAll(repo, [pr]);
    await until(async () => (await conclusions(repo, [pr])).includes("success"));
    expect(world.hub.limits.refused).toBe(0);
    // The last replies are a minute away.
    await world.stopApp();
  });
});
