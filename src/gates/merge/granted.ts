import { isDeepStrictEqual } from "node:util";
import type { Allowance, Item } from "../../core/approval/request.ts";
import { STOPS } from "../../core/policy/actions.ts";
import { branchRef } from "../../core/refs.ts";
import { code, nameOf } from "../../core/text.ts";
import type { ThreadContext } from "../../engine/gate.ts";
import { inputsOf } from "../../engine/inputs.ts";
import type { NewCommits } from "../../github/new-commits.ts";
import type { Pull } from "../../github/pull.ts";
import { retryWhileLagging } from "../../github/read-lag.ts";
import { listMoves } from "../../github/ref-history.ts";
import { hasEntry } from "../../store/ledger.ts";
import { grantAllowance, grantHoldingFiles, grantsCovering, grantsCoveringMove } from "../shared/grants/covering.ts";
import { movesSinceCreation } from "../shared/grants/least-role.ts";
import { findGrant } from "../shared/grants/table.ts";
import type { Grant } from "../shared/grants/terms.ts";
import { recordUse } from "../shared/grants/uses.ts";
import { filesBetween } from "../shared/impact/impact.ts";
import { pullsByCommit } from "../shared/inherited/pull-commits.ts";
import type { MergeRequest } from "../shared/merge-requests.ts";
import { reportBreach } from "../shared/reports/breach.ts";
import { PullInput } from "./inputs.ts";

interface Change {
  pull: Pull;
  base: string;
  mergeBase?: string;
  items: Item[];
  commits: NewCommits;
  /** Those whom webhooks have named as pushers. */
  pushers: number[];
}

/** What a `merge` grant covers. Any other item, such as a migration or a risk gate, needs a yes. */
const COVERED = [...STOPS, "merge", "install-dependency"];

/** The `merge` grant that covers a pull request. It costs no call unless a grant names its author. */
export async function mergeAllowance(context: ThreadContext, change: Change): Promise<Allowance | undefined> {
  const { pull, base, mergeBase, items } = change;
  const { author } = pull;
  if (!author.bot || pull.fork || pull.base !== base || !mergeBase) return undefined;
  if (items.some(({ id }) => !COVERED.includes(id)) || change.pushers.some((id) => id !== author.id)) return undefined;
  const grants = await grantsCovering(context, { kind: "merge", name: base, by: author });
  if (grants.length === 0 || (await mayBringOthersCommits(context, change))) return undefined;
  if (!(await hasOnlyAuthorPushed(context, pull))) return undefined;
  const grant = grantHoldingFiles(context, grants, await filesBetween(context, mergeBase, pull.head));
  return grant && grantAllowance([grant.id]);
}

/** Records the use of the grant under which a pull request was merged, or a breach if the grant was over by then. */
export async function recordGrantedMerge(
  context: ThreadContext,
  { id, state, facts, decision }: MergeRequest,
): Promise<void> {
  const { pull } = context.thread;
  const grantId = decision?.verdict.allowance?.grantId;
  if (state !== "done" || !pull || !grantId) return;
  const key = `granted:${context.repo.id}:${id}`;
  if (await hasEntry(context.store.db, key)) return;
  const { number, mergedBy } = pull;
  const sha = pull.mergeCommit ?? pull.head;
  if (!(await wasInForce(context, grantId, pull, facts.base))) {
    const text = `#${number} was merged into ${code(facts.base)} when the grant ${code(grantId)} was no longer in force, before Kotharo could take back its passing check.`;
    return reportBreach(context, { key: `late-merge:${id}`, action: "merge", by: mergedBy, sha, pull: number, text });
  }
  await recordUse(context, {
    ...{ grantId, key, action: "merge", by: pull.author, thread: number },
    ...{ name: facts.base, before: facts.compared?.baseSha, after: sha },
    text: `#${number} by ${nameOf(pull.author)} was merged into ${code(facts.base)} at ${code(pull.head)}.`,
  });
}

/** Whether a grant, or its renewal, was in force at the merge. If it is over now, GitHub's activity log gives the time. */
async function wasInForce(
  context: ThreadContext,
  grantId: string,
  { author, mergeCommit }: Pull,
  base: string,
): Promise<boolean> {
  const paths = (await findGrant(context.store.db, grantId))?.terms.paths?.toSorted();
  // Each of these grants covers the author and the branch, so one with the same paths covers the pull request too.
  const hasIt = (grants: Grant[]): boolean =>
    grants.some(({ terms }) => isDeepStrictEqual(terms.paths?.toSorted(), paths));
  if (hasIt(await grantsCovering(context, { kind: "merge", name: base, by: author }))) return true;
  const landing = (await listMoves(context.api, context.repo, branchRef(base))).find(({ to }) => to === mergeCommit);
  return landing !== undefined && hasIt(await grantsCoveringMove(context, "merge", { ...landing, by: author }));
}

/** An app's branch can start from someone's commits. Any writer can then bring them in, by changing its base. */
async function mayBringOthersCommits({ repo, store }: ThreadContext, { pull, commits }: Change): Promise<boolean> {
  if (pull.retargetedAt !== undefined || commits.cutOff) return true;
  const holders = await pullsByCommit(store.db, repo.id, commits.shas);
  return [...holders.values()].some(([first]) => first !== pull.number);
}

/** The activity log may lag, so it counts only if it shows the head, or the tip that the author's last push began at. */
async function hasOnlyAuthorPushed(context: ThreadContext, { branch, head, author }: Pull): Promise<boolean> {
  const moves = await movesSinceCreation(context, branch);
  const logged = moves?.[0]?.to;
  const isAnnounced = inputsOf(context, PullInput).some(
    (push) => push.head === head && push.pusher === author.id && push.earlier === logged,
  );
  if (moves && (logged === head || isAnnounced)) return moves.every(({ by }) => by?.id === author.id);
  retryWhileLagging(context.api, `who pushed to ${branch}`, context.thread.createdAt);
  return false;
}
