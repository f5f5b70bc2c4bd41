/** A limit on points spent within any stretch of `spanMs`. */
export class RateWindow {
  readonly #limit: number;
  readonly #spanMs: number;
  /** When each point was spent, oldest first. */
  readonly #spent: number[] = [];

  constructor(limit: number, spanMs: number) {
    this.#limit = limit;
    this.#spanMs = spanMs;
  }

  /** How long until `points` fit into `share` of the limit. */
  waitMs(points: number, share: number, now: number): number {
    const mustExpire = this.#spent.at(points - Math.floor(this.#limit * share) - 1);
    return mustExpire === undefined ? 0 : Math.max(0, mustExpire + this.#spanMs - now);
  }

  spend(points: number, now: number): void {
    for (let point = 0; point < points; point++) this.#spent.push(now);
    this.#spent.splice(0, this.#spent.length - this.#limit);
  }
}
