import { randomUUID } from "node:crypto";
import type { Person } from "../../core/approval/person.ts";
import { BadClause, matchesRepo } from "../../core/clauses.ts";
import { digestOf } from "../../core/digest.ts";
import type { Policy } from "../../core/policy/policy.ts";
import { count } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import { withAskLock } from "../../engine/ask.ts";
import type { PolicyContext, RepoContext } from "../../engine/context.ts";
import { type RequestLimit, whyTooMany } from "../../engine/requests/limits.ts";
import { addAndEnqueue } from "../../engine/requests/make.ts";
import { listRulesets } from "../../github/rulesets.ts";
import { grantsInForce, longestDays } from "../shared/grants/in-force.ts";
import type { WantedGrant } from "../shared/grants/lifecycle.ts";
import { MOST_RULESETS, rulesetsToAdd } from "../shared/grants/openings.ts";
import { grantsAround } from "../shared/grants/table.ts";
import { bypassActorOf, type Grant, type GrantTerms } from "../shared/grants/terms.ts";
import { findGrantee } from "./grantee.ts";
import { defaultDuration, whyNotGrantable } from "./limits.ts";
import type { TypedGrant } from "./parse.ts";
import { type GrantFacts, type GrantRequest, grantRequests } from "./requests.ts";

// Asking for grants, with or without a thread: `parseGrant` and `resolveGrant` or `renewalOf`, then `askForGrants`.
// Each throws `BadClause` if no request can be made. To list grants see `listGrants`, and to end one `endGrant`.

const GRANT_LIMIT: RequestLimit = { noun: "grant requests", person: 20, repo: 100 };
export const MOST_GRANTS_IN_ONE_REQUEST = 20;

/** Looks up the grantee, and fills in the default time. `asker` is who `to me` means. */
export async function resolveGrant(context: PolicyContext, typed: TypedGrant, asker: Person): Promise<WantedGrant> {
  const durationMs = typed.durationMs === undefined ? defaultDuration(context.policy) : typed.durationMs;
  const terms = { ...typed, to: await findGrantee(context, typed, asker), durationMs };
  const same = (await grantsAround(context.store.db, context.repo)).find(
    (grant) => grant.repoId === context.repo.id && coverageKey(grant.terms) === coverageKey(terms),
  );
  return { terms, renews: same?.id };
}

/** The same grant again, for as long as before or as `max_days` now allows. It may have ended. */
export function renewalOf({ id, terms }: Grant, policy: Policy): WantedGrant {
  const days = longestDays(terms, policy)?.value;
  const durationMs = days ? Math.min(days * DAY_MS, terms.durationMs ?? Number.POSITIVE_INFINITY) : terms.durationMs;
  return { terms: { ...terms, durationMs }, renews: id };
}

/**
 * Makes one request for all of `facts.wanted`, or gives the open one for the same. It has no thread, so it is answered
 * on its web page. The caller checks that the requester has write access; `judgeNow` waits for its verdict.
 */
export function askForGrants(context: PolicyContext, facts: GrantFacts): Promise<GrantRequest> {
  return withAskLock(context, async () => {
    const same = await findSameGrantRequest(context, facts);
    if (same) return same;
    await checkGrantRequest(context, facts);
    const draft = { repoId: context.repo.id, key: randomUUID(), sha: null, facts, createdAt: context.api.now() };
    return addAndEnqueue(context, grantRequests, draft);
  });
}

/** A denied one counts, so that asking again does not get round the denial. */
export async function findSameGrantRequest(
  { store, repo }: RepoContext,
  { wanted }: GrantFacts,
): Promise<GrantRequest | undefined> {
  const keyOf = (all: WantedGrant[]): string =>
    all
      .map(({ terms }) => `${coverageKey(terms)} ${terms.durationMs}`)
      .sort()
      .join();
  return (await grantRequests.open(store.db, repo.id)).find(({ facts }) => keyOf(facts.wanted) === keyOf(wanted));
}

export async function checkGrantRequest(context: PolicyContext, { wanted, requester }: GrantFacts): Promise<void> {
  if (wanted.length === 0 || wanted.length > MOST_GRANTS_IN_ONE_REQUEST)
    throw new BadClause(`one request holds 1 to ${MOST_GRANTS_IN_ONE_REQUEST} grants`);
  const open = await grantRequests.open(context.store.db, context.repo.id);
  const why =
    wanted.map(({ terms }) => whyNotGrantable(context, terms)).find(Boolean) ??
    whyTooMany(GRANT_LIMIT, open, ({ facts }) => facts.requester.id === requester.id)?.replace(/\.$/, "") ??
    (await whyNoRoom(context, wanted));
  if (why) throw new BadClause(why);
}

/** Counts only in this repo. Where a grant with `in` finds no room, that repo gets a report. */
async function whyNoRoom(context: PolicyContext, wanted: WantedGrant[]): Promise<string | undefined> {
  const { api, repo, store } = context;
  const before = await grantsInForce(store.db, context, api.now());
  const here = wanted.filter(({ terms }) => !terms.repos || matchesRepo(terms.repos, repo));
  const needed = rulesetsToAdd(before, [...before, ...here.map(({ terms }) => ({ id: "", terms }))]);
  const used = needed > 0 ? ((await listRulesets(api, repo))?.length ?? 0) : 0;
  if (used + needed <= MOST_RULESETS) return undefined;
  return `it needs ${count(needed, "more ruleset")}, but this repo has ${used} of the ${MOST_RULESETS} that GitHub allows. End a grant to a person, team or app, or remove another ruleset`;
}

/** Equal for grants that cover the same, however long and for whatever reason. */
export function coverageKey({ kind, globs, to, repos, paths }: GrantTerms): string {
  return digestOf([
    kind,
    globs.toSorted(),
    to.type,
    "id" in to && to.id,
    bypassActorOf(to),
    repos?.toSorted(),
    paths?.toSorted(),
  ]);
}
