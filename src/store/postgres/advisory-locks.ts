import pg from "pg";
import type { Claim } from "../../core/claims.ts";

/** The server drops a replica that has vanished, and frees its locks, after half a minute, not the usual two hours. */
export const KEEP_ALIVE = `set tcp_keepalives_idle = 15; set tcp_keepalives_interval = 5; set tcp_keepalives_count = 3;
  set tcp_user_timeout = 30000`;

/** Holds all of this replica's locks on one connection, outside the pool. When the replica dies, PostgreSQL frees them. */
export class AdvisoryLocks {
  readonly #config: pg.ClientConfig;
  readonly #onError: (error: unknown) => void;
  #client: pg.Client | undefined;
  #lastQuery: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(config: pg.ClientConfig, onError: (error: unknown) => void) {
    this.#config = config;
    this.#onError = onError;
  }

  /** Never waits, so one connection serves any number of locks. It does not keep out other callers in this process. */
  tryLock(key: string): Promise<Claim | undefined> {
    return this.#use(async (client) => {
      const { rows } = await client.query("select pg_try_advisory_lock(hashtextextended($1, 0)) as locked", [key]);
      if (!rows[0].locked) return undefined;
      // A lock lasts exactly as long as the connection that took it.
      const isLost = (): boolean => this.#client !== client;
      const isHeld = (): Promise<boolean> =>
        this.#use((now) => now.query("select")).then(
          () => !isLost(),
          () => false,
        );
      return { name: key, isLost, isHeld };
    });
  }

  /** Never throws: if the connection is lost, so are its locks. */
  async unlock(key: string): Promise<void> {
    await this.#use((client) => client.query("select pg_advisory_unlock(hashtextextended($1, 0))", [key])).catch(
      this.#onError,
    );
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#lastQuery;
    await this.#client?.end();
  }

  /** Runs `work` after all earlier work, connecting first if need be. */
  #use<T>(work: (client: pg.Client) => Promise<T>): Promise<T> {
    const result = this.#lastQuery.then(async () => work(this.#client ?? (await this.#open())));
    this.#lastQuery = result.catch(() => {
      // A failed query leaves it unknown which locks are held. Closing the connection frees them all.
      this.#client?.end().catch(this.#onError);
      this.#client = undefined;
    });
    return result;
  }

  async #open(): Promise<pg.Client> {
    if (this.#closed) throw new Error("The database is closed.");
    const client = new pg.Client(this.#config);
    client.on("error", this.#onError);
    try {
      await client.connect();
      await client.query(KEEP_ALIVE);
    } catch (error) {
      await client.end();
      throw error;
    }
    client.once("end", () => {
      if (this.#client === client) this.#client = undefined;
    });
    this.#client = client;
    return client;
  }
}
