import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import type { Pull, Repo } from "../../sandbox/model/types.ts";
import { atMost, type Figure, noted, type Row, under } from "../figure.ts";
import { benchPages } from "../pages.ts";
import { type Rig, withRig } from "../rig.ts";
import { type Step, tell, timeToCheck } from "../story.ts";
import { warmRepo } from "./events.ts";

const STEPS: Step[] = ["opened", "pushed", "approved"];
const IDLE_MS = 5000;
const FULL = { repos: 3000, pulls: 10_000 };
const SAMPLED_REPOS = 15;
const SWEPT = { repos: 300, pulls: 1000, approved: 45 };
const LEAST_HOURLY_BUDGET = 5000;

export const idleRow: Row = {
  title: "Idle memory",
  pacing: false,
  measure: () =>
    withRig(async (rig) => {
      const started = await rig.usage();
      await warmRepo(rig, STEPS);
      await sleep(IDLE_MS);
      return [
        noted("Resident, after the start", started.mib, "MiB"),
        under(`Resident, ${IDLE_MS / 1000} s after 30 events`, (await rig.usage()).mib, 150, "MiB"),
      ];
    }),
};

/** Installs the app on repos that already have pull requests, and lets it protect and judge them all. */
async function rollOut(rig: Rig, repos: Repo[], count: number): Promise<Pull[]> {
  const { org } = rig;
  const pulls = Array.from({ length: count }, (_, index) => org.open(repos[index % repos.length] as Repo));
  await rig.prepare(() => org.install(repos));
  assert.ok(pulls.every((pull) => org.conclusionOf(pull) === "action_required"));
  return pulls;
}

/** Time to check is mostly the wait for GitHub, which would hide any growth. The app's CPU time shows it. */
async function costOfEvents(rig: Rig, repos: Repo[]): Promise<{ checkMs: number; cpuMs: number }> {
  const spread = repos.filter((_, index) => index % (repos.length / SAMPLED_REPOS) === 0);
  await rig.prepare(() => tell(rig, spread, STEPS));
  const before = await rig.usage();
  const outcomes = Object.values(await tell(rig, spread, STEPS)).flat();
  return { checkMs: timeToCheck(outcomes), cpuMs: ((await rig.usage()).cpuMs - before.cpuMs) / outcomes.length };
}

export const scaleRow: Row = {
  title: "10,000 open PRs over 3,000 repos",
  pacing: false,
  measure: () =>
    withRig(async (rig) => {
      const first = rig.org.repos(FULL.repos / 10);
      await rollOut(rig, first, FULL.pulls / 10);
      const small = await costOfEvents(rig, first);
      const rest = rig.org.repos(FULL.repos - first.length);
      await rollOut(rig, rest, FULL.pulls - FULL.pulls / 10);
      const full = await costOfEvents(rig, [...first, ...rest]);
      const compared = (name: string, key: keyof typeof full): Figure[] => [
        noted(`${name}, at a tenth of the size`, small[key], "ms"),
        noted(`${name}, at full size`, full[key], "ms"),
        atMost(`${name}, ratio`, full[key] / small[key], 1.5),
      ];
      return [
        ...compared("Time to check", "checkMs"),
        ...compared("App's CPU time for each event", "cpuMs"),
        under("Peak memory, the roll-out included", (await rig.usage()).peakMib, 400, "MiB"),
      ];
    }),
};

export const sweepRow: Row = {
  title: "Quiet sweep of 300 repos",
  pacing: false,
  measure: () =>
    withRig(async (rig) => {
      const { org, world } = rig;
      const repos = org.repos(SWEPT.repos, (index) => ({ environments: index % 5 ? [] : ["dev", "qa", "prod"] }));
      const pulls = await rollOut(rig, repos, SWEPT.pulls);
      await rig.prepare(() => Promise.all(pulls.slice(0, SWEPT.approved).map((pull) => org.approve(pull))));
      // The first sweep reads again what has just changed, so it is not a quiet one.
      world.advance(2);
      await rig.prepare(() => world.restart());

      await world.stopApp();
      await world.fleet.start();
      await rig.settle();
      const graphql = rig.calls.filter(({ path }) => path === "/graphql").length;
      return [
        noted("REST calls", rig.calls.length - graphql),
        noted("GraphQL calls", graphql),
        under("Both, of 5,000 an hour", (100 * rig.calls.length) / LEAST_HOURLY_BUDGET, 10, "%"),
      ];
    }),
};

export const pagesRow: Row = {
  title: "Web pages, with 3,000 repos and a million ledger entries",
  pacing: false,
  measure: async () => (await benchPages()).map(({ page, ms, calls }) => noted(`${page} (calls: ${calls})`, ms, "ms")),
};
