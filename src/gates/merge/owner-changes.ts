import { asksCodeOwners } from "../../core/approval/code-owners.ts";
import { digestOf } from "../../core/digest.ts";
import { NO_SHA, type RefSwap } from "../../core/refs.ts";
import type { PolicyContext } from "../../engine/context.ts";
import { readCodeowners } from "../../github/codeowners.ts";
import { enqueuePulls } from "../shared/merge-requests.ts";
import { requestsInto } from "./base-moves.ts";

/**
 * After a branch has moved: has the pull requests into it judged again if its CODEOWNERS changed. This compares the
 * file itself, since a push's webhook can be lost, and lists only some of a long push's files.
 */
export async function enqueueIfOwnersChanged(context: PolicyContext, { ref, from, to }: RefSwap): Promise<void> {
  const { api, repo, store, policy } = context;
  if (to === NO_SHA || !policy.approval.some(asksCodeOwners)) return;
  const open = await requestsInto(context.store.db, context.repo, ref);
  if (open.length === 0) return;
  const ownersAt = async (sha: string): Promise<string> => digestOf([await readCodeowners(api, repo, sha)]);
  if (from === NO_SHA || (await ownersAt(from)) !== (await ownersAt(to))) await enqueuePulls(store, repo, open);
}
