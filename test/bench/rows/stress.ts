import { setTimeout as sleep } from "node:timers/promises";
import type { Pull, Repo } from "../../sandbox/model/types.ts";
import { until } from "../../until.ts";
import { allOf, atMost, noted, percentile, type Row, under } from "../figure.ts";
import { type Rig, withRig } from "../rig.ts";
import { warmRepo } from "./events.ts";

const BURST = { repos: 20, pulls: 1000 };
const BACKLOG = 400;
const OVER_THE_LIMITS = 100;
const ACKS_BEFORE_KILL = 100;
const OUTAGE = { ms: 10_000, events: 20 };
const GIVE_UP_AFTER_MS = 60_000;

/** So that a sweep cannot make up for what the queue has lost. */
const NO_SWEEP = [{ path: "^/app/(installations|hook/deliveries)$", status: 500 }];

export function waiting({ org }: Rig, pulls: Pull[]): number {
  return pulls.filter((pull) => org.conclusionOf(pull) === "action_required").length;
}

function openedDeliveries({ hub }: Rig) {
  return hub.webhooks.deliveries.filter(({ webhook }) => webhook.event === "pull_request");
}

/** Gives the seconds until `isDone`, or until it gave up. */
async function waitFor(isDone: () => boolean): Promise<number> {
  const began = performance.now();
  while (!isDone() && performance.now() - began < GIVE_UP_AFTER_MS) await sleep(20);
  return (performance.now() - began) / 1000;
}

export const burstRow = (keepAlive: boolean): Row => ({
  title: `1,000 PRs from 32 senders, ${keepAlive ? "who keep their connections" : "each on a new connection"}`,
  pacing: false,
  measure: () =>
    withRig(async (rig) => {
      const { org } = rig;
      await warmRepo(rig, ["opened"]);
      const repos = await rig.prepare(() => org.install(org.repos(BURST.repos)));
      const before = await rig.usage();
      const pulls: Pull[] = [];
      let sentAt = 0;
      const acks = await rig.flood(keepAlive, () => {
        while (pulls.length < BURST.pulls) pulls.push(org.open(repos[pulls.length % repos.length] as Repo));
        sentAt = performance.now();
      });
      await rig.settle();
      const seconds = (performance.now() - sentAt) / 1000;
      const after = await rig.usage();
      const times = acks.map(({ ms }) => ms);
      return [
        atMost("Refused", BURST.pulls - acks.filter(({ status }) => status === 202).length, 0),
        under("Ack, p99", percentile(times, 99), 250, "ms"),
        noted("Ack, median", percentile(times, 50), "ms"),
        allOf("PRs with their check", waiting(rig, pulls), BURST.pulls),
        noted("Time until all have a check and a card", seconds, "s"),
        noted("App's CPU time for each PR", (after.cpuMs - before.cpuMs) / BURST.pulls, "ms"),
        noted("Peak memory", after.peakMib, "MiB"),
      ];
    }),
});

export const neighbourRow: Row = {
  title: `One PR, while another installation has a backlog of ${BACKLOG}`,
  pacing: false,
  measure: () =>
    withRig(async (rig) => {
      const { org, hub } = rig;
      const busy = await warmRepo(rig, ["opened"]);
      const [quiet] = (await rig.prepare(() => org.install(org.repos(1, undefined, hub.account("admin"))))) as [Repo];
      await rig.flood(true, () => Array.from({ length: BACKLOG }, () => org.open(busy)));
      // While webhooks pour in, their installation gets only one worker. Measure when it has all that it may take.
      await sleep(1000);
      const pull = org.open(quiet);
      const seconds = await waitFor(() => waiting(rig, [pull]) === 1);
      return [under("Time to its check", seconds * 1000, 1000, "ms")];
    }),
};

export const limitsRow: Row = {
  title: `${OVER_THE_LIMITS} PRs at once, which is more than GitHub's limits allow in a minute`,
  pacing: true,
  measure: () =>
    withRig(
      async (rig) => {
        const { org } = rig;
        const [repo] = (await rig.prepare(() => org.install(org.repos(1)))) as [Repo];
        const pulls: Pull[] = [];
        const sentAt = await rig.release(() => {
          while (pulls.length < OVER_THE_LIMITS) pulls.push(org.open(repo));
        });
        await rig.settle();
        return [
          atMost("Calls that GitHub refused", rig.calls.filter(({ status }) => [403, 429].includes(status)).length, 0),
          allOf("PRs with their check", waiting(rig, pulls), OVER_THE_LIMITS),
          noted("Time until all have a check and a card", (performance.now() - sentAt) / 1000, "s"),
        ];
      },
      { limits: true },
    ),
};

export const killRow: Row = {
  title: `Killed after ${ACKS_BEFORE_KILL} acks`,
  pacing: false,
  measure: () =>
    withRig(async (rig) => {
      const { org, hub, world } = rig;
      const repo = await warmRepo(rig, ["opened"]);
      const pulls: Pull[] = [];
      await rig.release(() => {
        while (pulls.length < ACKS_BEFORE_KILL) pulls.push(org.open(repo));
      });
      await until(() => openedDeliveries(rig).filter(({ status }) => status === 202).length === pulls.length);
      await world.stopApp("SIGKILL");
      const undone = pulls.length - waiting(rig, pulls);

      hub.faults.set({ rules: NO_SWEEP });
      await world.fleet.start();
      const seconds = await waitFor(() => waiting(rig, pulls) === pulls.length);
      return [
        noted("Without a check at the kill", undone),
        atMost("Lost", pulls.length - waiting(rig, pulls), 0),
        noted("Time from the restart to the last check", seconds, "s"),
      ];
    }),
};

export const outageRow: Row = {
  title: `${OUTAGE.ms / 1000} s of 500s over ${OUTAGE.events} events`,
  pacing: false,
  measure: () =>
    withRig(async (rig) => {
      const { org, hub } = rig;
      const repo = await warmRepo(rig, ["opened", "approved"]);
      const approved = await rig.prepare(() => Array.from({ length: OUTAGE.events / 2 }, () => org.open(repo)));
      const opened: Pull[] = [];

      hub.faults.set({ errorRate: 1 });
      for (const pull of approved) {
        opened.push(org.open(repo));
        await sleep(OUTAGE.ms / OUTAGE.events);
        await org.approve(pull);
        await sleep(OUTAGE.ms / OUTAGE.events);
      }
      hub.faults.set({ errorRate: 0 });

      // A check that only says that the app keeps trying holds the merge too, so the card has to be there as well.
      const right = (): number =>
        waiting(
          rig,
          opened.filter(({ comments }) => comments.length === 1),
        ) + approved.filter((pull) => org.conclusionOf(pull) === "success").length;
      const seconds = await waitFor(() => right() === OUTAGE.events);
      return [allOf("Right afterwards", right(), OUTAGE.events), noted("Time until the last is right", seconds, "s")];
    }),
};
