import { editComment, postComment } from "../../github/comments.ts";
import { describeError, isRefusal } from "../../github/errors.ts";
import type { Comment } from "../../github/thread.ts";
import { cardMarker, renderCard } from "../../views/card.ts";
import type { View } from "../../views/view.ts";
import type { ThreadJob } from "./job.ts";
import { memorise } from "./memory.ts";

/** By its id, since a writer may have edited anything in it, or by its marker if the id was never stored. */
export function findCard({ thread, memory }: ThreadJob, requestId: string): Comment | undefined {
  const marked = ({ ours, body }: Comment): boolean => ours && body.startsWith(cardMarker(requestId));
  return thread.watched.get(memory.cards[requestId] ?? "") ?? thread.comments.find(marked);
}

/** Posts, updates or restores a card. Says whether it is now on show. */
export async function writeCard(job: ThreadJob, view: View): Promise<boolean> {
  const { api, repo, thread, memory } = job;
  const body = renderCard(view);
  const card = findCard(job, view.requestId);
  const nodeId = await unlessRefused(job, async () => {
    if (card && card.body !== body) await editComment(api, repo, card.id, body);
    return card?.nodeId ?? postComment(api, repo, thread.number, body);
  });
  if (nodeId && nodeId !== memory.cards[view.requestId]) {
    memory.cards[view.requestId] = nodeId;
    await memorise(job, job.store.db);
  }
  return nodeId !== undefined;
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
