import { setTimeout as sleep } from "node:timers/promises";
import { type Priority, RetryLater } from "../core/jobs.ts";
import { FairShare } from "./fair-share.ts";
import { RateWindow } from "./rate-window.ts";

export type Resource = "core" | "graphql";
type ReplyHeaders = Record<string, string | number | undefined>;

export interface Call {
  resource: Resource;
  /** `content` is a new comment, issue or pull request. */
  kind: "read" | "check" | "write" | "content";
  priority: Priority;
  /** The name of the repo that it is for. */
  repo?: string;
}

/** An hourly budget, as GitHub last reported it. `resetAt` is by this machine's clock. */
export interface Budget {
  limit: number;
  remaining: number;
  resetAt: number;
}

// A second more than GitHub's own spans, since it counts a call when it arrives.
const MINUTE = 61_000;
const HOUR = 3_601_000;
const MOST_AT_ONCE = 80;
const WRITE_POINTS = 5;
/** About the pace at which new comments may be written. */
const COMMENT_INTERVAL_MS = 900;
const LIVE_WRITE_SHARE = 0.85;
const CONTENT_LIMITS = [
  [80, MINUTE],
  [500, HOUR],
] as const;
/** Names the wait list of jobs that the whole installation's limit holds up. No repo has this name. */
const ALL_REPOS = "*";

/** How much of each limit a call may use. Cards and background work leave the rest for checks. */
function shareOf({ kind, priority }: Call): { secondary: number; primary: number } {
  if (priority === "background") return { secondary: 0.5, primary: 0.7 };
  return kind === "read" || kind === "check"
    ? { secondary: 1, primary: 1 }
    : { secondary: LIVE_WRITE_SHARE, primary: 0.98 };
}

/** Keeps one installation within GitHub's limits. */
export class Pacer {
  readonly budgets = new Map<Resource, Budget>();
  readonly #isOn: boolean;
  readonly #longestSleepMs: number;
  readonly #points = { core: new RateWindow(900, MINUTE), graphql: new RateWindow(2000, MINUTE) };
  readonly #content = CONTENT_LIMITS.map(([limit, spanMs]) => new RateWindow(limit, spanMs));
  readonly #repoShares = CONTENT_LIMITS.map(([limit, spanMs]) => new FairShare(limit * LIVE_WRITE_SHARE, spanMs));
  /** Spreads background reads evenly. Otherwise a job with over a minute's worth would restart for ever. */
  readonly #backgroundReads = new RateWindow(28, 2000);
  readonly #refusedUntil = { core: 0, graphql: 0, content: 0 };
  /** For each wait list. A repo that is over its share has its own list, so that its backlog delays no other repo. */
  readonly #lastRetryAt = new Map<string, number>();
  #inFlight = 0;

  /** If `isOn` is false, only GitHub's refusals cause a wait. A wait over `longestSleepMs` throws `RetryLater`. */
  constructor(isOn: boolean, longestSleepMs = 2000) {
    this.#isOn = isOn;
    this.#longestSleepMs = longestSleepMs;
  }

