import { z } from "zod";
import { standingDenials } from "../../core/approval/denials.ts";
import { Person } from "../../core/approval/person.ts";
import { isSameSwap, RefSwap } from "../../core/refs.ts";
import type { Repo } from "../../core/repo.ts";
import type { Request } from "../../core/request.ts";
import { DAY_MS } from "../../core/time.ts";
import type { RepoContext } from "../../engine/context.ts";
import { CommitRange } from "../../github/ref-history.ts";
import { type GateRequests, gateRequests } from "../../store/requests.ts";
import type { Db } from "../../store/store.ts";
import { CommitsBrought } from "../shared/commits-brought.ts";
import { ChangeImpact } from "../shared/impact/impact.ts";

export const REQUEST_DAYS = 7;

const Staged = z.object({
  /** The staging branch, in full. */
  ref: z.string(),
  /** The id of the request made by the previous push to the staging branch. */
  replaces: z.string().optional(),
  /** Those who made the pushes that this one replaced. */
  earlierPushers: z.array(z.number()),
});

export const Loss = z.object({
  /** What the ref holds now and would not afterwards. For a deletion: what the default branch lacks. */
  lost: CommitRange,
  gained: CommitRange.optional(),
  /** An annotated tag would become a plain one. */
  dropsAnnotation: z.boolean(),
  /** Open pull requests come from the branch or go into it. */
  inUse: z.boolean(),
  /** For a clean rebase: the long-lived branch against which the old and the new tip make the same change. */
  sameAgainst: z.string().optional(),
});
export type Loss = z.infer<typeof Loss>;

/** The change of one ref. */
const RefChange = z.object({
  swap: RefSwap,
  /** Read once, as commits do not change. */
  loss: Loss.optional(),
  /** For a long-lived branch, with the digest of the policy that it was read under. */
  impact: ChangeImpact.extend({ policy: z.string() }).optional(),
  /** For a long-lived branch: the commits and pull requests that it would bring. */
  brings: CommitsBrought.optional(),
  /** A pull request among those whose denial blocks it. */
  deniedPull: z.number().optional(),
  /** For a deletion: the merged pull request whose yes covers it. */
  coveredBy: z.number().optional(),
  /** The grant that covers it, if no merge does. */
  grantId: z.string().optional(),
});
export type RefChange = z.infer<typeof RefChange>;

/** Changes that are made together or not at all. Their swaps never change: other content is another request. */
const RefFacts = z.object({
  kind: z.enum(["force-push", "delete", "move-tag", "restore"]),
  changes: z.array(RefChange).min(1),
  /** Missing for a push whose author GitHub did not tell. */
  requester: Person.optional(),
  backup: z.boolean(),
  /** For a request made by a push. */
  staged: Staged.optional(),
  /** For a request made with an agent key. Its commits may be held by upload refs. */
  agent: z.object({ why: z.string().optional() }).optional(),
});
export type RefFacts = z.infer<typeof RefFacts>;

export type RefRequest = Request<RefFacts>;

export const refRequests: GateRequests<RefRequest> = gateRequests("ref", z.object({ facts: RefFacts }));

/** The ids of everyone who asked for the change or pushed towards it. */
export function askers({ requester, staged }: RefFacts): number[] {
  return [...new Set([...(requester ? [requester.id] : []), ...(staged?.earlierPushers ?? [])])];
}

export function isExpired(request: RefRequest, now: number): boolean {
  return now >= request.createdAt + REQUEST_DAYS * DAY_MS;
}

export function swapsOf({ changes }: RefFacts): RefSwap[] {
  return changes.map(({ swap }) => swap);
}

export function hasSwap(facts: RefFacts, swap: RefSwap): boolean {
  return swapsOf(facts).some((own) => isSameSwap(own, swap));
}

/** True also for a request that is `blocked`, since that state hides a denial. */
export function hasDenial({ decision }: RefRequest): boolean {
  return decision !== undefined && standingDenials(decision.verdict).length > 0;
}

/** Each swap with the id of its backup: the request's own id, followed by two digits if there are several. */
export function partsOf(id: string, facts: RefFacts): { id: string; swap: RefSwap }[] {
  return swapsOf(facts).map((swap, index, all) => ({
    id: all.length === 1 ? id : id + String(index + 1).padStart(2, "0"),
    swap,
  }));
}

/** The open requests that would change one of these refs, or were made by a push to one. */
export async function requestsOn(db: Db, repo: Repo, ...refs: string[]): Promise<RefRequest[]> {
  const open = await refRequests.openWith(db, repo.id, ...refs);
  return open.filter(({ facts }) => [...swapsOf(facts), facts.staged].some((one) => one && refs.includes(one.ref)));
}

/** The other open requests that would change one of this request's refs. */
export async function requestsBeside({ store, repo }: RepoContext, { id, facts }: RefRequest): Promise<RefRequest[]> {
  const all = await requestsOn(store.db, repo, ...swapsOf(facts).map(({ ref }) => ref));
  return all.filter((other) => other.id !== id);
}
