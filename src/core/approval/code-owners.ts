import { CODEOWNERS_PATHS } from "../codeowners/ownership.ts";
import { someOf } from "../policy/conditions/wording.ts";
import { CODE_OWNERS } from "../policy/names.ts";
import type { ApprovalRule } from "../policy/policy.ts";
import type { OwnerGroup, Scope } from "../policy/scope.ts";
import { code, count } from "../text.ts";

export function asksCodeOwners({ from }: ApprovalRule): boolean {
  return from.includes(CODE_OWNERS);
}

/** Turns a rule that asks code owners into plain rules that name people: one for each set of owners. */
export function ownerRules(rule: ApprovalRule, scope: Scope): ApprovalRule[] {
  const named = { ...rule, from: rule.from.filter((name) => name !== CODE_OWNERS) };
  const hasNoFiles = scope.notAbout?.includes("paths");
  if (hasNoFiles && rule.for.length === 0) return [named];

  const { ownership = { problem: "its code owners were not read" } } = scope;
  const owners =
    hasNoFiles && !scope.paths ? { problem: "it changes no files that could have a code owner" } : ownership;
  const rules =
    "problem" in owners
      ? [fallback(named, owners.problem)]
      : owners.groups.flatMap((group) => groupRules(named, group));
  // However few owners there are, the rule still takes `count` people.
  return rules.some(({ count }) => count === rule.count) ? rules : [...rules, named];
}

/** `named` is the rule with only the people that it names besides the code owners. They can answer for any path. */
function groupRules(named: ApprovalRule, { owners, unusable, paths, able }: OwnerGroup): ApprovalRule[] {
  const files = paths.length > 0 ? someOf(paths) : "files that it may change";
  if (unusable.length > 0) {
    const why = `CODEOWNERS gives ${files} to ${someOf(unusable)}, and only \`@login\` or \`@org/team\` can be asked`;
    return [fallback(named, why)];
  }
  if (owners.length === 0) return unownedRules(named, paths, files);
  if (able?.all === 0) {
    const names = someOf(owners.map((name) => `@${name}`));
    return [fallback(named, `CODEOWNERS gives ${files} to ${names}, where no person has write access`)];
  }

  const isAlone = named.from.length === 0;
  const needed = isAlone && able ? Math.min(named.count, able.all) : named.count;
  const stuck =
    isAlone && !named.self && able && able.uninvolved < needed
      ? `. ⚠️ That leaves ${count(able.uninvolved, "owner")}: add one to CODEOWNERS, or have someone else make the change`
      : "";
  const from = [...new Set([...owners, ...named.from])];
  return [{ ...named, from, count: needed, because: `CODEOWNERS gives them ${files}${stuck}` }];
}

/** As on GitHub, a path without owners needs none. CODEOWNERS itself is guarded, or any writer could become an owner. */
function unownedRules(named: ApprovalRule, paths: string[], files: string): ApprovalRule[] {
  const unowned = { ...named, because: `CODEOWNERS names nobody for ${files}` };
  const file = paths.length === 0 ? "CODEOWNERS" : paths.find((path) => CODEOWNERS_PATHS.includes(path));
  if (!file || named.from.length > 0) return [unowned];
  const because = `${code(file)} says who the owners are, and ${paths.length > 0 ? "has none itself" : "may change"}`;
  return [unowned, { ...named, role: "maintain", count: 1, because }];
}

/** Where no owner can be asked, the rule's other people answer, or else an admin. */
function fallback(named: ApprovalRule, because: string): ApprovalRule {
  return named.from.length > 0 ? { ...named, because } : { ...named, role: "admin", count: 1, because };
}
