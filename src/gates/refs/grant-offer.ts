import type { Item } from "../../core/approval/request.ts";
import { ruleKey, rulesOf } from "../../core/approval/rules.ts";
import { ruleText } from "../../core/cards/needs.ts";
import type { Note } from "../../core/cards/view.ts";
import { DEFAULT_RULE } from "../../core/policy/match.ts";
import type { ApprovalRule } from "../../core/policy/policy.ts";
import { literalGlob, whyUntranslatable } from "../../core/policy/ruleset-patterns.ts";
import type { Scope } from "../../core/policy/scope.ts";
import { classOf, shortName } from "../../core/refs.ts";
import { fullName } from "../../core/repo.ts";
import { count, list } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import type { GateContext } from "../../engine/gate.ts";
import { longestDays, whyForbidden } from "../shared/grants/in-force.ts";
import { leastRoleFor } from "../shared/grants/least-role.ts";
import { startGrants, type WantedGrant } from "../shared/grants/lifecycle.ts";
import { rulesForGrant } from "../shared/grants/rules.ts";
import { type GrantTerms, onlyBranchOf } from "../shared/grants/terms.ts";
import { startedText } from "../shared/grants/text.ts";
import { allowanceOf } from "./allowance.ts";
import type { RefFacts, RefRequest } from "./facts.ts";

export const OFFER = "grant";

/** The grants that a force-push's card offers along with it: one for each branch, until its pull request ends. */
function offeredGrants(context: GateContext, { kind, changes }: RefFacts): WantedGrant[] {
  const isOffered = kind === "force-push" && changes.every(({ swap }) => classOf(context, swap.ref) === "short-lived");
  return (isOffered ? changes : []).map(({ swap }) => {
    const globs = [literalGlob(shortName(swap.ref))];
    const terms: GrantTerms = { kind: "rewrite", globs, to: { type: "anyone" }, durationMs: null };
    return { terms: { ...terms, durationMs: (longestDays(terms, context.policy)?.value ?? 0) * DAY_MS } };
  });
}

/**
 * The optional item of a force-push's card. It has the rules of the `first` branch's force-push, so there is none where
 * a grant would take more.
 */
export async function readOffer(
  context: GateContext,
  facts: RefFacts,
  first: { items: Item[]; scope: Scope } | undefined,
): Promise<Item[]> {
  const { requester } = facts;
  const all = offeredGrants(context, facts).map(({ terms }) => terms);
  const [[sample], [forcePush]] = [all, first?.items ?? []];
  const isPlain = (terms: GrantTerms): boolean =>
    onlyBranchOf(terms) !== undefined && !whyUntranslatable(terms.globs[0] ?? "");
  if (!sample || !forcePush || !requester) return [];
  if (!all.every(isPlain) || allowanceOf(facts) || whyForbidden(sample, context.policy)) return [];
  const rules = rulesOf(forcePush, context.policy, fullName(context.repo), first?.scope);
  const asked = [DEFAULT_RULE, ...rules].map(ruleKey);
  if (all.flatMap((terms) => rulesForGrant(terms, context)).some((rule) => !asked.includes(ruleKey(rule)))) return [];

  const roles: ApprovalRule["role"][] = [];
  for (const terms of all) roles.push(await leastRoleFor(context, terms, requester));
  const [what, it] = all.length === 1 ? ["this branch", "it"] : ["these branches", "each"];
  const days = count((sample.durationMs ?? 0) / DAY_MS, "day");
  const text = `And let ${what} be rewritten until ${it} merges: anyone with write access may force-push or delete ${it}, for ${days} at most, and every old tip is saved`;
  const role = roles.find((one) => one !== "write");
  return [{ ...forcePush, id: OFFER, kind: "named", optional: true, role, text }];
}

/** Makes the offered grants if the yes named them. Gives what the ended card says about that. */
export async function acceptOffer(context: GateContext, request: RefRequest): Promise<Note[]> {
  const { requester } = request.facts;
  const { items = [], answers = [] } = request.decision?.verdict ?? {};
  const offer = items.find(({ item }) => item.id === OFFER);
  if (!offer || !requester) return [];
  if (!offer.met) {
    const wasWanted = answers.some(({ answer }) => !answer.withdrawn && answer.covers.includes(OFFER));
    const lacking = list(offer.needs.filter(({ met }) => !met).map(({ rule }) => ruleText(rule)));
    const page = `No grant was made, since that needs ${lacking}.`;
    return wasWanted
      ? [{ page, card: `${page} To ask for it again, comment \`/kotharo grant rewrite <branch>\`.` }]
      : [];
  }
  const wanted = offeredGrants(context, request.facts);
  return (await startGrants(context, request, { wanted, requester, approved: [offer] })).map(startedText);
}
