import { z } from "zod";
import { mayPass } from "../../core/approval/request.ts";
import { RetryLater } from "../../core/jobs.ts";
import { isSameSwap, type Move, shortName } from "../../core/refs.ts";
import { code, short } from "../../core/text.ts";
import { type PolicyContext, recordInLedger } from "../../engine/context.ts";
import { type Landing, listMoves, listRecentMerges, type MergedPull, readLanding } from "../../github/ref-history.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { mergeRequestOf, mergeRequests, wasMergeApproved } from "../shared/merge-requests.ts";
import { isSameChange } from "../shared/same-change.ts";
import { isMergedAsApproved, type MergeResult } from "./landing.ts";
import { passFromGap } from "./restore.ts";

/** How long GitHub is given to show a pull request as merged, and with which commit. */
const PATIENCE_MS = 30_000;
const RETRY_MS = 5000;

/** By ref, then by move: when a commit was first found without its pull request. */
const unlinkedSince = checkpoints("repo", "unlinked-since", z.record(z.string(), z.number()));

interface Merged extends MergeResult {
  head: string;
  /** For a rebase merge: the commits that it made before `after`. */
  earlier: string[];
}

/** Whether a fast-forward of a long-lived branch holds approved merges and nothing else. */
export async function isApprovedMerge(context: PolicyContext, move: Move, key: string): Promise<boolean> {
  const { api, repo } = context;
  const merged = move.merged ?? (await listMoves(api, repo, move.ref)).find((one) => isSameSwap(one, move))?.merged;
  const results = await splitIntoMerges(context, { ...move, merged });
  if (results === "unlinked" && merged !== false) await retryUntilLinked(context, move.ref, key);
  if (typeof results === "string") return false;
  for (const result of results) {
    // A restore may have lost what was approved. The app's passing check is then all there is to go by.
    const isRecorded = (await mergeRequestOf(context.store.db, repo, result.pull))?.sha === result.head;
    if (isRecorded && !(await isMergedAsApproved(context, result))) return false;
  }
  for (const result of results) await recordRebased(context, move, result);
  return true;
}

/** GitHub names only the last commit of a rebase merge, so the ledger gets an entry for each of the others. */
async function recordRebased(context: PolicyContext, { ref }: Move, { pull, head, earlier }: Merged): Promise<void> {
  const { repo, store } = context;
  const request = earlier.length > 0 ? await mergeRequestOf(store.db, repo, pull) : undefined;
  for (const landed of earlier) {
    await recordInLedger(context, store.db, {
      key: `landed:${repo.id}:${pull}:${landed}`,
      event: "landed",
      action: "merge",
      thread: pull,
      requestId: request?.id,
      names: [shortName(ref)],
      sha: head,
      landed,
      detail: `The rebase merge put ${code(short(landed))} on ${code(shortName(ref))}.`,
    });
  }
}

/** Goes back along first parents, from the new tip to the old one, and splits the move into approved pull requests. */
async function splitIntoMerges(context: PolicyContext, move: Move): Promise<Merged[] | "unapproved" | "unlinked"> {
  const { api, repo } = context;
  const results: Merged[] = [];
  let recent: MergedPull[] | undefined;
  // A rebase merge lands several commits, of which the pull request names only the last.
  let commitsLeft = 0;
  let sha = move.to;
  while (sha !== move.from) {
    const landing = await readLanding(api, repo, sha);
    const endsHere = ({ mergeCommit }: MergedPull): boolean => mergeCommit === sha;
    if (!landing.pulls.some(endsHere)) recent ??= await listRecentMerges(api, repo, shortName(move.ref));
    const own = [...landing.pulls, ...(recent ?? [])].filter(endsHere);
    const pull = await firstApproved(context, own.length > 0 ? own : await stillOpen(context, sha, landing), move.ref);
    // The approved head itself was pushed, so the rest of the move belongs to that pull request.
    if (pull?.head === sha) return [...results, mergeOf(pull, { before: move.from, after: sha, rebased: false })];

    const [parent] = landing.parents;
    const last = results.at(-1);
    if (!parent) return own.length > 0 ? "unapproved" : "unlinked";
    if (pull) {
      if (move.merged !== true && !(await holdsOnlyApproved(context, move, pull, sha, landing))) return "unapproved";
      commitsLeft = landing.parents.length === 1 ? pull.commits - 1 : 0;
      // One commit for several is a squash, or a rebase that dropped those which the base already had.
      results.push(mergeOf(pull, { before: parent, after: sha, rebased: commitsLeft > 0 }));
    } else if (own.length > 0) {
      return "unapproved";
    } else if (last && commitsLeft > 0 && (move.merged || landing.pulls.some(({ number }) => number === last.pull))) {
      commitsLeft -= 1;
      last.before = parent;
      last.earlier.unshift(sha);
    } else {
      return "unlinked";
    }
    sha = parent;
  }
  return results;
}

function mergeOf({ number, head }: MergedPull, result: Omit<MergeResult, "pull">): Merged {
  return { ...result, pull: number, head, earlier: [] };
}

/** The approved pull requests whose head is this commit or is merged by it. GitHub may take a while to close them. */
async function stillOpen({ repo, store }: PolicyContext, sha: string, { parents }: Landing): Promise<MergedPull[]> {
  const pulls: MergedPull[] = [];
  for (const head of [sha, ...parents.slice(1, 2)]) {
    for (const { state, thread } of await mergeRequests.forSha(store.db, repo.id, head))
      if (mayPass(state)) pulls.push({ number: thread, head, commits: 1 });
  }
  return pulls;
}

async function firstApproved(
  context: PolicyContext,
  pulls: MergedPull[],
  ref: string,
): Promise<MergedPull | undefined> {
  for (const pull of pulls) {
    if (await wasMergeApproved(context.store.db, context.repo, pull.number, pull.head, shortName(ref))) return pull;
    if (await passFromGap(context, pull, shortName(ref))) return pull;
  }
  return undefined;
}

/** Whether a pushed merge commit holds only the approved change. GitHub calls it merged whatever else it holds. */
async function holdsOnlyApproved(
  context: PolicyContext,
  move: Move,
  pull: MergedPull,
  sha: string,
  { parents }: Landing,
): Promise<boolean> {
  const [base, second, third] = parents;
  // Only GitHub can squash or rebase a pull request and have it count as merged.
  if (!second) return move.merged === undefined && base !== pull.head;
  return base !== undefined && second === pull.head && !third && isSameChange(context, base, pull.head, sha);
}

/** Throws `RetryLater` for up to 30 seconds, to give GitHub time to link the commit to its pull request. */
async function retryUntilLinked({ repo, store }: PolicyContext, ref: string, key: string): Promise<void> {
  const checkpoint = unlinkedSince(repo.id, ref);
  const recent = Object.entries((await checkpoint.get(store.db)) ?? {}).filter(
    ([, at]) => Date.now() - at < 100 * PATIENCE_MS,
  );
  const since = new Map(recent).get(key) ?? Date.now();
  if (Date.now() - since >= PATIENCE_MS) return;
  await checkpoint.set(store.db, Object.fromEntries([...recent, [key, since]]));
  throw new RetryLater(RETRY_MS, "GitHub has not yet linked a commit to its pull request");
}
