/** GitHub's time, in whole seconds like its own timestamps. Until its first reply, this machine's. */
export class Clock {
  #offset: number | undefined;

  now(): number {
    const time = this.#offset === undefined ? Date.now() : performance.now() + this.#offset;
    return Math.floor(time / 1000) * 1000;
  }

  /** `sentAt` is when the call began, by `performance.now()`. */
  observe(dateHeader: string | null, sentAt: number): void {
    const date = Date.parse(dateHeader ?? "");
    if (Number.isNaN(date)) return;
    // The header is cut to seconds and was written at some point during the call, which bounds the offset both ways.
    const least = date - performance.now();
    const most = date + 1000 - sentAt;
    this.#offset = this.#offset === undefined || this.#offset < least || this.#offset > most ? least : this.#offset;
  }
}
