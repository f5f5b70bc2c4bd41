import { statusOf } from "../../github/errors.ts";
import { mayLag, READ_LAG_MS, retryWhileLagging, surelyFailed, UNANSWERED_WRITE_MS } from "../../github/read-lag.ts";
import { findComment } from "../../github/thread.ts";
import { wasReportedGone } from "./announced.ts";
import { saveThreadState, type ThreadJob } from "./state.ts";

/**
 * Posts a card or reply. If an earlier try may have worked and not be visible yet, it has the job retried instead.
 * `key` is the same for every try, and `post` gives the new comment's node id.
 */
export async function postOnce(job: ThreadJob, key: string, post: () => Promise<string>): Promise<string> {
  const { api, state, thread } = job;
  const last = state.unseenPosts?.[key];
  if (last && !(last.nodeId && (await wasReportedGone(job, last.nodeId))))
    retryWhileLagging(api, "the app's own comment", last.at, last.nodeId ? READ_LAG_MS : UNANSWERED_WRITE_MS);

  await notePost(job, key, { at: api.now() });
  const nodeId = await post().catch(async (error: unknown) => {
    await notePost(job, key, surelyFailed(error) ? undefined : { at: api.now() });
    const threadNotFound = statusOf(error) === 404 || statusOf(error) === 422;
    if (threadNotFound) retryWhileLagging(api, `#${thread.number}`, thread.createdAt);
    throw error;
  });
  await notePost(job, key, { at: api.now(), nodeId });
  return nodeId;
}

/** Stops waiting for the app's comments that this read shows. If one is missing later, it was deleted. */
export async function forgetSeenPosts(job: ThreadJob): Promise<void> {
  for (const [key, { nodeId = "" }] of Object.entries(job.state.unseenPosts ?? {})) {
    if (findComment(job.thread, nodeId)) await notePost(job, key, undefined);
  }
}

function notePost(job: ThreadJob, key: string, post: { at: number; nodeId?: string } | undefined): Promise<void> {
  const { api, state } = job;
  const others = Object.entries(state.unseenPosts ?? {}).filter(([other, { at }]) => other !== key && mayLag(api, at));
  state.unseenPosts = Object.fromEntries(post ? [...others, [key, post]] : others);
  return saveThreadState(job, job.store.db);
}
