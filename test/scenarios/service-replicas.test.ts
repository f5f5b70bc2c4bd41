import { describe, expect, test } from "vitest";
import { POSTGRES_URL } from "../store/postgres.ts";
import { until } from "../until.ts";
import { useWorld } from "./harness/use-world.ts";
import { approveAll, conclusions, openPulls, whileStalled } from "./service-stories.ts";

(POSTGRES_URL ? describe : describe.skip)("two replicas", () => {
  const world = useWorld({ replicas: 2 });

  test("take webhooks in turn, and write each card and record each yes once", async () => {
    const repo = await world.repo();
    await world.faults({ senders: 4, chaos: { repeat: 0.5 }, latencyMs: 20 });
    const pulls = await openPulls(world, repo, 6);
    await world.together(() => approveAll(repo, pulls));
    expect(await conclusions(repo, pulls)).toEqual(["success"]);
    for (const pr of pulls) expect(await repo.appComments(pr)).toHaveLength(1);
    expect((await repo.ledger()).filter(({ event }) => event === "approved")).toHaveLength(6);
  });

  test("when one is killed in the middle of its jobs, the other finishes them", async () => {
    const repo = await world.repo();
    const pulls = await openPulls(world, repo, 4);
    await world.together(async () => {
      // Alone at first, so that every job is certain to be with the replica that dies.
      await world.killReplica(1);
      await whileStalled(world, () => approveAll(repo, pulls));
      await until(() => world.calls().length >= pulls.length);
      await world.startApp();
      await world.killReplica(0);
      await world.heal();
    });
    expect(await conclusions(repo, pulls)).toEqual(["success"]);
    expect((await repo.admin.merge(pulls[0])).status).toBe(200);
  });
});
