import { digestOf } from "../../../core/digest.ts";
import type { Action } from "../../../core/policy/actions.ts";
import { classOf, isSelftestRef, type Move, NO_SHA, shortName } from "../../../core/refs.ts";
import { isObserved, type PolicyContext, recordInLedger } from "../../../engine/context.ts";
import { callHook } from "../../../engine/feature.ts";
import { compare } from "../../../github/compare.ts";
import { saveBackup } from "../../shared/backups.ts";
import { reportBreach } from "../../shared/reports/breach.ts";
import { describeMergedPull } from "../../shared/reports/merged-pull.ts";
import { grantBehindMove, recordRefUse } from "../granted.ts";
import { observeMove } from "../observe.ts";
import { isOwnMove } from "../own-swaps.ts";
import { wasMovedInGap } from "../restore.ts";
import { isCopyOfLongLived, isMergedBranchDeletion, isRenamedDefault } from "./branches.ts";
import { exemptionOf } from "./exemptions.ts";
import { checkRestWrite } from "./overwritten.ts";
import { moveText } from "./view.ts";

/** Reports a move of a ref that needed a yes and had none, and has the old tip saved. `key` names this one move. */
export async function judgeMove(context: PolicyContext, move: Move, key: string): Promise<void> {
  if (await isOwnMove(context, move)) return checkRestWrite(context, move, key);
  const action = await unapprovedAction(context, move, key);
  if (!action || (await wasMovedInGap(context, move))) return;

  const { by, ref, from, to } = move;
  const id = digestOf([context.repo.id, key]).slice(0, 12);
  const text = moveText(move, action);
  const sha = to === NO_SHA ? from : to;
  // A grant goes before an exemption, since only a grant has the old tip saved.
  const grant = await grantBehindMove(context, move, action);
  if (grant) {
    const unsaved = await saveBackup(context, id, ref, from);
    return recordRefUse(context, move, { id, grantId: grant.id, action, unsaved });
  }
  const exemption = await exemptionOf(context, move);
  if (exemption) {
    const detail = `${text} ${exemption} allows it.`;
    const entry = { key: `exempt:${context.repo.id}:${id}`, action, names: [shortName(ref)], actor: by, sha, detail };
    await recordInLedger(context, context.store.db, { ...entry, event: "exempt" });
    return;
  }
  const merged = action === "merge" ? await describeMergedPull(context, move) : undefined;
  const told = { text: merged ? `${text} ${merged.text}` : text, pull: merged?.pull };
  await reportBreach(context, { key: id, action, by, sha, ...told, backup: { id, ref, from } });
  if (isObserved(context)) await observeMove(context, move, action, id);
}

/** The action that a move amounts to, unless it needed no yes or had one. */
async function unapprovedAction(context: PolicyContext, move: Move, key: string): Promise<Action | undefined> {
  const refClass = classOf(context, move.ref);
  // Only GitHub's webhook says who changed a tag, so a self-test's own changes could not always be told from others'.
  if (refClass !== "long-lived" && isSelftestRef(move.ref)) return undefined;
  if (move.to === NO_SHA) {
    const covered =
      (refClass === "short-lived" && (await isMergedBranchDeletion(context, move))) ||
      (refClass !== "tag" && (await isRenamedDefault(context, move)));
    return covered ? undefined : "delete-ref";
  }
  if (refClass === "tag") return move.from === NO_SHA ? undefined : "force-push";
  if (move.from !== NO_SHA && (await dropsCommits(context, move))) return "force-push";
  if (refClass === "handoff") return move.by ? "push" : undefined;
  if (refClass !== "long-lived") return undefined;
  const allowed =
    move.from === NO_SHA
      ? await isCopyOfLongLived(context, move)
      : (await callHook(context, "coversMove", context, move, key)).includes(true);
  return allowed ? undefined : "merge";
}

async function dropsCommits({ api, repo }: PolicyContext, { from, to, forced }: Move): Promise<boolean> {
  return forced ?? (await compare(api, repo, from, to))?.behind !== 0;
}
