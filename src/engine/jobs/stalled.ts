import { randomUUID } from "node:crypto";
import { z } from "zod";
import { causesOf, TerminalError } from "../../core/failures.ts";
import type { Priority } from "../../core/jobs.ts";
import type { Repo } from "../../core/repo.ts";
import { code } from "../../core/text.ts";
import { describeError, isAnyRefusal } from "../../github/errors.ts";
import { type Checkpoint, checkpoints } from "../../store/checkpoints.ts";
import { countRepoCheckpoints } from "../../store/figures.ts";
import type { Db, Session } from "../../store/store.ts";
import type { Job, RepoJob } from "../context.ts";
import { callHook } from "../feature.ts";
import { type Subject, subjectKey } from "../subjects.ts";

/** About 20 seconds of retries, which outlasts a lagging read. */
const FAILURES_BEFORE_STALLING = 12;

const STALL = "stall";
/** By subject: a random id for its current stall, so that each stall is reported once. */
const stalls = checkpoints("repo", STALL, z.string());

/** By subject, for the jobs that have no repo to be reported in: what GitHub keeps refusing, in plain text. */
const stallsWithoutRepo = checkpoints("app", "stall-without-repo", z.string());

/**
 * Runs a repo's job. One that GitHub keeps refusing stalls: it is reported once, keeps its inputs, and gets one try
 * each time that it is queued, until it succeeds.
 */
export async function runOrStall<Input>(
  job: RepoJob<Input>,
  run: (job: RepoJob<Input>) => Promise<void>,
  work: string,
): Promise<void> {
  const { repo, subject } = job;
  const stall = stalls(repo.id, subjectKey(subject));
  await runUnlessRefused(job, run, stall, async (cause, known) => {
    const id = known ?? randomUUID();
    await stall.set(job.store.db, id);
    const what = /^[1-9]\d{0,9}$/.test(subject.part) ? `#${subject.part}` : work;
    await callHook(job, "onStalled", job, `stalled:${id}`, explain(what, cause));
  });
}

/** Like `runOrStall`, for a job of an installation or of the whole app. `kotharo doctor` and the metrics report it. */
export function runOrStallWithoutRepo<Input>(job: Job<Input>, run: (job: Job<Input>) => Promise<void>): Promise<void> {
  const stall = stallsWithoutRepo(0, subjectKey(job.subject));
  return runUnlessRefused(job, run, stall, (cause) => stall.set(job.store.db, describeError(cause)));
}

/** Calls `onStall` in place of throwing a failure that no retry can cure. `stall` is cleared when the job succeeds. */
async function runUnlessRefused<J extends Job<unknown>>(
  job: J,
  run: (job: J) => Promise<void>,
  stall: Checkpoint<string>,
  onStall: (cause: unknown, known: string | undefined) => Promise<void>,
): Promise<void> {
  const known = await stall.get(job.store.db);
  // A stalled job returns normally, so the queue resets its count. Gates need the count, to hold checks while it fails.
  const failures = job.failures + (known ? FAILURES_BEFORE_STALLING : 0);
  try {
    await run({ ...job, failures });
    if (known) await stall.clear(job.store.db);
  } catch (error) {
    const causes = causesOf(error);
    const isHopeless = (cause: unknown): boolean =>
      cause instanceof TerminalError || (isAnyRefusal(cause) && failures + 1 >= FAILURES_BEFORE_STALLING);
    if (!causes.every(isHopeless)) throw error;
    await onStall(causes[0], known);
    job.log.warn(`The job waits for the next sweep: ${causes.map(describeError).join("; ")}`);
  }
}

export async function resumeStalled(session: Session, repo: Repo, priority: Priority): Promise<void> {
  const subjects = [...(await stalls.all(session.db, repo.id)).keys()];
  await session.addJobs(subjects.map((subject) => ({ subject, installationId: repo.installationId, priority })));
}

/** Those without a repo, and those in the repos that the app still has. */
export async function countStalled(db: Db): Promise<number> {
  return (await stallsWithoutRepo.all(db, 0)).size + (await countRepoCheckpoints(db, STALL));
}

/** One line of plain text for each stalled job that has no repo. */
export async function describeStallsWithoutRepo(db: Db): Promise<string[]> {
  return [...(await stallsWithoutRepo.all(db, 0))].map(
    ([subject, why]) => `The job ${subject} has stalled, and is tried again at each sweep. ${why}`,
  );
}

/** For a job that will never be queued again. */
export function forgetStall(db: Db, subject: Subject): Promise<void> {
  return stallsWithoutRepo(0, subjectKey(subject)).clear(db);
}

function explain(work: string, cause: unknown): string {
  const why =
    cause instanceof TerminalError
      ? cause.message
      : `GitHub keeps refusing a call: ${code(describeError(cause))}. Ask whoever runs the app to run \`kotharo doctor\`.`;
  return `Kotharo cannot finish its work on ${work}. ${why} The work is kept, and is tried again at each sweep and on \`/kotharo recheck\`.`;
}
