import { BadClause } from "../../core/clauses.ts";
import type { Request } from "../../core/request.ts";
import { code } from "../../core/text.ts";
import { type AskContext, type AskHandler, type AskOf, AskRefused, type NoRequest, runNow } from "../../engine/ask.ts";
import type { PolicyContext, RepoContext } from "../../engine/context.ts";
import { REPO } from "../../engine/inputs.ts";
import { ofRepo } from "../../engine/subjects.ts";
import { findFreeze } from "../shared/freezes.ts";
import { globsContain } from "../shared/grants/kinds/ref-globs.ts";
import type { WantedGrant } from "../shared/grants/lifecycle.ts";
import { appliesTo, type GrantTerms, liftedPatterns } from "../shared/grants/terms.ts";
import { termsText, untilText } from "../shared/grants/text.ts";
import { askForGrants, resolveGrant } from "./ask.ts";
import { whyNotGrantable } from "./limits.ts";
import { type ListedGrant, listGrants } from "./list.ts";
import { parseGrant } from "./parse.ts";
import { grantRequests } from "./requests.ts";

/** A grant older than this has had its rulesets written, so the agent need not wait for the repo's job. */
const FRESH_MS = 60_000;

/** `kotharo ask grant …`. */
export const grantAsks: AskHandler<AskOf<"grant">> = {
  isFreezable: () => false,

  ask: (context, { terms }) =>
    orRefused(async () => {
      const { wanted, given } = await readAsk(context, terms);
      return given ?? askForGrants(context, { wanted: [wanted], requester: context.asker, why: context.why });
    }),

  clearance: (context, { terms }) =>
    orRefused(async () => {
      const { given } = await readAsk(context, terms);
      return { cleared: given !== undefined, reason: given?.reason ?? "No grant in force covers that." };
    }),
};

/** An agent pushes as soon as it hears of a grant, so the repo's rulesets have to be open by then. */
export async function openRulesetsFirst(context: RepoContext, { gate, changedAt }: Request): Promise<void> {
  if (gate === grantRequests.gate && Date.now() - changedAt < FRESH_MS)
    await runNow(context, ofRepo(REPO, context.repo));
}

/**
 * A grant in force that already gives all that `terms` would. With `minMs`, it must have been given for that long or
 * more. Throws `BadClause` if the terms cannot be granted, or if only a freeze keeps such a grant out of force.
 */
export async function findGiven(
  context: PolicyContext,
  terms: GrantTerms,
  minMs: number | null = 0,
): Promise<ListedGrant | undefined> {
  const { api, repo, store } = context;
  const why = whyNotGrantable(context, terms);
  if (why) throw new BadClause(why);
  const endless = Number.POSITIVE_INFINITY;
  const given = (await listGrants(store.db, context, api.now())).filter(
    ({ grant }) =>
      (terms.repos !== undefined || appliesTo(grant, repo)) &&
      includes(grant.terms, terms) &&
      (grant.terms.durationMs ?? endless) >= (minMs ?? endless),
  );
  const inForce = given.find(({ whyNot }) => !whyNot);
  if (!inForce && given[0] && (await findFreeze(store.db, repo.id)))
    throw new BadClause(`the grant ${code(given[0].grant.id)} gives that, but a freeze suspends it until the thaw`);
  return inForce;
}

async function readAsk(context: AskContext, text: string): Promise<{ wanted: WantedGrant; given?: NoRequest }> {
  const typed = parseGrant(text);
  const wanted = await resolveGrant(context, typed, context.asker);
  const found = await findGiven(context, wanted.terms, typed.durationMs);
  const given = found && {
    title: `let ${termsText(wanted.terms)}`,
    reason: `No new yes is needed: the grant ${code(found.grant.id)} is in force ${untilText(found.grant, found.until)}.`,
  };
  return { wanted, given };
}

/** Whether `outer` lets everything that `inner` would. When in doubt it says no, which costs only a yes. */
function includes(outer: GrantTerms, inner: GrantTerms): boolean {
  const isSame = (one?: string[], other?: string[]): boolean => String(one?.toSorted()) === String(other?.toSorted());
  const { to } = outer;
  const isWithin = (glob: string): boolean =>
    outer.globs.includes(glob) ||
    (inner.kind !== "deploy" && !liftedPatterns(inner).includes(glob) && globsContain(outer.globs, glob));
  return (
    outer.kind === inner.kind &&
    (to.type === "anyone" || (to.type === inner.to.type && to.id === inner.to.id)) &&
    (!outer.paths || isSame(outer.paths, inner.paths)) &&
    (!inner.repos || isSame(outer.repos, inner.repos)) &&
    inner.globs.every(isWithin)
  );
}

async function orRefused<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof BadClause)) throw error;
    throw new AskRefused(`No request was made: ${error.message.replaceAll("/kotharo grant ", "kotharo ask grant ")}.`);
  }
}
