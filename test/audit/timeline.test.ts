import { expect, test } from "vitest";
import { Timeline } from "../../src/audit/timeline.ts";
import { NO_SHA } from "../../src/core/refs.ts";

const move = (branch: string, from: string, to: string, at: number) => ({ ref: `refs/heads/${branch}`, from, to, at });

// main goes from a to b, is put back, and goes to b again. Newest first.
const MAIN = [move("main", "a", "b", 50), move("main", "b", "a", 30), move("main", "a", "b", 10)];

test.each([
  [20, "b", [20, 10]],
  [40, "a", [40, 30, 10]],
  [50, "b", [50, 50, 30, 10]],
])("a branch made at the time %d has only the moves that its source had by then", async (at, tip, expected) => {
  const timeline = new Timeline({
    graph: { expect() {}, commit: async (sha: string) => ({ sha, parents: [] }), mergesAs: async () => [] },
    defaultBranch: "main",
    pushesTo: async (branch) => (branch === "main" ? MAIN : [move(branch, NO_SHA, tip, at)]),
  });
  const times = [];
  for await (const step of timeline.from("stable", tip)) if (step.kind === "move") times.push(step.move.at);
  expect(times).toEqual(expected);
});
