import type { Priority } from "./jobs.ts";

/** Asks for a subject to be brought up to date. Jobs that wait for one subject merge into one, of the higher priority. */
export interface NewJob {
  subject: string;
  installationId: number;
  priority: Priority;
  /** One of the webhooks that caused the job, for the log. */
  deliveryId?: string;
}

export interface QueuedJob extends NewJob {
  /** How many runs in a row have failed before this one. */
  failures: number;
}

export type RunJob = (job: QueuedJob) => Promise<void>;

export interface QueueStats {
  /** Subjects whose job is running, due or awaiting a retry. */
  pending: number;
  /** Jobs whose last three or more runs failed. */
  failing: number;
  oldestAgeMs: number;
}

/** The store's database, or one of its transactions, as the queue sees it. */
export interface Sql {
  executeSql<Row>(text: string, values?: unknown[]): Promise<{ rows: Row[] }>;
}

export interface SqlDatabase extends Sql {
  transaction<T>(work: (transaction: Sql) => Promise<T>): Promise<T>;
}

/** What the store needs from the job queue. The jobs live in the store's database, so one commit covers both. */
export interface Queue {
  /** The jobs exist only if `transaction` commits. Call `wake` once it has. */
  enqueue(transaction: Sql, jobs: NewJob[]): Promise<void>;
  /** Looks for jobs now, rather than at the next poll. */
  wake(): void;
  /** Starts running jobs. Jobs for one subject never overlap. One that throws is retried with back-off, for ever. */
  start(run: RunJob): Promise<void>;
  /** True if no job is running, due or awaiting a retry, on any replica. */
  isIdle(): Promise<boolean>;
  stats(): Promise<QueueStats>;
  /** Every pending job, for copying to another database. */
  list(transaction: Sql): Promise<NewJob[]>;
  /** Waits for running jobs to end. */
  close(): Promise<void>;
}
