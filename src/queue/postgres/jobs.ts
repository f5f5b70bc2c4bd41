import type { JobWithMetadata, PgBoss } from "pg-boss";
import { z } from "zod";
import type { NewJob, QueuedJob, Sql } from "../../core/queue.ts";
import { LONGEST_BACK_OFF_SECONDS } from "../limits.ts";

export const QUEUE = "jobs";
export const PRIORITY = { live: 1, background: 0 };
/** The first retries are a second apart. Doubling from the start would make a short outage delay jobs for minutes. */
export const QUICK_RETRIES = 12;
const BACK_OFF = { retryBackoff: true, retryDelayMax: LONGEST_BACK_OFF_SECONDS };
/** The most that pg-boss lists in one call. */
const PAGE_SIZE = 100_000;

const JobData = z.object({
  subject: z.string(),
  deliveryId: z.string().optional(),
  /** Failures of the pg-boss jobs that this one replaced. pg-boss counts this job's own in `retryCount`. */
  failures: z.number(),
  /** When the subject was first enqueued. */
  since: z.number(),
});

export type StoredJob = QueuedJob & z.infer<typeof JobData>;

export function readJob({ data, groupId, priority, retryCount, state }: JobWithMetadata): StoredJob {
  const parsed = JobData.parse(data);
  return {
    ...parsed,
    installationId: Number(groupId),
    priority: priority === PRIORITY.live ? "live" : "background",
    // pg-boss counts a failure only when the retry starts.
    failures: parsed.failures + retryCount + (state === "retry" ? 1 : 0),
  };
}

/** Each installation is a pg-boss group, whose tier says which limit applies to the job. */
function optionsFor({ subject, installationId, priority }: NewJob, delayMs: number) {
  return {
    singletonKey: subject,
    group: { id: String(installationId), tier: priority },
    priority: PRIORITY[priority],
    startAfter: `${Math.ceil(delayMs)} milliseconds`,
  };
}

/** Adds a job, or merges it into the one that waits for its subject. Only a live job changes when that one is due. */
export async function addJob(boss: PgBoss, job: NewJob, delayMs: number, db?: Sql): Promise<void> {
  const { subject, deliveryId } = job;
  const options = { ...optionsFor(job, delayMs), db };
  const changes = job.priority === "live" ? options : { singletonKey: subject, group: { id: options.group.id }, db };
  // Even an update that changes nothing locks the waiting job, which then cannot start before the transaction commits.
  // `send` adds nothing if another transaction has just added a job, so that one is updated in the next round.
  while ((await boss.update(QUEUE, undefined, changes)).updated === 0) {
    if (await boss.send(QUEUE, { subject, deliveryId, failures: 0, since: Date.now() }, options)) return;
  }
}

/** If another job waits for the subject, makes it stand in for this one's next run, and returns true. */
export async function mergeIntoWaitingJob(boss: PgBoss, job: StoredJob): Promise<boolean> {
  const { startAfter, singletonKey, ...urgency } = optionsFor(job, 0);
  const changes = { singletonKey, ...(job.priority === "live" && urgency) };
  return (await boss.update(QUEUE, JobData.parse(job), changes)).updated > 0;
}

/** Enqueues another run of a job. Unlike a retry by pg-boss, it has the given delay and counts no failure. */
export async function postponeJob(boss: PgBoss, job: StoredJob, delayMs: number): Promise<void> {
  const options = { ...optionsFor(job, delayMs), ...(job.failures >= QUICK_RETRIES && BACK_OFF) };
  while (!(await mergeIntoWaitingJob(boss, job))) {
    if (await boss.send(QUEUE, JobData.parse(job), options)) return;
  }
}

/** The jobs that are running, due or awaiting a retry. */
export async function findPending(boss: PgBoss, queue: string, db?: Sql): Promise<JobWithMetadata[]> {
  let jobs: JobWithMetadata[] = [];
  for (let isFull = true; isFull; ) {
    const page = await boss.findJobs<object>(queue, { db, limit: PAGE_SIZE, after: jobs.at(-1)?.id });
    jobs = jobs.concat(page);
    isFull = page.length === PAGE_SIZE;
  }
  return jobs.filter(({ state }) => state === "created" || state === "retry" || state === "active");
}
