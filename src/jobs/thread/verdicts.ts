import { isDeepStrictEqual } from "node:util";
import { markHandled } from "../../store/inputs.ts";
import type { Entry } from "../../store/ledger.ts";
import { fullName } from "../../store/repos.ts";
import { type Request, saveRequest, saveRevision } from "../../store/requests.ts";
import type { Session } from "../../store/store.ts";
import { STATE_LABELS } from "../../views/card.ts";
import { code, list } from "../../views/text.ts";
import type { Ending, View } from "../../views/view.ts";
import { note } from "../context.ts";
import { notify } from "../notify.ts";
import { releasePasskeyRules } from "../passkey-rules.ts";
import { dirty, ofRepo } from "../subjects.ts";
import { inputsOf, type Live, type ThreadJob } from "./job.ts";
import { blankView, viewOf } from "./judge.ts";
import { memorise } from "./memory.ts";

/** Stores each verdict before anything acts on it, together with the fact that the inputs behind it are handled. */
export async function saveVerdicts(job: ThreadJob): Promise<void> {
  const handled = job.inputs.filter(({ data }) => data.kind !== "reply");
  const changed = job.live
    .map((live) => ({ live, next: nextOf(job, live) }))
    .filter(({ live, next }) => !isSame(live.request, next));
  if (changed.length + handled.length === 0) return;

  await job.store.transaction(async (session) => {
    for (const { live, next } of changed) await saveVerdict(job, session, live, next);
    await markHandled(session.db, handled);
    if (inputsOf(job, "group").length > 0) await dirty(session, [ofRepo("queue", job.repo)]);
  });
  for (const { live, next } of changed) live.request = next;
}

export async function endRequest(job: ThreadJob, request: Request, ending: Ending): Promise<void> {
  const view = { ...(request.view ?? blankView(job, request)), ending };
  const ended = { ...request, state: ending.state, view, changedAt: job.api.now() };
  job.memory.untidy = [...new Set([...job.memory.untidy, request.id])];
  await job.store.transaction(async (session) => {
    const { db } = session;
    await saveRequest(db, ended);
    if (ending.state === "done") await releasePasskeyRules(job, session, ended);
    await memorise(job, db);
    await note(job, db, {
      ...about(ended),
      event: ending.state,
      detail: `${ending.label}: ${view.title}. ${ending.text.split("\n")[0]}`,
    });
  });
}

function nextOf(job: ThreadJob, live: Live): Request & { view: View } {
  const { request, reading, state } = live;
  const { content } = reading.question;
  const changedAt = state === request.state && content === request.content ? request.changedAt : job.api.now();
  return { ...request, state, content, sha: reading.sha, facts: reading.facts, view: viewOf(job, live), changedAt };
}

async function saveVerdict(
  job: ThreadJob,
  session: Session,
  { request, revision, state }: Live,
  next: Request & { view: View },
): Promise<void> {
  const { db } = session;
  const { view } = next;
  await saveRequest(db, next);
  if (next.content !== request.content) {
    await saveRevision(db, next.id, revision);
    const items = list(view.verdict.items.map(({ item }) => code(item.id)));
    await note(job, db, {
      ...about(next),
      event: "requested",
      actor: view.requester,
      detail: `Asked to ${view.title}, covering ${items}.`,
    });
  }
  if (state !== request.state || next.content !== request.content) {
    await note(job, db, { ...about(next), event: "verdict", detail: `${STATE_LABELS[state]}: ${view.title}.` });
  }
  if (!view.quiet && (!request.view || request.view.quiet)) {
    const text = `${code(`${fullName(job.repo)}#${next.thread}`)} waits for a yes to ${view.title}`;
    await notify(job, session, `request:${next.id}`, { text, url: view.url });
  }
}

function about({
  id,
  thread,
  sha,
  view,
}: Request & { view: View }): Pick<Entry, "thread" | "requestId" | "sha" | "action"> {
  return {
    thread,
    requestId: id,
    sha,
    action: view.verdict.items.find(({ item }) => item.kind === "plain")?.item.action,
  };
}

// As stored, where a field that is undefined is one that is missing.
function isSame(stored: Request, next: Request): boolean {
  return isDeepStrictEqual(JSON.parse(JSON.stringify(stored)), JSON.parse(JSON.stringify(next)));
}
