import { z } from "zod";
import { asksCodeOwners } from "../../core/approval/code-owners.ts";
import { mayPass } from "../../core/approval/request.ts";
import { movingBaseCheck } from "../../core/cards/check.ts";
import { digestOf } from "../../core/digest.ts";
import { branchRef, NO_SHA, type RefSwap, shortName } from "../../core/refs.ts";
import type { Repo } from "../../core/repo.ts";
import type { PolicyContext, RepoContext } from "../../engine/context.ts";
import { readCodeowners } from "../../github/codeowners.ts";
import { compare } from "../../github/compare.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { findRequest } from "../../store/requests.ts";
import type { Db } from "../../store/store.ts";
import { enqueuePulls, type MergeRequest, mergeRequests } from "../shared/merge-requests.ts";
import { putCheck } from "./put-check.ts";

// When a branch takes in some commits of a pull request, or drops its merge base, merging that pull request makes a
// different change from the one that was approved. No other move of the branch alters the merge base.

/** A pull request's `content` must not pass, because the ref request `requestId` moves its base. */
const Suspension = z.object({ requestId: z.string(), content: z.string() });

const suspensionOf = checkpoints("thread", "suspended-pass", Suspension);

/** After a branch has moved: queues the pull requests that the move can affect, to be judged again. */
export async function enqueueAffected(context: PolicyContext, move: RefSwap): Promise<void> {
  await enqueuePulls(context.store, context.repo, await affectedBy(context, move));
  await enqueueIfOwnersChanged(context, move);
}

/** Compares CODEOWNERS itself, since a push's webhook can be lost, and lists only some of a long push's files. */
async function enqueueIfOwnersChanged(context: PolicyContext, { ref, from, to }: RefSwap): Promise<void> {
  const { api, repo, store, policy } = context;
  if (to === NO_SHA || !policy.approval.some(asksCodeOwners)) return;
  const open = await requestsInto(store.db, repo, ref);
  if (open.length === 0) return;
  const ownersAt = async (sha: string): Promise<string> => digestOf([await readCodeowners(api, repo, sha)]);
  if (from === NO_SHA || (await ownersAt(from)) !== (await ownersAt(to))) await enqueuePulls(store, repo, open);
}

/**
 * After a merge: has the pull requests that share its commits judged again, in case its push webhook is late or lost.
 */
export async function enqueueOverlapping(context: RepoContext, { facts }: MergeRequest): Promise<void> {
  const open = await requestsInto(context.store.db, context.repo, branchRef(facts.base));
  const overlapping = open.filter((request) => mayShareCommits(request, facts.compared?.commits));
  await enqueuePulls(context.store, context.repo, overlapping);
}

/** Before the app moves a branch: takes back the pass of each pull request whose merge base will change. */
export async function suspendPasses(context: RepoContext, requestId: string, swap: RefSwap): Promise<void> {
  const { api, repo, store } = context;
  for (const { thread, sha, content, facts } of await affectedBy(context, swap)) {
    if (!sha || (await compare(api, repo, swap.to, sha))?.mergeBase === facts.compared?.mergeBase) continue;
    await suspensionOf(context.repo.id, thread).set(store.db, { requestId, content });
    const check = movingBaseCheck(facts.base, context.config.publicUrl, thread);
    for (const pattern of facts.patterns)
      await putCheck(context, { sha, pattern }, async (last) => (last?.passes ? { check } : {}));
  }
}

/** Once a ref request has ended, whether or not the ref moved: queues the pull requests that it suspended. */
export async function resumePasses(context: RepoContext, requestId: string, { ref }: RefSwap): Promise<void> {
  for (const request of await requestsInto(context.store.db, context.repo, ref)) {
    const suspension = await suspensionOf(context.repo.id, request.thread).get(context.store.db);
    if (suspension?.requestId === requestId) await enqueuePulls(context.store, context.repo, [request]);
  }
}

/** Whether a verdict rests on a base that the app is moving or has moved. Forgets a suspension that is over. */
export async function isSuspended(context: RepoContext, { thread, content }: MergeRequest): Promise<boolean> {
  const { db } = context.store;
  const suspension = await suspensionOf(context.repo.id, thread).get(db);
  if (!suspension) return false;
  const state = (await findRequest(db, suspension.requestId))?.state;
  if (suspension.content === content && (state === "approved" || state === "done")) return true;
  await suspensionOf(context.repo.id, thread).clear(db);
  return false;
}

/** Costs at most two calls, however many pull requests are open. */
async function affectedBy(context: RepoContext, { ref, from, to }: RefSwap): Promise<MergeRequest[]> {
  const { api, repo } = context;
  const open = await requestsInto(context.store.db, context.repo, ref);
  if (open.length === 0 || from === NO_SHA || to === NO_SHA) return [];
  const gained = await compare(api, repo, from, to);
  const dropped = gained?.behind === 0 ? [] : (await compare(api, repo, to, from))?.commits;
  return open.filter(
    (request) =>
      mayShareCommits(request, gained?.commits) ||
      (dropped?.includes(request.facts.compared?.mergeBase ?? "") ?? mayPass(request.state)),
  );
}

/** If either list of commits is unknown, assume an overlap only for an approved pull request. */
function mayShareCommits({ state, facts }: MergeRequest, commits: string[] | undefined): boolean {
  const own = facts.compared?.commits;
  // A branch that takes in a pull request's only commit has merged it.
  if (own?.length === 1) return false;
  return own && commits ? own.some((sha) => commits.includes(sha)) : mayPass(state);
}

export async function requestsInto(db: Db, repo: Repo, ref: string): Promise<MergeRequest[]> {
  const open = await mergeRequests.openWith(db, repo.id, shortName(ref));
  return open.filter(({ facts }) => branchRef(facts.base) === ref);
}
