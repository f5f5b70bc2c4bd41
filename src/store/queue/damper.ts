const EAGER_RUNS = 3;
const PAUSE_MS = { least: 500, step: 250, most: 2000 };
const LONGEST_WAIT_MS = 5000;

interface Burst {
  runs: number;
  ranAt: number;
  markedAt: number;
  /** How long a pause ends the burst. It grows with each run that waiting has saved, so a hiccup is no end. */
  pauseMs: number;
  held: boolean;
}

/** Saves calls on a subject that is marked again and again: after a few runs, the next waits for a pause. */
export class Damper {
  /** In the order of their latest marks. */
  readonly #bursts = new Map<string, Burst>();

  /** Notes a live mark, and says when its job is due. */
  marked(subject: string, now: number): number {
    for (const [key, { markedAt }] of this.#bursts) {
      if (now - markedAt < PAUSE_MS.most) break;
      this.#bursts.delete(key);
    }
    const known = this.#bursts.get(subject);
    const goesOn = known && now - known.markedAt < known.pauseMs;
    const { runs, ranAt, ...before } = goesOn ? known : { runs: 0, ranAt: now, pauseMs: PAUSE_MS.least, held: false };
    const pauseMs = Math.min(before.pauseMs + (before.held ? PAUSE_MS.step : 0), PAUSE_MS.most);
    const held = runs >= EAGER_RUNS;
    this.#bursts.delete(subject);
    this.#bursts.set(subject, { runs, ranAt, markedAt: now, pauseMs, held });
    return held ? Math.min(now + pauseMs, ranAt + LONGEST_WAIT_MS) : now;
  }

  ran(subject: string, now: number): void {
    const burst = this.#bursts.get(subject);
    if (burst) Object.assign(burst, { runs: burst.runs + 1, ranAt: now, held: false });
  }
}
