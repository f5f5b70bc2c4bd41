import { patternsOf } from "../../core/policy/match.ts";
import { branchRef } from "../../core/refs.ts";
import { code, list } from "../../core/text.ts";
import type { ThreadContext } from "../../engine/gate.ts";
import { THREAD } from "../../engine/inputs.ts";
import { ofRepo, sendInput } from "../../engine/subjects.ts";
import { describeError, isRefusal } from "../../github/errors.ts";
import { listOpenPulls } from "../../github/list-pulls.ts";
import type { Pull } from "../../github/pull.ts";
import { retargetPull } from "../../github/pulls.ts";
import { pullsFrom } from "../../github/ref-history.ts";
import { readRef } from "../../github/refs.ts";
import type { MergeRequest } from "../shared/merge-requests.ts";
import { recordBranchDeleted } from "../shared/merged-branches.ts";
import { deleteBranch } from "../shared/rest-swaps.ts";

/** Deletes a merged branch if its card said so, or replies why not. The app's ruleset stops GitHub from doing this. */
export async function deleteMergedBranch(context: ThreadContext, { id, state, facts }: MergeRequest): Promise<void> {
  const { api, repo } = context;
  const { pull } = context.thread;
  if (state !== "done" || !pull || !facts.deletesBranch) return;
  const ref = branchRef(pull.branch);
  const tip = await readRef(api, repo, ref);
  if (!tip) return;

  const why =
    (await whyKeep(context, pull, tip)) ??
    (await retargetDependents(context, pull)) ??
    ((await deleteBranch(context, id, ref, pull.head)) ? undefined : "GitHub refused, probably for another ruleset");
  if (!why) return recordBranchDeleted(context, id, pull);
  const kept = `The merged branch ${code(pull.branch)} was not deleted: ${why}.`;
  const next = `When it can go, comment ${code(`/kotharo delete branch ${pull.branch}`)}.`;
  await replyIn(context, pull, pull.number, `${kept} ${next}`);
}

async function whyKeep(context: ThreadContext, pull: Pull, tip: string): Promise<string | undefined> {
  const { api, repo } = context;
  if (!context.deletesMergedBranches) return "the repo no longer deletes merged branches";
  if (patternsOf(context.policy, repo.defaultBranch, pull.branch).length > 0) return "it is now long-lived";
  if (tip !== pull.head) return "it has moved since the merge";
  const others = (await pullsFrom(api, repo, pull.branch, "open")).filter(({ number }) => number !== pull.number);
  return others.length > 0 ? `it is also the branch of ${list(others.map(({ number }) => `#${number}`))}` : undefined;
}

/** Moves the pull requests into a merged branch to that branch's own base, as GitHub does. Gives a reason if any stay. */
async function retargetDependents(context: ThreadContext, pull: Pull): Promise<string | undefined> {
  const { api, repo } = context;
  const refusals = new Map<number, string>();
  for (const number of await listOpenPulls(api, repo, pull.branch)) {
    await retargetPull(api, repo, number, pull.base).catch((error: unknown) => {
      if (!isRefusal(error)) throw error;
      refusals.set(number, describeError(error));
    });
  }
  if (refusals.size === 0) return undefined;

  // GitHub also refuses to retarget a pull request that has just closed, so list the open ones again.
  const left = await listOpenPulls(api, repo, pull.branch);
  for (const number of left) {
    const refusal = refusals.get(number);
    const cause = `#${pull.number} merged ${code(pull.branch)} into ${code(pull.base)}, but this pull request could not be moved there${refusal ? `: ${code(refusal)}` : ""}.`;
    await replyIn(context, pull, number, `${cause} Change its base, or merging it will not reach ${code(pull.base)}.`);
  }
  return left.length > 0 ? `it is still the base of ${list(left.map((number) => `#${number}`))}` : undefined;
}

function replyIn({ repo, store }: ThreadContext, merged: Pull, thread: number, body: string): Promise<void> {
  const key = `branch-kept:${merged.number}`;
  return store.transaction((session) => sendInput(session, ofRepo(THREAD, repo, thread), key, { kind: "reply", body }));
}
