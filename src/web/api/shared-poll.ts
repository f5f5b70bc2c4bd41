import { setTimeout as sleep } from "node:timers/promises";

const POLL_MS = 10;
/** In polls. On PostgreSQL a transaction can commit late without changing the `hint`, so now and then every id is read. */
const READ_ALL_EVERY = 50;

export interface Source {
  /** An id's version is any text that changes when its waiters should wake. */
  versions(ids: string[]): Promise<Map<string, string>>;
  /** Cheap to read, and changes when an id gets its first version. Until then, ids without one are not read. */
  hint?(): Promise<unknown>;
}

interface Waiter {
  id: string;
  version: string | undefined;
  /** The hint from before its version was last read. */
  hint: unknown;
  wake(): void;
  fail(error: unknown): void;
}

/** One database poll serves all waiters, so a wait sees what any replica stores. With no waiters, nothing runs. */
export class SharedPoll {
  readonly #source: Source;
  readonly #stopping: AbortSignal;
  readonly #waiters = new Set<Waiter>();
  #polling = false;

  constructor(source: Source, stopping: AbortSignal) {
    this.#source = source;
    this.#stopping = stopping;
    stopping.addEventListener("abort", () => {
      for (const waiter of this.#waiters) waiter.wake();
    });
  }

  get size(): number {
    return this.#waiters.size;
  }

  /**
   * Calls `look` now and after each change of `id`, until it has a final value. Returns the last value sooner if
   * `seconds` have passed, the caller has hung up or the server is stopping.
   */
  async until<T>(
    { id, seconds, hungUp }: { id: string; seconds: number; hungUp: AbortSignal },
    look: () => Promise<{ value: T; isFinal: boolean }>,
  ): Promise<T> {
    const deadline = Date.now() + seconds * 1000;
    for (;;) {
      // These are read first, so that a change during the look is not missed.
      const hint = await this.#source.hint?.();
      const version = (await this.#source.versions([id])).get(id);
      const { value, isFinal } = await look();
      if (isFinal || Date.now() >= deadline || hungUp.aborted || this.#stopping.aborted) return value;
      await this.#change({ id, version, hint, wake() {}, fail() {} }, deadline, hungUp);
    }
  }

  #change(waiter: Waiter, deadline: number, hungUp: AbortSignal): Promise<void> {
    const woken = new Promise<void>((wake, fail) => Object.assign(waiter, { wake, fail }));
    const timer = setTimeout(waiter.wake, deadline - Date.now());
    hungUp.addEventListener("abort", waiter.wake);
    this.#waiters.add(waiter);
    if (!this.#polling) void this.#poll();
    return woken.finally(() => {
      clearTimeout(timer);
      hungUp.removeEventListener("abort", waiter.wake);
      this.#waiters.delete(waiter);
    });
  }

  async #poll(): Promise<void> {
    this.#polling = true;
    for (let round = 1; this.#waiters.size > 0; round++) {
      await this.#wakeChanged(round % READ_ALL_EVERY === 0).catch((error: unknown) => {
        for (const waiter of this.#waiters) waiter.fail(error);
      });
      await sleep(POLL_MS);
    }
    this.#polling = false;
  }

  async #wakeChanged(readAll: boolean): Promise<void> {
    const hint = await this.#source.hint?.();
    const due = [...this.#waiters].filter((one) => readAll || one.version !== undefined || one.hint !== hint);
    if (due.length === 0) return;
    const versions = await this.#source.versions(padded([...new Set(due.map(({ id }) => id))]));
    for (const waiter of due) {
      waiter.hint = hint;
      if (versions.get(waiter.id) !== waiter.version) waiter.wake();
    }
  }
}

/** Fills the list up to a power of two, because SQLite prepares and keeps a statement for each length of list. */
function padded(ids: string[]): string[] {
  return Array.from({ length: 2 ** Math.ceil(Math.log2(ids.length)) }, (_, index) => ids[index] ?? "");
}
