import type { Person } from "../../core/approval/person.ts";
import type { Allowance } from "../../core/approval/request.ts";
import { classOf, isTag, NO_SHA, type RefSwap, shortName } from "../../core/refs.ts";
import { code, list } from "../../core/text.ts";
import { isObserved, type PolicyContext } from "../../engine/context.ts";
import { freezeItemOf } from "../../engine/requests/freeze.ts";
import { grantAllowance } from "../shared/grants/covering.ts";
import { pullCoveringDeletion } from "../shared/merged-branches.ts";
import { exemptionOf } from "./breaches/exemptions.ts";
import type { RefFacts } from "./facts.ts";
import { grantsForChange } from "./granted.ts";

/** The merged pull request whose yes covers a change. Only a deletion that can be undone is ever covered. */
export async function coveringPull(
  context: PolicyContext,
  { kind, backup }: RefFacts,
  { ref, from }: RefSwap,
): Promise<number | undefined> {
  const mayBeCovered = kind === "delete" && backup && classOf(context, ref) === "short-lived";
  return mayBeCovered ? pullCoveringDeletion(context, shortName(ref), from) : undefined;
}

/** The id of the grant that covers a change. Only one that can be undone is ever covered. */
export async function coveringGrant(
  context: PolicyContext,
  { backup, requester, staged }: RefFacts,
  { ref, from, to }: RefSwap,
): Promise<string | undefined> {
  if (!backup || !requester || (isTag(ref) && from === NO_SHA)) return undefined;
  const grants = await grantsForChange(context, { ref, isDeletion: to === NO_SHA, by: requester });
  // A bot can comment without having write access, so a grant to anyone covers a bot only if it asked by pushing.
  return grants.find(({ terms }) => !requester.bot || staged || terms.to.type === "app")?.id;
}

/** Why a request needs no yes. Every one of its refs must be covered. */
export function allowanceOf({ changes }: RefFacts): Allowance | undefined {
  if (changes.some(({ coveredBy, grantId }) => coveredBy === undefined && grantId === undefined)) return undefined;
  const grantIds = changes.flatMap(({ grantId }) => grantId ?? []);
  if (grantIds.length > 0) return grantAllowance(grantIds);
  return { by: "merge", reason: `the yes to merge ${list(changes.map(({ coveredBy }) => `#${coveredBy}`))} covers it` };
}

/** Why GitHub lets this person force-push, move or delete a ref with plain git, as Markdown. A deletion has no `to`. */
export async function whyPlainGitMay(
  context: PolicyContext,
  { ref, to }: { ref: string; to?: string },
  by: Person,
): Promise<string | undefined> {
  if (isObserved(context)) return "`KOTHARO_OBSERVE` has the app only record in this repo.";
  if (classOf(context, ref) === "staging") return "Kotharo does not hold its staging branches.";
  if (await freezeItemOf(context)) return undefined;
  const exemption = await exemptionOf(context, { ref, by });
  if (exemption) return `${exemption} allows it.`;
  const [grant] = await grantsForChange(context, { ref, isDeletion: to === undefined, by });
  return grant && `The grant ${code(grant.id)} covers it.`;
}
