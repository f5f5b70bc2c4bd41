import type { Backlog } from "./queue/backlog.ts";
import type { Db } from "./store.ts";

/** What differs between SQLite and PostgreSQL. */
export interface Engine {
  db: Db;
  backlog: Backlog;
  /** Durable once it resolves. */
  transaction<T>(work: (db: Db) => Promise<T>): Promise<T>;
  /** Keeps other replicas out. Within this process, holders of one key already take turns. */
  withLock<T>(key: string, work: () => Promise<T>): Promise<T>;
  close(): Promise<void>;
}
