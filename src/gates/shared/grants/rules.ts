import { whyApplies } from "../../../core/approval/applying.ts";
import { asksCodeOwners } from "../../../core/approval/code-owners.ts";
import { whyNotHuman } from "../../../core/approval/person.ts";
import type { Involved } from "../../../core/approval/request.ts";
import { ruleKey, whyNotApprover, whyNotProof } from "../../../core/approval/rules.ts";
import type { Action } from "../../../core/policy/actions.ts";
import type { ConditionName } from "../../../core/policy/conditions/index.ts";
import { pathGlobs, withoutSlashes } from "../../../core/policy/glob.ts";
import { DEFAULT_RULE, rulesFor } from "../../../core/policy/match.ts";
import type { ApprovalRule, Policy } from "../../../core/policy/policy.ts";
import { whyUntranslatable } from "../../../core/policy/ruleset-patterns.ts";
import type { Scope } from "../../../core/policy/scope.ts";
import { fullName } from "../../../core/repo.ts";
import { KINDS } from "./kinds/index.ts";
import { globsMayOverlap } from "./kinds/ref-globs.ts";
import { type Grant, type GrantTerms, liftedPatterns, type RepoAndPolicy } from "./terms.ts";

/** What a merge into a long-lived branch can ask for. */
const MERGE_ACTIONS: Action[] = ["merge", "install-dependency", "run-migration", "pass-risk-gate"];

/** The actions that a grant stands for, the main one first. Making branches short-lived lifts the hold on merges too. */
export function actionsOfGrant(terms: GrantTerms): [Action, ...Action[]] {
  return [...KINDS[terms.kind].actions, ...(liftedPatterns(terms).length > 0 ? MERGE_ACTIONS : [])];
}

/**
 * What the conditions of approval rules are tested against. A grant stands for changes that nobody has seen yet, so it
 * takes every rule whose conditions one of them could match.
 */
export function scopeOfGrant(terms: GrantTerms, policy: Policy): Scope {
  const { kind, globs, paths } = terms;
  const { about } = KINDS[kind];
  const mayMeet = (name: ConditionName, own: string[], expand: (glob: string) => string | string[]): boolean => {
    const conditions = policy.approval
      .map(({ when }) => when?.[name]?.flatMap(expand))
      .filter((list) => list !== undefined);
    return mayMatch(own.flatMap(expand), conditions);
  };
  const asPattern = about === "environments" ? withoutSlashes : (glob: string): string => glob;
  const areNames = globs.every((glob) => !/[*?[{(\\]/.test(glob));
  const isClear = about && !mayMeet(about, globs, asPattern);
  const arePathsClear = paths && !policy.approval.some(asksCodeOwners) && !mayMeet("paths", paths, pathGlobs);
  const others = (["branches", "environments"] as const).filter((name) => name !== about);
  return {
    ...(about && (areNames || isClear) && { [about]: globs }),
    paths: arePathsClear ? paths : undefined,
    notAbout: actionsOfGrant(terms).includes("merge") || about === "environments" ? others : [...others, "paths"],
  };
}

/** The settings' approval rules for every action that a grant stands for. */
export function rulesForGrant(terms: GrantTerms, { repo, policy }: RepoAndPolicy): ApprovalRule[] {
  const scope = scopeOfGrant(terms, policy);
  return actionsOfGrant(terms)
    .flatMap((action) => rulesFor(policy, fullName(repo), action))
    .filter((rule) => whyApplies(rule, scope));
}

/** A rule that a grant's yeses do not meet. It may be another repo's, or newer than the grant. */
export function ruleUnmetBy(grant: Grant, where: RepoAndPolicy): ApprovalRule | undefined {
  const yeses = grant.yeses.filter(({ by }) => !whyNotHuman(by, where.policy));
  const met = yeses.length === grant.yeses.length && grant.repoId === where.repo.id ? grant.rulesMet : [];
  const involved: Involved[] = [{ id: grant.requester.id, as: "requester" }];
  return [DEFAULT_RULE, ...rulesForGrant(grant.terms, where)].find((rule) => {
    const counted = yeses.filter(
      ({ by, via, role, teams }) =>
        !whyNotApprover(rule, by, { role, teams }, involved) &&
        !whyNotProof(rule, { source: "", by, via, at: grant.startedAt }, involved),
    );
    return !met.includes(ruleKey(rule)) && new Set(counted.map(({ by }) => by.id)).size < rule.count;
  });
}

/** False only if nothing that the globs match can meet any of the conditions. */
function mayMatch(globs: string[], conditions: string[][]): boolean {
  const [own = [], ...wanted] = [globs, ...conditions].map((list) => {
    const positive = list.filter((glob) => !glob.startsWith("!")).map((glob) => glob.toLowerCase());
    return positive.length > 0 ? positive : ["**"];
  });
  return wanted
    .flat()
    .some((a) => own.some((b) => whyUntranslatable(a) || whyUntranslatable(b) || globsMayOverlap(a, b)));
}
