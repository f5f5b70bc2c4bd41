import type { RepoJob } from "../../engine/context.ts";
import type { InputOf } from "../../engine/inputs.ts";
import { editComment } from "../../github/comments.ts";
import { isRefusal, tolerate } from "../../github/errors.ts";
import { isOwnText, listCommentsBy } from "../../github/own-records.ts";
import { CLOCK_SLACK_MS } from "../../github/read-lag.ts";
import { type Breach, findBreach } from "../../store/breaches.ts";
import { markHandled } from "../../store/inputs.ts";
import { restoreAdvice } from "../shared/backups.ts";
import { breachUrl } from "../shared/reports/breach.ts";
import { howToSettle } from "../shared/reports/view.ts";
import { type SETTLED, settledText } from "./settle.ts";

/** Edits each settled breach's report to say so. An edit notifies nobody, and leaves a closed issue closed. */
export async function showSettled(job: RepoJob<InputOf<typeof SETTLED>>): Promise<void> {
  for (const input of job.inputs) {
    const breach = await findBreach(job.store.db, input.data.id);
    // The page and the ledger show it too, so a comment that cannot be edited is left.
    if (breach) await tolerate(editReport(job, breach), isRefusal);
    await markHandled(job.store.db, [input]);
  }
}

async function editReport(job: RepoJob<unknown>, breach: Breach): Promise<void> {
  const { api, repo, github } = job;
  const { slug } = await github.identity();
  const url = breachUrl(job, breach.id);
  const reports = (await listCommentsBy(api, repo, `${slug}[bot]`, breach.at - CLOCK_SLACK_MS)).filter(
    ({ body }) => body.startsWith("<!-- kotharo:reply ") && body.includes(breach.text),
  );
  // A report by an earlier version has no link.
  const report =
    reports.find(({ body }) => body.includes(url)) ?? reports.find(({ body }) => !body.includes("/breaches/"));
  const status = `${breach.text} ✅ It was ${settledText(breach)}.`;
  // Editing a text that a writer has changed would pass their words off as the app's.
  if (!report || report.body.includes(status) || !(await isOwnText(api, slug, report))) return;
  const doneAdvice = breach.state === "restored" && breach.move ? restoreAdvice(breach.move, breach.id, undefined) : "";
  const body = report.body
    .replace(doneAdvice, "")
    .replace(breach.text, () => status)
    .replace(howToSettle({ id: breach.id, url }), () => `[See the breach](${url}).`)
    .replace(/^### \S+ (Breach: `.*? without a yes).*/m, `### ✅ $1, since ${breach.state}`);
  await editComment(api, repo, report.id, body);
}
