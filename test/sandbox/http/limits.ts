import { ApiError } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import type { Caller } from "../model/types.ts";

const [MINUTE, HOUR] = [60_000, 3_600_000];

export const GITHUB_LIMITS = {
  perHour: 5000,
  concurrent: 100,
  restPointsPerMinute: 900,
  graphqlPointsPerMinute: 2000,
  contentPerMinute: 80,
  contentPerHour: 500,
};

export type LimitSettings = Partial<typeof GITHUB_LIMITS>;

export interface Spend {
  resource: "core" | "graphql";
  write: boolean;
  /** It makes a comment, an issue, a pull request or a review. */
  content: boolean;
}

interface Window {
  used: number;
  endsAt: number;
}

/** Rate limits, by installation or person. They bind only the app under test, and only once they are enforced. */
export class Limits {
  enforced?: typeof GITHUB_LIMITS;
  /** How many calls were turned away. */
  refused = 0;
  private readonly windows = new Map<string, Window>();
  private readonly running = new Map<string, number>();

  constructor(private readonly hub: Hub) {}

  enforce(settings: LimitSettings | false): void {
    this.enforced = settings ? { ...GITHUB_LIMITS, ...settings } : undefined;
    this.windows.clear();
  }

  async during<T>(caller: Caller, call: () => Promise<T>): Promise<T> {
    const key = keyOf(caller);
    const add = (step: number): unknown => this.running.set(key, (this.running.get(key) ?? 0) + step);
    add(1);
    return call().finally(() => add(-1));
  }

  /** Throws if the call is over a limit. */
  admit(caller: Caller, { resource, write, content }: Spend): void {
    const limits = this.enforced;
    if (!limits || caller.app !== this.hub.app) return;
    if (this.window(caller, resource, HOUR).used >= limits.perHour) {
      this.refused++;
      throw new ApiError(403, `API rate limit exceeded for installation ID ${caller.installation?.id}.`);
    }
    if ((this.running.get(keyOf(caller)) ?? 0) > limits.concurrent) this.refuseUntil(this.hub.now() + MINUTE);
    const points = resource === "core" ? limits.restPointsPerMinute : limits.graphqlPointsPerMinute;
    const charges: [Window, cost: number, most: number][] = [
      [this.window(caller, `${resource} points`, MINUTE), write ? 5 : 1, points],
      [this.window(caller, "content", MINUTE), Number(content), limits.contentPerMinute],
      [this.window(caller, "content", HOUR), Number(content), limits.contentPerHour],
    ];
    for (const [window, cost, most] of charges) if (window.used + cost > most) this.refuseUntil(window.endsAt);
    for (const [window, cost] of charges) window.used += cost;
  }

  /** Counts a call against the hourly limit, and gives the headers that report it. */
  charge(caller: Caller, resource: Spend["resource"], cost: number): Record<string, string> {
    const window = this.window(caller, resource, HOUR);
    const limit = (this.enforced ?? GITHUB_LIMITS).perHour;
    // Unless it is enforced, the budget never looks low enough for a client to slow down.
    if (!this.enforced && window.used >= limit / 2) window.used = 0;
    window.used = Math.min(window.used + cost, limit);
    const usage = Object.entries({ ...this.usage(caller, resource), resource });
    return Object.fromEntries(usage.map(([name, value]) => [`x-ratelimit-${name}`, String(value)]));
  }

  usage(caller: Caller, resource: Spend["resource"]) {
    const { used, endsAt } = this.window(caller, resource, HOUR);
    const limit = (this.enforced ?? GITHUB_LIMITS).perHour;
    return { limit, remaining: limit - used, used, reset: Math.ceil(endsAt / 1000) };
  }

  private refuseUntil(time: number): never {
    this.refused++;
    const message = "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";
    throw new ApiError(403, message, undefined, { "retry-after": String(Math.ceil((time - this.hub.now()) / 1000)) });
  }

  private window(caller: Caller, name: string, length: number): Window {
    const key = `${keyOf(caller)} ${name} ${length}`;
    const known = this.windows.get(key);
    if (known && known.endsAt > this.hub.now()) return known;
    const fresh = { used: 0, endsAt: this.hub.now() + length };
    this.windows.set(key, fresh);
    return fresh;
  }
}

function keyOf({ installation, account }: Caller): string {
  return String(installation?.id ?? account.id);
}
