import { asksCodeOwners } from "../../../core/approval/code-owners.ts";
import { ruleKey } from "../../../core/approval/rules.ts";
import { HOW_TO_UNDO_RULE, ruleText } from "../../../core/cards/needs.ts";
import type { Section } from "../../../core/cards/view.ts";
import { matchesRepo } from "../../../core/clauses.ts";
import { originText } from "../../../core/policy/describe.ts";
import type { ApprovalRule, Policy } from "../../../core/policy/policy.ts";
import type { Repo } from "../../../core/repo.ts";
import { bullets, code, paragraphs } from "../../../core/text.ts";
import type { GateContext } from "../../../engine/gate.ts";

/** A warning for the approval rules that a change adds and that too few people in this repo could meet. */
export async function lockoutSections(context: GateContext, after: Policy): Promise<Section[]> {
  const { repo, people } = context;
  const keyOf = (rule: ApprovalRule): string => `${rule.for} ${ruleKey(rule)} ${JSON.stringify(rule.when)}`;
  const known = new Set(rulesInRepo(context.policy, repo).map(keyOf));

  const lines: string[] = [];
  for (const added of rulesInRepo(after, repo).filter((one) => !known.has(keyOf(one)))) {
    // Who the owners are depends on each change, and an admin answers where there are none.
    const rule = asksCodeOwners(added) ? { ...added, from: [] } : added;
    // Under `self = false` it takes one more person, for the times when one of them is the author.
    if (await people.canMeet({ ...rule, count: rule.count + Number(!rule.self) }, [], after)) continue;
    const why =
      !rule.self && (await people.canMeet(rule, [], after))
        ? "With `self = false`, too few people are left to approve what one of them opens, pushes to or asks for."
        : "Too few such people have write access.";
    lines.push(`${code(originText(rule.origin))} needs ${ruleText(added)}. ${why}`);
  }
  if (lines.length === 0) return [];
  return [{ title: "⚠️ This could lock you out", body: paragraphs(bullets(lines), HOW_TO_UNDO_RULE), open: true }];
}

/** Without the approval rules that are for other repos. */
export function rulesInRepo({ approval }: Policy, repo: Repo): ApprovalRule[] {
  return approval.filter(({ repos }) => repos.length === 0 || matchesRepo(repos, repo));
}
