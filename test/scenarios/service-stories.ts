import { until } from "../until.ts";
import type { World } from "./harness/world.ts";

export function openPulls(world: World, repo, count: number) {
  return world.together(async () => {
    const pulls = [];
    while (pulls.length < count) pulls.push(await repo.agentBot.openPull());
    return pulls;
  });
}

export async function approveAll(repo, pulls): Promise<void> {
  for (const pr of pulls) await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
}

/** Each conclusion that the pull requests' checks have. */
export async function conclusions(repo, pulls): Promise<string[]> {
  return [...new Set<string>(await Promise.all(pulls.map(async (pr) => (await repo.check(pr))?.conclusion)))];
}

/** Takes the steps while no call to GitHub gets a reply, and gives the statuses that their webhooks were answered with. */
export async function whileStalled(world: World, steps: () => Promise<void>): Promise<number[]> {
  const { webhooks } = world.hub;
  const before = webhooks.deliveries.length;
  await world.faults({ rules: [{ hang: true }] });
  world.clearCalls();
  await steps();
  await until(() => webhooks.inFlight === 0 && world.calls().length > 0);
  return webhooks.deliveries.slice(before).map(({ status }) => status);
}
