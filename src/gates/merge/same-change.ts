import { isDeepStrictEqual } from "node:util";
import { compare } from "../../github/compare.ts";
import { diffTrees } from "../../github/trees.ts";
import type { RepoContext } from "../../jobs/context.ts";

/** A commit, and the one that its change is measured from. */
type Span = [from: string, head: string];

/** Whether both change the same paths from the same blobs and modes to the same. What cannot be shown in full is not. */
export async function haveSameDiff({ api, repo }: RepoContext, one: Span, other: Span): Promise<boolean> {
  const [first, second] = await Promise.all([diffTrees(api, repo, ...one), diffTrees(api, repo, ...other)]);
  return first !== undefined && isDeepStrictEqual(first, second);
}

/** Whether each path that `part` changes is changed in just the same way by `whole`. */
export async function isPartOfDiff({ api, repo }: RepoContext, part: Span, whole: Span): Promise<boolean> {
  const [some, all] = await Promise.all([diffTrees(api, repo, ...part), diffTrees(api, repo, ...whole)]);
  const byPath = new Map(all?.map((change) => [change.path, change]));
  return some?.every((change) => isDeepStrictEqual(change, byPath.get(change.path))) ?? false;
}

/** Whether two heads make the same change, each against its merge base with `base`. */
export async function isSameChange(job: RepoContext, base: string, one: string, other: string): Promise<boolean> {
  const [first, second] = await Promise.all([one, other].map((head) => compare(job.api, job.repo, base, head)));
  if (!first || !second) return false;
  return haveSameDiff(job, [first.mergeBase, one], [second.mergeBase, other]);
}
