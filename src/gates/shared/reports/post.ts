import { z } from "zod";
import { digestOf } from "../../../core/digest.ts";
import { runAllThenThrow } from "../../../core/failures.ts";
import { fullName } from "../../../core/repo.ts";
import { DAY_MS } from "../../../core/time.ts";
import { ensureIssue, knownIssue, NoThread, replaceIssue } from "../../../engine/app-issue.ts";
import type { RepoJob } from "../../../engine/context.ts";
import { callHook } from "../../../engine/feature.ts";
import { notify } from "../../../engine/notify.ts";
import { ownLogin } from "../../../github/api.ts";
import { hasComment, postComment, takesNoComments } from "../../../github/comments.ts";
import { describeError, isRefusal } from "../../../github/errors.ts";
import { listCommentsBy } from "../../../github/own-records.ts";
import { CLOCK_SLACK_MS, retryWhileLagging, surelyFailed, UNANSWERED_WRITE_MS } from "../../../github/read-lag.ts";
import { type Checkpoint, checkpoints } from "../../../store/checkpoints.ts";
import { markHandled, replaceInput, type StoredInput } from "../../../store/inputs.ts";
import { RESTORED } from "../../../store/restored.ts";
import { restoreAdvice, saveBackup } from "../backups.ts";
import type { Report } from "./record.ts";
import { groupReports, reportComment, reportNotice, TOPICS } from "./view.ts";

type ReportsJob = RepoJob<Report>;
type PendingReport = StoredInput<Report>;

/** Stored before a comment is posted, so that it can be found if GitHub's reply is lost. */
const Posting = z.object({
  thread: z.number(),
  marker: z.string(),
  at: z.number(),
  inputs: z.array(z.object({ id: z.number() })),
});
type Posting = z.infer<typeof Posting>;

const lastPosting = checkpoints("repo", "report-posting", Posting);

/** A fresh issue can refuse its first comment. A refusal that outlasts these retries waits for the next sweep. */
const RETRIES_AFTER_REFUSAL = 4;
/** How long a restored app needs to rediscover what happened between its backup and the restore. */
const CAUGHT_UP_AFTER_RESTORE_MS = DAY_MS;

/** Posts a repo's reports as comments and chat notices. A report stays pending until its comment is up. */
export async function runReports(job: ReportsJob): Promise<void> {
  await runAllThenThrow(new Set(job.inputs.map(({ data }) => data.topic)), async (topic) => {
    const reports = job.inputs.filter(({ data }) => data.topic === topic);
    let thread: number | undefined;
    const steps = [
      async () => {
        thread = await ensureIssue(job, topic, TOPICS[topic].issue);
      },
      () => queueNotices(job, topic, reports),
      () => runAllThenThrow(reports, (report) => saveOldTip(job, report)),
      async () => thread && postReports(job, topic, thread, reports),
    ];
    await runAllThenThrow(steps, (step) => step().catch((error: unknown) => leaveForSweep(job, error)));
  });
}

function leaveForSweep({ failures, log }: ReportsJob, error: unknown): void {
  if (!(error instanceof NoThread || (isRefusal(error) && failures >= RETRIES_AFTER_REFUSAL))) throw error;
  log.warn(`Reports cannot be posted, and wait for the next sweep: ${describeError(error)}`);
}

async function queueNotices(job: ReportsJob, topic: Report["topic"], reports: PendingReport[]): Promise<void> {
  const { store, repo, github } = job;
  const thread = await knownIssue(job, topic);
  const url = `${github.webUrl}/${fullName(repo)}${thread ? `/issues/${thread}` : ""}`;
  const unsent = reports.filter(({ data }) => !data.notified);
  const known = await findPostedInGap(job, unsent);
  for (const group of groupReports(unsent.filter((report) => !known.includes(report)))) {
    const text = reportNotice(TOPICS[topic], fullName(repo), dataOf(group));
    await store.transaction(async (session) => {
      await notify(job, session, keyOf(group), { text, url });
      const texts = group.map(({ data }) => data.text);
      if (topic === "breaches") await callHook(job, "onBreaches", job, session, keyOf(group), texts);
      for (const { id, data } of group) await replaceInput(session.db, id, Object.assign(data, { notified: true }));
    });
  }
}

