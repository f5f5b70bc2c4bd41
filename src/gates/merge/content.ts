import { digestOf } from "../../digest.ts";
import { compare } from "../../github/compare.ts";
import { diffTrees } from "../../github/trees.ts";
import type { ThreadJob } from "../../jobs/thread/job.ts";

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

/** Whether two contents make the same change to the same branch. If that cannot be shown in full, they do not. */
export async function isSameChange(job: ThreadJob, earlier: string, current: string): Promise<boolean> {
  const [[oldHead = "", oldFrom, oldBase], [head = "", from, base]] = [earlier.split(":"), current.split(":")];
  if (oldBase !== base || !oldFrom || !from) return false;
  // The base has taken in some of its commits, so what is left is part of what was approved.
  if (oldHead === head && (await compare(job.api, job.repo, oldFrom, from))?.behind === 0) return true;
  const [before, now] = await Promise.all([
    diffTrees(job.api, job.repo, oldFrom, oldHead),
    diffTrees(job.api, job.repo, from, head),
  ]);
  return before !== undefined && now !== undefined && digestOf(before) === digestOf(now);
}
