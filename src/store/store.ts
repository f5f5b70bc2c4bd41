import type { Kysely } from "kysely";
import type { NewJob, Queue, QueuedJob } from "../core/queue.ts";
import type { Tables } from "./tables.ts";

export type Db = Kysely<Tables>;

/** The database and the queue, as seen inside or outside a transaction. */
export interface Session {
  db: Db;
  /** Inside a transaction, the jobs exist only if it commits. */
  addJobs(jobs: NewJob[]): Promise<void>;
}

export interface Store extends Session, Pick<Queue, "isIdle" | "stats"> {
  /** `work` must use only the session it is given, and must not call GitHub. */
  transaction<T>(work: (session: Session) => Promise<T>): Promise<T>;
  /** Stores a delivery together with what `work` writes, durably. Gives false, and skips `work`, for a repeat. */
  accept(delivery: { id: string; event: string }, work: (session: Session) => Promise<void>): Promise<boolean>;
  /** Runs `work` while no other holder of `key`, on any replica, does. Locks of different keys may nest. */
  withLock<T>(key: string, work: () => Promise<T>): Promise<T>;
  /** Starts running jobs. Jobs for one subject never overlap. One that throws is retried with back-off, for ever. */
  startWork(run: (job: QueuedJob) => Promise<void>): Promise<void>;
  /** Lets running jobs end, then closes the database. */
  close(): Promise<void>;
}
