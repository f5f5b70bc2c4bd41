import type { RepoContext } from "../../../engine/context.ts";
import { type MergeRequest, mergeRequestOf } from "../merge-requests.ts";
import { pullsByCommit } from "./pull-commits.ts";

/** A pull request that some of a request's commits come from. */
export interface SourcePull {
  merge: MergeRequest;
  commits: string[];
}

/** The pull requests that have ever had any of these commits as their own, by number. It makes no call to GitHub. */
export async function originsOf({ store, repo }: RepoContext, shas: string[], except?: number): Promise<SourcePull[]> {
  const holders = await pullsByCommit(store.db, repo.id, shas);

  const numbers = [...new Set([...holders.values()].flat())].sort((a, b) => a - b);
  if (numbers.every((pull) => pull === except)) return [];
  const merges = new Map<number, MergeRequest | undefined>();
  for (const pull of numbers) merges.set(pull, await mergeRequestOf(store.db, repo, pull));

  // A pull request that builds on another does not own the other's commits: denying it must not hold the one below.
  const isBelow = (pull: number, sha: string): boolean => {
    const merge = merges.get(pull);
    return merge?.state !== "closed" && merge?.facts.commits?.shas.includes(sha) === true;
  };
  const owns = ({ thread, facts }: MergeRequest, sha: string): boolean => {
    const pulls = holders.get(sha) ?? [];
    if (!pulls.includes(thread)) return false;
    return facts.heads.includes(sha) || !pulls.slice(0, pulls.indexOf(thread)).some((pull) => isBelow(pull, sha));
  };
  return [...merges.values()]
    .flatMap((merge) => (merge && merge.thread !== except ? merge : []))
    .map((merge) => ({ merge, commits: shas.filter((sha) => owns(merge, sha)) }))
    .filter(({ commits }) => commits.length > 0);
}
