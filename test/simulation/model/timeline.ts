import type { Comment, Moment } from "./moment.ts";

/** Moments by index. The first is `synced`. */
export class Timeline {
  /** The moment at which the database was restored, or infinity. */
  readonly restoredAt: number;
  /** Each comment as it was first written. */
  readonly comments: (Comment & { since: number })[];
  private readonly idles: number[];
  private readonly syncs: number[];

  constructor(readonly moments: Moment[]) {
    const where = (test: (moment: Moment) => unknown) => [...moments.keys()].filter((at) => test(moments[at]));
    this.comments = this.firsts(({ comments }) => comments);
    this.idles = where(({ mark }) => mark);
    this.syncs = where(({ mark }) => mark === "synced");
    this.restoredAt = where(({ database }) => database === "restored")[0] ?? Number.POSITIVE_INFINITY;
  }

  /** Both ends count. */
  span(from: number, to: number): Moment[] {
    return this.moments.slice(from, to + 1);
  }

  indexOf(moment: Moment): number {
    return this.moments.indexOf(moment);
  }

  indexes(from: number, to: number): number[] {
    return this.span(from, to).map((_, offset) => from + offset);
  }

  /** Whatever the app writes at `now`, it read at this moment or later. */
  lastIdle(now: number): number {
    return this.idles.findLast((at) => at <= now) ?? 0;
  }

  /** What stands at `now` was right at this moment or later. */
  lastSync(now: number): number {
    return this.syncs.findLast((at) => at <= now) ?? 0;
  }

  /** What was said at `then` has been dealt with by this moment. */
  nextSync(then: number): number {
    return this.syncs.find((at) => at >= then) ?? Number.POSITIVE_INFINITY;
  }

  /** Whether the app's reads at `now` may still miss a comment, a review or a push from `then`. */
  mayLag(then: number, now: number): boolean {
    const { at, lagMs = 0 } = this.moments[then];
    return this.nextSync(then) > now && this.moments[now].at - at < lagMs;
  }

  /** Each thing with the moment at which it first appeared. */
  firsts<T extends { id: number | string }>(of: (moment: Moment) => T[]): (T & { since: number })[] {
    const seen = new Map<T["id"], T & { since: number }>();
    for (const [since, moment] of this.moments.entries()) {
      for (const thing of of(moment)) if (!seen.has(thing.id)) seen.set(thing.id, { ...thing, since });
    }
    return [...seen.values()];
  }

  /** The history as a restored app has it: as if it had been down, and lost every webhook, since the backup. */
  afterRestore(): Timeline {
    const backup = this.moments.findIndex(({ database }) => database === "backed up");
    const isForgotten = (at: number) => at > this.lastSync(backup) && at < this.restoredAt;
    return new Timeline(
      this.moments.map((moment, at) =>
        isForgotten(at) ? { ...moment, mark: moment.mark && "idle", lossy: true, forgotten: true } : moment,
      ),
    );
  }
}
