import type { Person } from "../../../core/approval/person.ts";
import type { ApprovalRule } from "../../../core/policy/policy.ts";
import { branchRef, type Move, NO_SHA } from "../../../core/refs.ts";
import type { RepoContext } from "../../../engine/context.ts";
import { ownLogin } from "../../../github/api.ts";
import { listMoves } from "../../../github/ref-history.ts";
import { rewritersOf } from "../on-behalf.ts";
import { KINDS } from "./kinds/index.ts";
import { type GrantTerms, liftedPatterns, onlyBranchOf } from "./terms.ts";

/** The least role that a grant's approver needs. It costs a call only for a grant of one branch. */
export async function leastRoleFor(
  context: RepoContext,
  terms: GrantTerms,
  asker: Person,
): Promise<ApprovalRule["role"]> {
  if (terms.repos || liftedPatterns(terms).length > 0) return "admin";
  const branch = onlyBranchOf(terms);
  return branch && (await isOnlyPusher(context, branch, asker)) ? "write" : KINDS[terms.kind].role;
}

/** A branch's moves since it was made, newest first. Undefined if GitHub's log does not reach back that far. */
export async function movesSinceCreation({ api, repo }: RepoContext, branch: string): Promise<Move[] | undefined> {
  const moves = await listMoves(api, repo, branchRef(branch));
  const creation = moves.findIndex(({ from }) => from === NO_SHA);
  return creation < 0 || moves[0]?.to === NO_SHA ? undefined : moves.slice(0, creation + 1);
}

async function isOnlyPusher(context: RepoContext, branch: string, asker: Person): Promise<boolean> {
  const others = (await movesSinceCreation(context, branch))?.filter(({ by }) => by?.id !== asker.id);
  if (!others || others.length === 0) return others !== undefined;
  // GitHub names the app as the pusher of a force-push that it made for someone.
  const own = await ownLogin(context.github);
  const rewriters = (await rewritersOf(context.repo.id, branchRef(branch)).get(context.store.db)) ?? [];
  return others.every(({ by }) => by?.login === own) && rewriters.every((id) => id === asker.id);
}
