import { z } from "zod";
import { originText } from "../../../core/policy/describe.ts";
import { isCodingAgent } from "../../../core/policy/match.ts";
import type { Policy, Sourced } from "../../../core/policy/policy.ts";
import { code } from "../../../core/text.ts";
import { checkpoints } from "../../../store/checkpoints.ts";
import type { Db } from "../../../store/store.ts";
import { findFreeze } from "../freezes.ts";
import { KINDS } from "./kinds/index.ts";
import { ruleUnmetBy } from "./rules.ts";
import { grantsAround } from "./table.ts";
import { appliesTo, expiryUnder, type Grant, type GrantTerms, type RepoAndPolicy } from "./terms.ts";

/** By grant id: why GitHub would not take its ruleset in this repo. `/kotharo recheck` forgets these. */
export const refusedGrants = checkpoints("repo", "refused-grant", z.string());

/** A grant as it stands in one repo. */
export interface GrantStanding {
  grant: Grant;
  /** Undefined if it lasts until it is ended. */
  until?: number;
  /** Why it is not in force there now, as Markdown without a full stop. */
  whyNot?: string;
}

/** Every unended grant that names a repo, oldest first. It makes no call to GitHub. */
export async function grantStandings(db: Db, where: RepoAndPolicy, now: number): Promise<GrantStanding[]> {
  const { repo, policy } = where;
  const grants = (await grantsAround(db, repo)).filter((grant) => appliesTo(grant, repo));
  if (grants.length === 0) return [];
  const isFrozen = (await findFreeze(db, repo.id)) !== undefined;
  const refusals = await refusedGrants.all(db, repo.id);
  return grants.map((grant) => {
    const until = expiryUnder(grant, policy);
    const refusal = refusals.get(grant.id);
    const reasons = [
      grant.restoredAt !== undefined && "the database was restored from a backup",
      until !== undefined && now >= until && "it has expired",
      whyBarred(grant, where),
      refusal && `GitHub refused its ruleset: ${code(refusal)}`,
      isFrozen && "the repo is frozen",
    ];
    return { grant, until, whyNot: reasons.find((reason) => typeof reason === "string") };
  });
}

export async function grantsInForce(db: Db, where: RepoAndPolicy, now: number): Promise<Grant[]> {
  return (await grantStandings(db, where, now)).filter(({ whyNot }) => !whyNot).map(({ grant }) => grant);
}

/** Why a repo's settings rule out a grant on these terms. */
export function whyForbidden({ kind, to }: GrantTerms, policy: Policy): string | undefined {
  const forbidden = policy.grants.forbid.find(({ value }) => value === kind);
  if (forbidden) return `${code(originText(forbidden.origin))} forbids ${code(kind)} grants`;
  if (
    KINDS[kind].goesTo === "app" &&
    to.type === "app" &&
    isCodingAgent(policy, { id: to.id, login: to.name, bot: true })
  )
    return `${code(to.name)} is a coding agent, which never gets ${code(kind)}`;
  return KINDS[kind].whyRuledOut?.(policy);
}

/** Why a repo's settings keep an approved grant out of force. They may be another repo's, or stricter than they were. */
export function whyBarred(grant: Grant, where: RepoAndPolicy): string | undefined {
  const unmet = ruleUnmetBy(grant, where);
  return (
    whyForbidden(grant.terms, where.policy) ??
    (unmet && `its yes does not meet the approval rule in ${code(originText(unmet.origin))}`)
  );
}

/** The longest that a grant on these terms may last, by its kind or by the settings. Undefined if there is no limit. */
export function longestDays({ kind, to }: GrantTerms, { grants: { maxDays } }: Policy): Sourced<number> | undefined {
  const own = to.type === "app" ? undefined : KINDS[kind].longestDays;
  return own === undefined || (maxDays && maxDays.value < own) ? maxDays : { value: own, origin: { layer: "default" } };
}
