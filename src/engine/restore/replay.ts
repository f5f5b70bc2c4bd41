import { looksLikeHandle } from "../../core/approval/target.ts";
import type { Request } from "../../core/request.ts";
import { wasWrittenViaApp } from "../../github/comments.ts";
import { answersOf } from "../../store/answers.ts";
import { addInput, pendingInputs } from "../../store/inputs.ts";
import { type CommandContext, findCommand } from "../commands/command.ts";
import { commandInputs, readComment } from "../commands/inputs.ts";
import { wordsOf } from "../commands/parse.ts";
import { gateOf } from "../feature.ts";
import { type ClickInput, type CommandInput, type ReviewInput, SharedInput } from "../inputs.ts";
import type { Effect, OpenRequest, RequestsHere } from "../requests/open-request.ts";
import type { OpenRequests } from "../requests/open-requests.ts";
import { subjectKey } from "../subjects.ts";
import { findCard } from "../thread/cards.ts";
import { findReply } from "../thread/replies.ts";
import type { ThreadJob } from "../thread/state.ts";
import { recoverClickedDenials } from "./clicked-denials.ts";
import { withdrawOldYeses } from "./old-yeses.ts";
import { cardNamedBy, type ThreadGap } from "./thread-gap.ts";

/**
 * An input's effect after a restore. An input from the gap is replayed without a reply. The replay is finished before
 * any later input.
 */
export async function effectAcrossGap(
  job: ThreadJob,
  requests: OpenRequests,
  { key, data }: { key: string; data: CommandInput | ClickInput | ReviewInput },
  effectIn: (context: CommandContext) => Promise<Effect>,
): Promise<Effect> {
  const { at } = data.kind === "review" ? data.review : data.attempt;
  if (!job.gap || at > job.gap.until) {
    await finishReplay(job, requests);
    return effectIn({ ...job.context, requests });
  }
  const context = { ...job.context, requests, isReplay: true };
  await requests.upTo(Number.POSITIVE_INFINITY);
  return data.kind === "command"
    ? replayCommand(job, context, key, data, effectIn)
    : { ...(await effectIn(context)), reply: undefined };
}

/** Adds the gap's denials that no comment holds, and withdraws the yeses from before the restore. */
export async function finishReplay(job: ThreadJob, requests: OpenRequests): Promise<void> {
  await recoverClickedDenials(job, requests);
  await withdrawOldYeses(job, requests);
}

/** Runs a command from the gap again, to redo its database writes. Its writes to GitHub and its reply already exist. */
async function replayCommand(
  job: ThreadJob,
  context: CommandContext,
  key: string,
  { typed, attempt, order }: CommandInput,
  run: (context: CommandContext) => Promise<Effect>,
): Promise<Effect> {
  const { name, rest } = "why" in typed ? { name: "", rest: "" } : typed;
  const reply = findReply(job, `reply:${key}`);
  const command = findCommand(job, name);
  const isAnswer = command?.who === "approvers";
  // A denial or a hold is run again even if its reply says that it was refused, since a writer can edit the reply.
  const mustRun = command?.tightens && name !== "revoke";
  if (reply && !mustRun && (!isAnswer || reply.body.includes("🚫"))) return {};

  if (isAnswer) {
    const meant = context.requests.loaded.filter((one) => couldMean(job, one, rest, attempt.at));
    // Replay a revoke only if the answer that it meant is stored. Otherwise an admin's would lift other people's
    // denials.
    const mayTakeBack = meant
      .flatMap(({ answers }) => answers)
      .some(({ by, withdrawn }) => !withdrawn && (by.id === attempt.by.id || mentions(rest, by.login)));
    return name === "revoke" && !mayTakeBack
      ? {}
      : { ...(await run({ ...context, requests: onlyThese(context.requests, meant) })), reply: undefined };
  }
  const effect = await run(context);
  const wasSeen = job.thread.comments.some(({ ours, id, at }) => ours && id > order[0] && at < (job.gap?.until ?? 0));
  return wasSeen ? { ...effect, reply: undefined } : effect;
}

function onlyThese({ open, justEnded }: RequestsHere, loaded: OpenRequest[]): RequestsHere {
  const give = async (): Promise<OpenRequest[]> => loaded;
  const stillOpen = open.filter(({ id }) => loaded.some(({ request }) => request.id === id));
  return { loaded, open: stillOpen, justEnded, named: give, upTo: give };
}

function mentions(text: string, login: string): boolean {
  return wordsOf(text.toLowerCase().replaceAll("@", "")).includes(login.toLowerCase());
}

/** Whether an answer with this text and time can have been meant for a request. */
function couldMean(job: ThreadJob, { request }: OpenRequest, text: string, at: number): boolean {
  const named = cardNamedBy(job, text)?.requestId;
  if (named) return named === request.id || named === job.gap?.formerIds[request.id];
  const card = findCard(job, request);
  return Boolean(gateOf(job, request).pullRequest) || Math.min(request.createdAt, card?.at ?? request.createdAt) <= at;
}

/** Queues the gap's denials and revokes again for a request that was recreated after they had been replayed. */
export async function requeueDenials(job: ThreadJob, gap: ThreadGap, request: Request, handle: string): Promise<void> {
  const { api, repo, store } = job;
  const formerId = gap.formerIds[request.id];
  const { pullRequest } = gateOf(job, request);
  if (!pullRequest && !formerId) return;
  const subject = subjectKey(job.subject);
  const answered = (await answersOf(store.db, request.id)).map(({ source }) => source);
  const known = new Set([...answered, ...job.inputs.map(({ key }) => key)]);

  const added = new Set<string>();
  for (const comment of job.thread.comments) {
    if (comment.ours || comment.edited || comment.id <= gap.cursor || comment.at > gap.until) continue;
    for (const { typed, ...input } of commandInputs(comment, readComment(job, comment, comment.body), false)) {
      if ("why" in typed || !["deny", "revoke"].includes(typed.name) || known.has(input.attempt.source)) continue;
      const named = cardNamedBy(job, typed.rest)?.requestId;
      const hasHandle = looksLikeHandle(wordsOf(typed.rest)[0] ?? "");
      if (named ? named !== formerId : hasHandle && !pullRequest) continue;

      const rest = named || hasHandle ? typed.rest : `${handle} ${typed.rest}`;
      const attempt = { ...input.attempt, viaApp: (await wasWrittenViaApp(api, repo, comment.id)) ?? true };
      const key = `${attempt.source}:${request.id}`;
      if (await addInput(store.db, subject, key, { ...input, attempt, typed: { ...typed, rest } })) added.add(key);
    }
  }
  if (added.size === 0) return;
  job.inputs.push(...(await pendingInputs(store.db, subject, SharedInput)).filter(({ key }) => added.has(key)));
}
