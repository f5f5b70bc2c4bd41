import type { Person } from "../../core/approval/person.ts";
import type { Action } from "../../core/policy/actions.ts";
import { classOf, isSameSwap, isTag, type Move, NO_SHA, shortName } from "../../core/refs.ts";
import { code, nameOf } from "../../core/text.ts";
import { HOUR_MS } from "../../core/time.ts";
import type { PolicyContext } from "../../engine/context.ts";
import { rememberedFiles } from "../../engine/policy/load.ts";
import { compare } from "../../github/compare.ts";
import { listMoves, pullsFrom } from "../../github/ref-history.ts";
import { diffTrees } from "../../github/trees.ts";
import { grantHoldingFiles, grantsCovering, grantsCoveringMove } from "../shared/grants/covering.ts";
import { grantsAround } from "../shared/grants/table.ts";
import { type Grant, onlyBranchOf } from "../shared/grants/terms.ts";
import { recordUse } from "../shared/grants/uses.ts";
import { pullsByCommit } from "../shared/inherited/pull-commits.ts";
import { findMergedPull } from "../shared/reports/merged-pull.ts";
import { reportDroppedCommits } from "./dropped-commits.ts";
import { refText } from "./view.ts";

/** The grants that let this person make a change with plain git now, or have it made without a yes. */
export async function grantsForChange(
  context: PolicyContext,
  { ref, isDeletion, by }: { ref: string; isDeletion: boolean; by: Person },
): Promise<Grant[]> {
  if (isTag(ref) && isDeletion) return [];
  return grantsCovering(context, { kind: isTag(ref) ? "move-tag" : "rewrite", name: shortName(ref), by });
}

/** The grant that covered a move which someone made with plain git. `action` is what the move amounts to. */
export async function grantBehindMove(context: PolicyContext, move: Move, action: Action): Promise<Grant | undefined> {
  if (action === "merge") return grantBehindPush(context, move);
  if (isTag(move.ref) && move.to === NO_SHA) return undefined;
  const [grant] = await grantsCoveringMove(context, isTag(move.ref) ? "move-tag" : "rewrite", move);
  return grant ?? (move.to === NO_SHA ? grantEndedByMerge(context, move) : undefined);
}

/** `gh pr merge --delete-branch` deletes a branch just after the merge has ended its grant, and before GitHub is closed. */
async function grantEndedByMerge(context: PolicyContext, { ref, from }: Move): Promise<Grant | undefined> {
  const { api, repo, store } = context;
  const recent = await grantsAround(store.db, repo, api.now() - HOUR_MS);
  const grant = recent.findLast(({ ended, terms }) => ended && onlyBranchOf(terms) === shortName(ref));
  if (!grant || classOf(context, ref) !== "short-lived") return undefined;
  const pulls = await pullsFrom(api, repo, shortName(ref), "closed");
  const isItsMerge = pulls.some(
    ({ number, merged, head }) => merged && head === from && !grant.closedPulls?.includes(number),
  );
  return isItsMerge ? grant : undefined;
}

/** Records a use, and tells those whose commits it dropped. `id` names the old tip's backup, and `unsaved` says why there is none. */
export async function recordRefUse(
  context: PolicyContext,
  move: Move,
  { id, grantId, action, unsaved }: { id: string; grantId: string; action: Action; unsaved?: string },
): Promise<void> {
  const { ref, from, to, by } = move;
  const who = by ? nameOf(by) : "Someone whom GitHub does not name";
  const did =
    to === NO_SHA
      ? `deleted ${refText(ref)}, which was at ${code(from)}`
      : `${action === "merge" ? "pushed" : isTag(ref) ? "moved" : "force-pushed"} ${refText(ref)} from ${code(from)} to ${code(to)}`;
  const undo = unsaved
    ? `The old tip could not be saved: ${code(unsaved)}.`
    : `To undo it: ${code(`/kotharo restore ${id}`)}.`;
  const key = `granted:${context.repo.id}:${id}`;
  const text = `${who} ${did}. ${undo}`;
  await recordUse(context, { grantId, key, action, by, name: shortName(ref), before: from, after: to, text });
  if (action !== "merge" && !isTag(ref) && from !== NO_SHA) await reportDroppedCommits(context, move, id);
}

/** A `push` grant covers new commits only: a pull request's have a card, with denials and risk gates of their own. */
async function grantBehindPush(context: PolicyContext, move: Move): Promise<Grant | undefined> {
  const { api, repo, store } = context;
  const grants = move.from === NO_SHA ? [] : await grantsCoveringMove(context, "push", move);
  if (grants.length === 0) return undefined;
  const pushed = await compare(api, repo, move.from, move.to);
  if (!pushed?.commits || (await pullsByCommit(store.db, repo.id, pushed.commits)).size > 0) return undefined;
  // A squash or a rebase merge has new commits too. The activity log tells it from a push, unless that lags.
  const merged = move.merged ?? (await listMoves(api, repo, move.ref)).find((one) => isSameSwap(one, move))?.merged;
  if (merged ?? (await findMergedPull(context, move))) return undefined;
  const changed = pushed.files ?? (await diffTrees(api, repo, move.from, move.to));
  return grantHoldingFiles({ ...context, files: (await rememberedFiles(store.db, repo)) ?? [] }, grants, changed);
}
