import type { Moment } from "./moment.ts";

/** Moments by index. The first is `synced`. */
export class Timeline {
  constructor(readonly moments: Moment[]) {}

  /** Both ends count. */
  span(from: number, to: number): Moment[] {
    return this.moments.slice(from, to + 1);
  }

  indexes(from: number, to: number): number[] {
    return this.span(from, to).map((_, offset) => from + offset);
  }

  /** Whatever the app writes at `now`, it read at this moment or later. */
  lastIdle(now: number): number {
    return this.moments.findLastIndex(({ mark }, index) => index <= now && mark);
  }

  /** What stands at `now` was right at this moment or later. */
  lastSync(now: number): number {
    return this.moments.findLastIndex(({ mark }, index) => index <= now && mark === "synced");
  }

  /** What was said at `then` has been dealt with by this moment. */
  nextSync(then: number): number {
    const found = this.moments.findIndex(({ mark }, index) => index >= then && mark === "synced");
    return found === -1 ? Number.POSITIVE_INFINITY : found;
  }

  /** Each thing with the moment at which it first appeared. */
  firsts<T extends { id: number | string }>(of: (moment: Moment) => T[]): (T & { since: number })[] {
    const seen = new Map<T["id"], T & { since: number }>();
    for (const [since, moment] of this.moments.entries()) {
      for (const thing of of(moment)) if (!seen.has(thing.id)) seen.set(thing.id, { ...thing, since });
    }
    return [...seen.values()];
  }
}
