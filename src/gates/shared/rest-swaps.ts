import { z } from "zod";
import { NO_SHA, RefSwap } from "../../core/refs.ts";
import type { RepoContext } from "../../engine/context.ts";
import { findBlockingRuleset } from "../../github/blocking-rulesets.ts";
import { describeError, isAnyRefusal, isRefusal } from "../../github/errors.ts";
import { isRuleRefusal, readRef, swapRefs } from "../../github/refs.ts";
import { readTipByRest, writeRefByRest } from "../../github/rest-refs.ts";
import { checkpoints } from "../../store/checkpoints.ts";

// GitHub does not promise that `updateRefs`, its compare-and-swap, honours an app's bypass. Where it does not, an
// approved change is made by REST, which overwrites whatever the ref holds. So the ref is read just before, and the
// write is stored, to be compared afterwards with the move that GitHub announces.

/** Stored just before a REST write. */
const RestSwap = RefSwap.extend({
  at: z.number(),
  /** GitHub has answered that the write took effect. */
  written: z.boolean().optional(),
  /** The move has been announced, and checked for a push that it overwrote. */
  checked: z.boolean().optional(),
});

/** By the id of the change's backup, or of the merge request whose branch is deleted. */
export const restSwapsOf = checkpoints("repo", "rest-swap", RestSwap);

export type RestOutcome = { kind: "written" } | { kind: "moved"; tip: string } | { kind: "refused"; why: string };

/** Whether `updateRefs` failed only because it applied a rule that the app is allowed to bypass. */
export async function wasBypassIgnored(context: RepoContext, error: unknown, swaps: RefSwap[]): Promise<boolean> {
  const { api, config, repo } = context;
  return isRuleRefusal(error) && !(await findBlockingRuleset(api, repo, config.appId, swaps));
}

/** Changes one ref by REST, if a fresh read shows it at `from`. */
export async function swapByRest({ api, repo, store }: RepoContext, key: string, swap: RefSwap): Promise<RestOutcome> {
  const stored = restSwapsOf(repo.id, key);
  const isRetry = (await stored.get(store.db)) !== undefined;
  const record = { ...swap, at: api.now() };
  if (!isRetry) await stored.set(store.db, record);

  let tip = await readTipByRest(api, repo, swap.ref);
  let refusal: unknown;
  if (tip === swap.from) {
    try {
      await writeRefByRest(api, repo, swap);
      tip = swap.to;
    } catch (error) {
      if (!isRefusal(error)) throw error;
      [refusal, tip] = [error, await readTipByRest(api, repo, swap.ref)];
    }
  }
  if (tip === swap.to) {
    await stored.set(store.db, { ...record, ...(await stored.get(store.db)), written: true });
    return { kind: "written" };
  }
  // An earlier try may have written, and that move must still be checked.
  if (!isRetry) await stored.clear(store.db);
  return tip === swap.from ? { kind: "refused", why: describeError(refusal) } : { kind: "moved", tip };
}

/** Deletes a protected branch if it is at `tip`. False if GitHub refuses, as under someone else's ruleset. */
export async function deleteBranch(context: RepoContext, key: string, ref: string, tip: string): Promise<boolean> {
  const swap = { ref, from: tip, to: NO_SHA };
  try {
    await swapRefs(context.api, context.repo, [swap]);
    return true;
  } catch (error) {
    if (!isAnyRefusal(error) || (await readRef(context.api, context.repo, ref)) !== tip) throw error;
    return (
      (await wasBypassIgnored(context, error, [swap])) && (await swapByRest(context, key, swap)).kind === "written"
    );
  }
}
