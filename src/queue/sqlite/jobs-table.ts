import type { Priority } from "../../core/jobs.ts";
import type { NewJob, QueuedJob, QueueStats, Sql } from "../../core/queue.ts";
import { FAILING_FROM } from "../limits.ts";

// The table `jobs` has one row for each subject, which stays until a run has succeeded, so a kill loses nothing.

export interface JobRow extends Omit<QueuedJob, "deliveryId"> {
  deliveryId: string | null;
  /** The column `marks`. If it has grown by the end of a run, the subject was enqueued again and needs another. */
  timesEnqueued: number;
}

export interface Retry {
  dueAt: number;
  failures: number;
}

const NEW_JOB = "subject, installation_id as installationId, priority";
const REPLACE_TIMING = "priority = excluded.priority, due_at = excluded.due_at";

/**
 * Adds or updates the subject's row. A `live` job replaces its due time and priority; a `background` job keeps them.
 */
export async function upsertJob(sql: Sql, job: NewJob, dueAt: number): Promise<void> {
  await sql.executeSql(
    `insert into jobs (subject, installation_id, priority, delivery_id, due_at, created_at, marks, failures)
    values (?, ?, ?, ?, ?, ?, 1, 0)
    on conflict (subject) do update set marks = marks + 1, installation_id = excluded.installation_id
    ${job.priority === "live" ? `, ${REPLACE_TIMING}, delivery_id = coalesce(excluded.delivery_id, delivery_id)` : ""}`,
    [job.subject, job.installationId, job.priority, job.deliveryId ?? null, dueAt, Date.now()],
  );
}

/** The job of this priority that has been due for longest. */
export async function findDueJob(
  sql: Sql,
  priority: Priority,
  except: { installations: number[]; subjects: string[] },
): Promise<JobRow | undefined> {
  const { rows } = await sql.executeSql<JobRow>(
    `select ${NEW_JOB}, failures, delivery_id as deliveryId, marks as timesEnqueued from jobs
    where priority = ? and due_at <= ? and installation_id not in (select value from json_each(?))
    and subject not in (select value from json_each(?)) order by due_at limit 1`,
    [priority, Date.now(), JSON.stringify(except.installations), JSON.stringify(except.subjects)],
  );
  return rows[0];
}

export async function nextDueAfter(sql: Sql, time: number): Promise<number> {
  const { rows } = await sql.executeSql<{ dueAt: number | null }>(
    "select min(due_at) as dueAt from jobs where priority in ('live', 'background') and due_at > ?",
    [time],
  );
  return rows[0]?.dueAt ?? Number.POSITIVE_INFINITY;
}

/** Records the end of a run. A live job that was enqueued during the run does not wait for the retry's time. */
export async function finishJob(sql: Sql, { subject, timesEnqueued }: JobRow, retry?: Retry): Promise<void> {
  if (retry) {
    await sql.executeSql(
      "update jobs set failures = ?, due_at = iif(marks > ? and priority = 'live', due_at, ?) where subject = ?",
      [retry.failures, timesEnqueued, retry.dueAt, subject],
    );
    return;
  }
  await sql.executeSql("delete from jobs where subject = ? and marks = ?", [subject, timesEnqueued]);
  await sql.executeSql("update jobs set failures = 0, created_at = ? where subject = ?", [Date.now(), subject]);
}

export async function listJobs(sql: Sql, limit = -1): Promise<NewJob[]> {
  return (await sql.executeSql<NewJob>(`select ${NEW_JOB} from jobs limit ${limit}`)).rows;
}

export async function readStats(sql: Sql): Promise<QueueStats> {
  const { rows } = await sql.executeSql<QueueStats>(
    `select count(*) as pending, count(*) filter (where failures >= ${FAILING_FROM}) as failing,
    coalesce(? - min(created_at), 0) as oldestAgeMs from jobs`,
    [Date.now()],
  );
  return rows[0] as QueueStats;
}
