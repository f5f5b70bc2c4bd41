const WINDOW_MS = 250;
const FLOOD = 10;

/**
 * Knows whose webhooks are pouring in. Node takes one new connection in each turn of its loop, so jobs that make the
 * turns long keep webhooks waiting.
 */
export class Floods {
  /** The last window's deliveries, oldest first. */
  readonly #recent: { installationId: number; at: number }[] = [];

  /** Notes a delivery that makes work. */
  arrived(installationId: number, now: number): void {
    this.#forget(now);
    this.#recent.push({ installationId, at: now });
  }

  isFlooded(installationId: number, now: number): boolean {
    this.#forget(now);
    return this.#recent.filter((one) => one.installationId === installationId).length >= FLOOD;
  }

  #forget(now: number): void {
    while (this.#recent[0] && now - this.#recent[0].at >= WINDOW_MS) this.#recent.shift();
  }
}