async function saveOldTip(job: ReportsJob, report: PendingReport): Promise<void> {
  const { backup } = report.data;
  if (!backup) return;
  const unsaved = await saveBackup(job, backup.id, backup.ref, backup.from);
  report.data = { ...report.data, backup: undefined, advice: restoreAdvice(backup, backup.id, unsaved) };
  await replaceInput(job.store.db, report.id, report.data);
}

async function postReports(
  job: ReportsJob,
  topic: Report["topic"],
  issue: number,
  reports: PendingReport[],
): Promise<void> {
  const { api, repo, store } = job;
  const posting = lastPosting(repo.id, topic);
  const posted = await settleLastPosting(job, posting);
  const unposted = reports.filter(({ id, data }) => !data.backup && !posted.has(id));
  // Reports that were posted before a database restore count as handled.
  const postedInGap = await findPostedInGap(job, unposted);
  await markHandled(store.db, postedInGap);
  const ready = unposted.filter((report) => !postedInGap.includes(report));
  let thread = issue;

  async function post(group: PendingReport[]): Promise<void> {
    const marker = `<!-- kotharo:reply ${keyOf(group)} -->`;
    const inputs = group.map(({ id }) => ({ id }));

    const noteTry = (): Promise<void> => posting.set(store.db, { thread, marker, at: api.now(), inputs });
    await noteTry();
    try {
      await postComment(api, repo, thread, `${marker}\n${reportComment(TOPICS[topic], dataOf(group))}`);
    } catch (error) {
      await (surelyFailed(error) ? posting.clear(store.db) : noteTry());
      const next = takesNoComments(error) && (await replaceIssue(job, thread));
      if (!next) throw error;
      thread = next;
      return post(group);
    }
    await markHandled(store.db, inputs);
    await posting.clear(store.db);
  }
  for (const group of groupReports(ready)) await post(group);
}

/** If the last comment went up though its call seemed to fail, marks its reports as handled and gives their ids. */
async function settleLastPosting(job: ReportsJob, posting: Checkpoint<Posting>): Promise<Set<number>> {
  const { api, store } = job;
  const last = await posting.get(store.db);
  if (!last) return new Set();
  const isUp = await hasComment(api, job.repo, last.thread, {
    author: await ownLogin(job.github),
    start: last.marker,
    since: last.at - CLOCK_SLACK_MS,
  });
  if (isUp) await markHandled(store.db, last.inputs);
  else retryWhileLagging(api, "the app's own comment", last.at, UNANSWERED_WRITE_MS);
  await posting.clear(store.db);
  return new Set(isUp ? last.inputs.map(({ id }) => id) : []);
}

/** The reports that were posted after the backup, which a restored database has forgotten. */
async function findPostedInGap(job: ReportsJob, reports: PendingReport[]): Promise<PendingReport[]> {
  const { api, repo, store } = job;
  const gap = await RESTORED.get(store.db);
  const { until = api.now() } = gap ?? {};
  if (!gap || reports.length === 0 || api.now() - until > CAUGHT_UP_AFTER_RESTORE_MS) return [];
  const since = Math.max(0, gap.from - CLOCK_SLACK_MS);
  const comments = await job.once("own comments", async () =>
    listCommentsBy(api, repo, await ownLogin(job.github), since),
  );
  // Only the webhook named who changed a tag, so after a restore the text may differ. The link to the breach does not.
  const tells = (body: string, { text, breach }: Report): boolean =>
    body.includes(text) || (breach !== undefined && body.includes(`(${breach.url})`));
  return reports.filter(({ data }) => comments.some(({ at, body }) => at <= until && tells(body, data)));
}

function dataOf(group: PendingReport[]): Report[] {
  return group.map(({ data }) => data);
}

function keyOf(group: PendingReport[]): string {
  return digestOf(group.map(({ key }) => key));
}
