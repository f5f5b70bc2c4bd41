import type { ThreadJob } from "../../jobs/thread/job.ts";
import { haveSameDiff, isPartOfDiff } from "./same-change.ts";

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

/** Whether the current content makes no change to its branch that the earlier one did not. */
export async function carries(job: ThreadJob, earlier: string, current: string): Promise<boolean> {
  const [[oldHead = "", oldFrom, oldBase], [head = "", from, base]] = [earlier.split(":"), current.split(":")];
  if (oldBase !== base || !oldFrom || !from) return false;
  // Once the base has taken in some of its commits, those left may undo them, which the approved diff did not show.
  return (oldHead === head ? isPartOfDiff : haveSameDiff)(job, [from, head], [oldFrom, oldHead]);
}