  async run<T>(call: Call, send: () => Promise<T>): Promise<T> {
    for (let wait = this.#admit(call); wait > 0; wait = this.#admit(call)) await sleep(wait);
    this.#inFlight++;
    try {
      return await send();
    } finally {
      this.#inFlight--;
    }
  }

  observe(resource: Resource, headers: ReplyHeaders): void {
    const [limit, remaining, reset] = ["limit", "remaining", "reset"].map((name) => headers[`x-ratelimit-${name}`]);
    if (!limit || remaining === undefined || !reset || (headers["x-ratelimit-resource"] ?? resource) !== resource) {
      return;
    }
    const resetAt = Date.now() + Number(reset) * 1000 - (Date.parse(String(headers.date)) || Date.now());
    this.budgets.set(resource, { limit: Number(limit), remaining: Number(remaining), resetAt });
  }

  /** Pauses calls as GitHub's docs ask: for `retry-after`, else until a spent budget resets, else for a minute. */
  refused(limit: Resource | "content", headers: ReplyHeaders): RetryLater {
    const now = Date.now();
    const told = Number(headers["retry-after"]) * 1000;
    const spent = limit !== "content" && String(headers["x-ratelimit-remaining"]) === "0" && this.budgets.get(limit);
    const waitMs = Math.max(1000, Number.isNaN(told) ? (spent ? spent.resetAt - now : MINUTE) : told);
    for (const held of spent || limit === "content" ? [limit] : (["core", "graphql"] as const)) {
      this.#refusedUntil[held] = Math.max(this.#refusedUntil[held], now + waitMs);
    }
    return later(waitMs);
  }

  /** Counts the call and returns 0, or returns how long to sleep before asking again. */
  #admit(call: Call): number {
    const now = Date.now();
    const isContent = call.kind === "content";
    const refusedUntil = Math.max(this.#refusedUntil[call.resource], isContent ? this.#refusedUntil.content : 0);
    const heldMs = Math.max(refusedUntil - now, this.#budgetWaitMs(call, now));
    if (heldMs > this.#longestSleepMs) throw isContent ? this.#staggeredRetry(heldMs, now) : later(heldMs);
    if (heldMs > 0 || !this.#isOn) return heldMs;
    if (this.#inFlight >= MOST_AT_ONCE) return 20;

    const repo = isContent ? call.repo : undefined;
    if (repo) {
      const overShareMs = Math.max(...this.#repoShares.map((share) => share.waitMs(repo, now)));
      if (overShareMs > this.#longestSleepMs) throw this.#staggeredRetry(overShareMs, now, repo);
      if (overShareMs > 0) return overShareMs;
    }

    const costs: [RateWindow, number][] = [[this.#points[call.resource], call.kind === "read" ? 1 : WRITE_POINTS]];
    if (isContent) for (const limit of this.#content) costs.push([limit, 1]);
    if (call.priority === "background" && call.resource === "core" && call.kind === "read")
      costs.push([this.#backgroundReads, 1]);
    // A job reads by GraphQL and writes by REST. If it read while it could not write, a backlog would spend the
    // hour's budget on reading the same things each minute.
    const needs = call.resource === "graphql" ? [...costs, [this.#points.core, WRITE_POINTS] as const] : costs;
    const { secondary } = shareOf(call);
    const waitMs = Math.max(...needs.map(([limit, points]) => limit.waitMs(points, secondary, now)));
    if (waitMs > this.#longestSleepMs) throw isContent ? this.#staggeredRetry(waitMs, now) : later(waitMs);
    if (waitMs > 0) return waitMs;
    for (const [limit, points] of costs) limit.spend(points, now);
    if (repo) for (const share of this.#repoShares) share.spend(repo, now);
    return 0;
  }

  /** Gives each job whose comment must wait its own retry time. Retried together, all would read and one would post. */
  #staggeredRetry(waitMs: number, now: number, waitList = ALL_REPOS): RetryLater {
    const next = Math.max(now + waitMs, (this.#lastRetryAt.get(waitList) ?? 0) + COMMENT_INTERVAL_MS);
    const retryAt = Math.min(next, now + waitMs + HOUR);
    this.#lastRetryAt.set(waitList, retryAt);
    return later(retryAt - now);
  }

  #budgetWaitMs(call: Call, now: number): number {
    const budget = this.budgets.get(call.resource);
    if (!this.#isOn || !budget) return 0;
    const used = budget.limit - budget.remaining + this.#inFlight;
    if (used < budget.limit * shareOf(call).primary) return 0;
    return Math.max(0, budget.resetAt - now);
  }
}

function later(waitMs: number): RetryLater {
  return new RetryLater(waitMs, `Waiting ${Math.ceil(waitMs / 1000)} s for GitHub's rate limit.`);
}
