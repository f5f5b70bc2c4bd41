import { withHandle } from "../approval/target.ts";
import type { Live, ThreadJob } from "../jobs/thread/job.ts";
import { findRequest } from "../store/requests.ts";
import type { Said } from "./command.ts";

/** The requests that a command's first word names, or all of them, and the words that are left. */
export async function namedRequests(
  { live, store }: ThreadJob,
  { words }: Said,
): Promise<{ requests: Live[]; others: string[] }> {
  const first = (words[0] ?? "").toLowerCase().replace(/[`,:.]/g, "");
  const named = withHandle(live, first);
  if (named.length > 0) return { requests: named, others: words.slice(1) };
  // The id of a request that has just ended, or waits elsewhere, means nothing here.
  if (await findRequest(store.db, first)) return { requests: [], others: words.slice(1) };
  // A mistyped id must not reach every request. A pull request's unknown head can only mean its merge.
  const mistyped = /^(?=.*\d)[0-9a-f]{7,64}$/.test(first);
  return { requests: mistyped ? live.filter(({ request }) => request.gate === "merge") : live, others: words };
}
