import { RetryLater } from "../core/jobs.ts";
import type { Api } from "./api.ts";
import { isRefusal } from "./errors.ts";

/** GitHub's reads trail its webhooks and our writes. What is still missing after this long is taken for deleted. */
export const READ_LAG_MS = 20_000;

/** How long to look for a write that GitHub did not answer. Most such writes never happened, so this is short. */
export const UNANSWERED_WRITE_MS = 3000;

/** How far GitHub's servers may disagree about the time. */
export const CLOCK_SLACK_MS = 60_000;
const SHORTEST_PAUSE_MS = 500;

type HasClock = Pick<Api, "now">;

/** Whether reads may still miss what happened at `at`, on GitHub's clock. */
export function mayLag(clock: HasClock, at: number, withinMs = READ_LAG_MS): boolean {
  return clock.now() - at < withinMs;
}

/** Whether a write that failed with `error` is known to have had no effect. */
export function surelyFailed(error: unknown): boolean {
  return error instanceof RetryLater || isRefusal(error);
}

/** Call this when `what` is missing. Has the job retried while that may be lag, and returns once it cannot be. */
export function retryWhileLagging(clock: HasClock, what: string, since: number, withinMs = READ_LAG_MS): void {
  if (!mayLag(clock, since, withinMs)) return;
  const pauseMs = Math.max(SHORTEST_PAUSE_MS, (clock.now() - since) / 4);
  throw new RetryLater(pauseMs, `Waiting for GitHub to show ${what}.`);
}
