import assert from "node:assert/strict";
import type { Pull, Repo } from "../sandbox/model/types.ts";
import { percentile } from "./figure.ts";
import type { Outcome, Rig } from "./rig.ts";

export type Step = "opened" | "pushed" | "chat" | "approved";

/** Takes one new pull request in each repo through the steps, one event at a time. A wrong check ends the run. */
export async function tell(rig: Rig, repos: Repo[], steps: Step[]): Promise<Record<Step, Outcome[]>> {
  const { org } = rig;
  const pulls: Pull[] = [];
  const acts: Record<Step, (index: number) => unknown> = {
    opened: (index) => pulls.push(org.open(repos[index] as Repo)),
    pushed: (index) => org.push(pulls[index] as Pull),
    chat: (index) => org.comment(pulls[index] as Pull, "Looks good so far. Could the name be shorter?"),
    approved: (index) => org.approve(pulls[index] as Pull),
  };
  const outcomes: Record<Step, Outcome[]> = { opened: [], pushed: [], chat: [], approved: [] };
  for (const step of steps) {
    for (const [index, repo] of repos.entries()) {
      if (step === "opened") await rig.prepare(() => org.branch(repo));
      outcomes[step].push(await rig.event(() => acts[step](index)));
      assert.equal(org.conclusionOf(pulls[index] as Pull), step === "approved" ? "success" : "action_required");
    }
  }
  return outcomes;
}

export function mostCalls(outcomes: Outcome[]): number {
  return Math.max(...outcomes.map(({ calls }) => calls.length));
}

export function timeToCheck(outcomes: Outcome[], share = 50): number {
  return percentile(
    outcomes.map(({ checkMs }) => checkMs ?? Number.POSITIVE_INFINITY),
    share,
  );
}
