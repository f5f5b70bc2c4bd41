import { z } from "zod";
import type { Priority } from "../../../core/jobs.ts";
import type { Repo } from "../../../core/repo.ts";
import { isObserved, type RepoContext } from "../../../engine/context.ts";
import { enqueue, ofRepo, subjectKey } from "../../../engine/subjects.ts";
import { addInput, pendingInputs } from "../../../store/inputs.ts";
import { type Entry, record } from "../../../store/ledger.ts";
import type { Db, Session } from "../../../store/store.ts";

/** A ledger entry that has yet to be posted as a comment. Its texts are Markdown. */
export const Report = z.object({
  kind: z.literal("report"),
  /** Which of the repo's standing issues gets it. */
  topic: z.enum(["breaches", "problems"]),
  heading: z.string(),
  text: z.string(),
  /** For the comment alone, such as how to undo it. */
  advice: z.string().optional(),
  /** An old tip to back up before posting, under the id for `/kotharo restore`. The result becomes `advice`. */
  backup: z.object({ id: z.string(), ref: z.string(), from: z.string() }).optional(),
  /** For a breach: its id, and the address of its page. */
  breach: z.object({ id: z.string(), url: z.string() }).optional(),
  /** Its chat notice has been queued. */
  notified: z.boolean().optional(),
});
export type Report = z.infer<typeof Report>;

/** The job that posts a repo's waiting reports. */
export const REPORTS = { name: "reports", input: Report };

export interface ReportingContext extends RepoContext {
  /** The job calls `sendWaitingReports` when it ends, so that many reports share a few comments. */
  readonly batchesReports?: boolean;
}

/** Stores a ledger entry together with its report and what `alsoWrite` does, once for the entry's key. It makes no GitHub call. */
export async function recordAndReport(
  context: ReportingContext,
  entry: Omit<Entry, "at" | "repo"> & { key: string },
  report: Omit<Report, "kind" | "text">,
  alsoWrite?: (db: Db) => Promise<void>,
): Promise<void> {
  const { api, repo, store } = context;
  const subject = ofRepo(REPORTS, repo);
  await store.transaction(async (session) => {
    if (!(await record(session.db, { ...entry, at: api.now(), repo })) || isObserved(context)) return;
    await alsoWrite?.(session.db);
    const input: Report = { ...report, kind: "report", text: entry.detail };
    await addInput(session.db, subjectKey(subject), entry.key, input);
    if (!context.batchesReports) await enqueue(session, [subject]);
  });
}

/** Tells a repo's people, once for each key, of something that the app cannot put right. `text` is one line of Markdown. */
export function reportProblem(context: RepoContext, key: string, text: string): Promise<void> {
  const entry = { key: `problem:${context.repo.id}:${key}`, event: "protection", detail: text } as const;
  return recordAndReport(context, entry, { topic: "problems", heading: "Needs attention" });
}

export async function sendWaitingReports(session: Session, repo: Repo, priority: Priority): Promise<void> {
  const subject = ofRepo(REPORTS, repo);
  if ((await pendingInputs(session.db, subjectKey(subject), Report)).length > 0)
    await enqueue(session, [subject], priority);
}
