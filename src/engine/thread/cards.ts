import { isOpen } from "../../core/approval/request.ts";
import { cardMarker, renderCard } from "../../core/cards/card.ts";
import type { View } from "../../core/cards/view.ts";
import type { Request } from "../../core/request.ts";
import { editComment, postComment, takesNoComments } from "../../github/comments.ts";
import { describeError, isRefusal, statusOf } from "../../github/errors.ts";
import { retryWhileLagging } from "../../github/read-lag.ts";
import { type Comment, findComment } from "../../github/thread.ts";
import { saveCard, saveRequest } from "../../store/requests.ts";
import { replaceIssue } from "../app-issue.ts";
import type { ThreadContext } from "../gate.ts";
import { enqueueRequests } from "../rejudge.ts";
import { postOnce } from "./post-once.ts";
import { readCommentsOf } from "./read.ts";
import type { ThreadJob } from "./state.ts";

/** By its id, since a writer may have edited anything in it, or by its marker if the id was never stored. */
export function findCard({ thread }: ThreadContext, { id, card }: Pick<Request, "id" | "card">): Comment | undefined {
  const marked = ({ ours, body }: Comment): boolean => ours && body.startsWith(cardMarker(id));
  return findComment(thread, card) ?? thread.comments.find(marked);
}

/** Posts, updates or restores a card. Says whether it is now on show. */
export async function writeCard(job: ThreadJob, request: Request, view: View): Promise<boolean> {
  await readCommentsOf(job, [request], []);
  const body = renderCard(view);
  const card = findCard(job, request);
  const nodeId = await unlessRefused(job, async () => {
    if (card && card.body !== body) await editCard(job, card, body);
    return card?.nodeId ?? postCard(job, request, body);
  });
  if (nodeId && nodeId !== request.card) {
    request.card = nodeId;
    await saveCard(job.store.db, request.id, nodeId);
  }
  return nodeId !== undefined;
}

function editCard({ api, repo }: ThreadJob, card: Comment, body: string): Promise<void> {
  return editComment(api, repo, card.id, body).catch((error: unknown) => {
    if (statusOf(error) === 404) retryWhileLagging(api, "the app's own comment", card.at);
    throw error;
  });
}

/** If one of the app's own issues refuses the card, the request moves to the issue that takes over. */
async function postCard(job: ThreadJob, request: Request, body: string): Promise<string | undefined> {
  const { api, repo, store } = job;
  try {
    return await postOnce(job, cardMarker(request.id), () => postComment(api, repo, job.thread.number, body));
  } catch (error) {
    const thread = isOpen(request.state) && takesNoComments(error) && (await replaceIssue(job, job.thread.number));
    if (!thread) throw error;
    await store.transaction(async (session) => {
      const moved = { ...request, thread, card: undefined };
      await saveRequest(session.db, moved);
      await enqueueRequests(session, repo.installationId, [moved]);
    });
    return undefined;
  }
}

/** A thread that is locked, full or gone takes no comment. The check and the web page still work. */
export async function unlessRefused<T>(job: ThreadJob, write: () => Promise<T>): Promise<T | undefined> {
  try {
    return job.thread.exists ? await write() : undefined;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    job.log.warn(`GitHub refused a comment: ${describeError(error)}`);
    return undefined;
  }
}
