const EAGER_RUNS = 3;
const QUIET_MS = 500;
const LONGEST_WAIT_MS = 5000;

interface Burst {
  runs: number;
  ranAt: number;
  markedAt: number;
}

/** Saves calls on a subject that is marked again and again: after a few runs, the next waits for a pause. */
export class Damper {
  /** In the order of their latest marks. */
  readonly #bursts = new Map<string, Burst>();

  /** Notes a live mark, and says when its job is due. */
  marked(subject: string, now: number): number {
    for (const [key, { markedAt }] of this.#bursts) {
      if (now - markedAt < QUIET_MS) break;
      this.#bursts.delete(key);
    }
    const { runs, ranAt } = this.#bursts.get(subject) ?? { runs: 0, ranAt: now };
    this.#bursts.delete(subject);
    this.#bursts.set(subject, { runs, ranAt, markedAt: now });
    return runs < EAGER_RUNS ? now : Math.min(now + QUIET_MS, ranAt + LONGEST_WAIT_MS);
  }

  ran(subject: string, now: number): void {
    const burst = this.#bursts.get(subject);
    if (burst) Object.assign(burst, { runs: burst.runs + 1, ranAt: now });
  }
}
