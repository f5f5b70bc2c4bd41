import { expect, test } from "vitest";
import { RetryLater } from "../../../src/core/jobs.ts";
import { isStaleHead } from "../../../src/gates/merge/stale-head.ts";
import { READ_LAG_MS, retryWhileLagging } from "../../../src/github/read-lag.ts";

test("a job is retried until the time for lag is over, and no longer", () => {
  const missingFor = (ms: number) => () => retryWhileLagging({ now: () => ms }, "it", 0);
  expect(missingFor(0)).toThrow(RetryLater);
  expect(missingFor(READ_LAG_MS - 1)).toThrow(RetryLater);
  expect(missingFor(READ_LAG_MS)).not.toThrow();
});

// Each letter is a commit, and "AB" is a push from A to B.
test.each([
  ["the pushed head", "B", "AB", "A", false],
  ["the head before the push", "A", "AB", "A", true],
  ["the same, of a pull request not read before", "A", "AB", "", true],
  ["the head between two pushes", "B", "AB BC", "A", true],
  ["the head of a push whose webhook is still to come", "C", "AB", "A", false],
  ["the last head, with webhooks out of order", "C", "BC AB", "A", false],
  ["the last head, with an old webhook that comes late", "C", "AB", "ABC", false],
  ["an old head, with a webhook lost", "A", "BC", "A", true],
  ["the head before a push back to an old one", "B", "BA", "AB", true],
  ["the head after a push away and back", "A", "AB BA", "A", false],
])("%s", (_, read, pushes, known, stale) => {
  const told = pushes.split(" ").map(([earlier, head]) => ({ earlier, head }));
  expect(isStaleHead(read, told, [...known])).toBe(stale);
});
