import { matchesRef } from "../../../core/policy/ruleset-patterns.ts";
import { branchRef, classOf, isTag, type Move, NO_SHA, shortName } from "../../../core/refs.ts";
import { code, short } from "../../../core/text.ts";
import type { PolicyContext } from "../../../engine/context.ts";
import { currentSettings } from "../../../engine/policy/load.ts";
import { compare } from "../../../github/compare.ts";
import { pullsFrom } from "../../../github/ref-history.ts";
import { readRef } from "../../../github/refs.ts";
import { reportBreach } from "../../shared/reports/breach.ts";
import { lastRefScan, type RefScan } from "../state.ts";
import { allTips } from "../tip-table.ts";

/** Whether a new long-lived branch holds only what another one does. A repo's first branch has to start somewhere. */
export async function isCopyOfLongLived(context: PolicyContext, { ref, to }: Move): Promise<boolean> {
  const { api, repo, store } = context;
  const scan = await lastRefScan(repo.id).get(store.db);
  const trunk = branchRef(scan?.defaultBranch ?? repo.defaultBranch);
  if (ref === trunk) return true;
  // A new default branch brings its own settings, so use the earlier long-lived patterns until the switch is judged.
  const isSwitched = trunk !== branchRef(repo.defaultBranch);
  const mayVouch = (branch: string): boolean =>
    scan && isSwitched ? wasLongLived(scan, branch) : classOf(context, branch) === "long-lived";
  // Not a breach of its own: any breach is the switch of default branch, or the deletion of the old one.
  if (ref === branchRef(repo.defaultBranch) && (!mayVouch(ref) || !(await readRef(api, repo, trunk)))) return true;
  const tips = [...(await allTips(store.db, repo))].filter(
    ([other, { sha }]) => other !== ref && sha !== NO_SHA && mayVouch(other),
  );
  if (tips.some(([, { sha }]) => sha === to)) return true;
  for (const other of new Set([trunk, ...tips.map(([name]) => name)])) {
    if ((await compare(api, repo, other, to))?.ahead === 0) return true;
  }
  return tips.length === 0 && (await currentSettings(context)).repo.defaultBranch === shortName(ref);
}

function wasLongLived({ longLived }: RefScan, ref: string): boolean {
  return !isTag(ref) && longLived.some((pattern) => matchesRef(pattern, shortName(ref)));
}

/** Where a repo deletes merged branches, the yes for the merge covers that. Without rulesets GitHub does it itself. */
export async function isMergedBranchDeletion(context: PolicyContext, { ref, from }: Move): Promise<boolean> {
  const pulls = await pullsFrom(context.api, context.repo, shortName(ref), "closed");
  return (
    pulls.some(({ merged, head }) => merged && head === from) && (await currentSettings(context)).deletesMergedBranches
  );
}

/** A rename shows as a deletion. Nothing was lost if the default branch is at the same commit under its new name. */
export async function isRenamedDefault(context: PolicyContext, { ref, from }: Move): Promise<boolean> {
  const { api, repo, store } = context;
  const former = [repo.defaultBranch, (await lastRefScan(repo.id).get(store.db))?.defaultBranch];
  if (!former.includes(shortName(ref))) return false;
  return (await readRef(api, repo, branchRef((await currentSettings(context)).repo.defaultBranch))) === from;
}

/** Making a short-lived branch the default lands its commits, and its settings, though no ref moves. */
export async function judgeDefaultBranch(
  context: PolicyContext,
  before: RefScan,
  tips: Map<string, string>,
): Promise<void> {
  const { api, repo } = context;
  const [old, now] = [before.defaultBranch, repo.defaultBranch];
  const sha = tips.get(branchRef(now));
  // If the old default branch is gone, it was renamed, or its deletion is reported as the breach.
  if (old === now || !sha || !tips.has(branchRef(old))) return;
  for (const [ref, tip] of tips) {
    if (!wasLongLived(before, ref)) continue;
    if (tip === sha || (await compare(api, repo, tip, sha))?.ahead === 0) return;
  }
  await reportBreach(context, {
    key: `default:${now}:${before.at}`,
    action: "merge",
    sha,
    text: `The default branch was switched from ${code(old)} to ${code(now)} at ${code(short(sha))}, a commit that was on no long-lived branch.`,
    advice: "Kotharo now reads its settings from there. Only an admin can switch it, or switch it back.",
  });
}
