import { compare } from "../../github/compare.ts";
import type { ThreadJob } from "../../jobs/thread/job.ts";
import { haveSameDiff } from "./same-change.ts";

/** What a yes to a merge is bound to. */
export interface MergeContent {
  head: string;
  /** Missing when the two branches share no history. */
  mergeBase?: string;
  base: string;
}

// No branch has a colon in its name.
export function contentText({ head, mergeBase = "", base }: MergeContent): string {
  return `${head}:${mergeBase}:${base}`;
}

/** Whether two contents make the same change to the same branch. */
export async function carries(job: ThreadJob, earlier: string, current: string): Promise<boolean> {
  const [[oldHead = "", oldFrom, oldBase], [head = "", from, base]] = [earlier.split(":"), current.split(":")];
  if (oldBase !== base || !oldFrom || !from) return false;
  // The base has taken in some of its commits, so what is left is part of what was approved.
  if (oldHead === head && (await compare(job.api, job.repo, oldFrom, from))?.behind === 0) return true;
  return haveSameDiff(job, [oldFrom, oldHead], [from, head]);
}
