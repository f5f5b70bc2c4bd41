import { listMoves, type Move } from "../../github/activity.ts";
import { type Landing, type MergedPull, readLanding } from "../../github/ref-history.ts";
import type { PolicyContext } from "../../jobs/context.ts";
import { repoSlot } from "../../store/memory.ts";
import { RetryLater } from "../../store/store.ts";
import { wasMergeApproved } from "../merge/facts.ts";
import { isSameChange } from "../merge/same-change.ts";
import { shortName } from "../refs/names.ts";
import { isSameSwap } from "../refs/own-swaps.ts";

/** How long GitHub is given to link a new commit to the pull request that it came from. */
const PATIENCE_MS = 30_000;
const RETRY_MS = 5000;

/** Whether a fast-forward of a long-lived branch holds approved merges and nothing else. */
export async function isApprovedMerge(job: PolicyContext, move: Move, key: string): Promise<boolean> {
  const { api, repo } = job;
  const merged = move.merged ?? (await listMoves(api, repo, move.ref)).find((one) => isSameSwap(one, move))?.merged;
  const found = await walk(job, { ...move, merged });
  if (found === "unlinked" && merged !== false) await bePatient(job, move.ref, key);
  return found === "approved";
}

/** Goes back along first parents, from the new tip to the old one, and accounts for each commit. */
async function walk(job: PolicyContext, move: Move): Promise<"approved" | "unapproved" | "unlinked"> {
  // A rebase merge lands several commits, of which the pull request names only the last.
  let rebased: { number: number; left: number } | undefined;
  let sha: string | undefined = move.to;
  while (sha && sha !== move.from) {
    const landing = await readLanding(job.api, job.repo, sha);
    const own = landing.pulls.filter(({ mergeCommit }) => mergeCommit === sha);
    const pull = await firstApproved(job, own, move.ref);
    if (pull) {
      // The approved head itself was pushed, so all that came with it is the pull request's.
      if (pull.head === sha) return "approved";
      if (move.merged !== true && !(await isFaithful(job, move, pull, sha, landing))) return "unapproved";
      rebased = landing.parents.length === 1 ? { number: pull.number, left: pull.commits - 1 } : undefined;
    } else if (own.length > 0) {
      return "unapproved";
    } else if (rebased?.left && (move.merged || landing.pulls.some(({ number }) => number === rebased?.number))) {
      rebased.left -= 1;
    } else {
      return "unlinked";
    }
    sha = landing.parents[0];
  }
  return sha ? "approved" : "unapproved";
}

async function firstApproved(job: PolicyContext, pulls: MergedPull[], ref: string): Promise<MergedPull | undefined> {
  for (const pull of pulls) {
    if (await wasMergeApproved(job.store.db, job.repo, pull.number, pull.head, shortName(ref))) return pull;
  }
  return undefined;
}

/** GitHub calls a pull request merged once its head reaches the base, whatever else the pushed commit holds. */
async function isFaithful(
  job: PolicyContext,
  move: Move,
  pull: MergedPull,
  sha: string,
  { parents }: Landing,
): Promise<boolean> {
  const [base, second, third] = parents;
  // Only GitHub can squash or rebase a pull request and have it count as merged.
  if (!second) return move.merged === undefined && base !== pull.head;
  return base !== undefined && second === pull.head && !third && isSameChange(job, base, pull.head, sha);
}

/** Has the job run again, until GitHub has had time enough. */
async function bePatient({ repo, store }: PolicyContext, ref: string, key: string): Promise<void> {
  const kept = repoSlot<Record<string, number>>(repo.id, `unlinked:${ref}`);
  const recent = Object.entries((await kept.get(store.db)) ?? {}).filter(
    ([, at]) => Date.now() - at < 100 * PATIENCE_MS,
  );
  const since = new Map(recent).get(key) ?? Date.now();
  if (Date.now() - since >= PATIENCE_MS) return;
  await kept.set(store.db, Object.fromEntries([...recent, [key, since]]));
  throw new RetryLater(RETRY_MS, "GitHub has not yet linked a commit to its pull request");
}
