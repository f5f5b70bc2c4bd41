import { isDeepStrictEqual } from "node:util";
import type { Item } from "../../core/approval/request.ts";
import { conditionsOf } from "../../core/policy/conditions/index.ts";
import { originText, policyDigest } from "../../core/policy/describe.ts";
import { profileRepoNamed } from "../../core/policy/files.ts";
import { selects } from "../../core/policy/match.ts";
import type { ApprovalRule, Policy } from "../../core/policy/policy.ts";
import { fullName, type Repo } from "../../core/repo.ts";
import type { Request } from "../../core/request.ts";
import { code, list } from "../../core/text.ts";
import { endedPasskeyRules, endPasskeyRules, passkeyRulesOf, savePasskeyRules } from "../../store/passkey-rules.ts";
import type { Session } from "../../store/store.ts";
import { isObserved, type RepoContext } from "../context.ts";
import { REPO } from "../inputs.ts";
import { rereadProfile } from "../rejudge.ts";
import { enqueue, ofRepo } from "../subjects.ts";

// Only a passkey ends a passkey rule. Otherwise an admin's token could end it by pushing past a ruleset, by renaming
// the repo out of the rule's `repos`, or by putting another repo in the place of the profile's.

/** For a request to change the settings: whether it needs a passkey, and which passkey rules it would drop. */
export function guardPasskeyRules(
  repo: Repo,
  before: Policy,
  after: Policy,
  profile: boolean,
): Pick<Item, "passkey" | "passkeyRules"> {
  const [old, leaves] = [passkeyRules(before), passkeyRules(after).map(keyOf)];
  if (old.length + leaves.length === 0) return {};
  return {
    passkey: old.find((rule) => profile || isFor(rule, repo))?.origin,
    passkeyRules: { drops: old.map(keyOf).filter((key) => !leaves.includes(key)), leaves, profile },
  };
}

/** Records that the passkey rules which this approved request removes may now end. */
export async function releasePasskeyRules(
  context: RepoContext,
  session: Session,
  { id, decision }: Request,
): Promise<void> {
  const change = decision?.verdict.items.find(({ item }) => item.passkeyRules)?.item.passkeyRules;
  if (!change) return;
  const { drops, leaves, profile } = change;
  const teamDrops = drops.filter((key) => key.startsWith("team "));
  await endPasskeyRules(session.db, sourcesOf(context).repo, drops, leaves);
  if (profile) await endPasskeyRules(session.db, sourcesOf(context).profile, teamDrops, leaves);

  // The push may have been handled before this, when the rules still had to stay in force. So read the policy again.
  if (drops.length > 0) await enqueue(session, [ofRepo(REPO, context.repo)]);
  if (profile && teamDrops.length > 0)
    await rereadProfile(session, context.config, context.repo.installationId, `rules:${id}`);
}

/** Adds back the passkey rules that were removed without a passkey's yes. `note` is Markdown that says so. */
export async function keepPasskeyRules(
  context: RepoContext,
  policy: Policy,
): Promise<{ policy: Policy; note?: string }> {
  const before = await passkeyRulesOf(context.store.db, context.repo.id);
  const now = passkeyRules(policy).filter((rule) => isFor(rule, context.repo));
  const gone = before.filter((rule) => !now.some((other) => keyOf(other) === keyOf(rule)));
  const kept = gone.length === 0 || isObserved(context) ? [] : await withoutApprovedEnd(context, gone);
  const inForce = new Map([...now, ...kept].map((rule) => [keyOf(rule), rule]));
  if (!isDeepStrictEqual(before, [...inForce.values()])) {
    await context.store.transaction((session) => savePasskeyRules(session.db, context.repo.id, inForce));
  }
  if (kept.length === 0) return { policy };

  const whole = { ...policy, approval: [...policy.approval, ...kept.map(forAnyRepo)] };
  const origins = list(kept.map(({ origin }) => code(originText(origin))));
  return {
    policy: { ...whole, digest: policyDigest(whole) },
    note: `The passkey rule that was at ${origins} stays in force here, because no passkey approved its end. Put it back, or end it with a pull request that edits this repo's settings.`,
  };
}

async function withoutApprovedEnd(context: RepoContext, rules: ApprovalRule[]): Promise<ApprovalRule[]> {
  const released = await endedPasskeyRules(context.store.db, Object.values(sourcesOf(context)));
  return rules.filter((rule) => !released.includes(keyOf(rule)) && !released.includes(keyOf(forAnyRepo(rule))));
}

function passkeyRules({ approval }: Policy): ApprovalRule[] {
  return approval.filter(({ proof }) => proof === "passkey");
}

function isFor({ repos }: ApprovalRule, repo: Repo): boolean {
  return repos.length === 0 || selects(repos, [repo.name, fullName(repo)]);
}

function forAnyRepo(rule: ApprovalRule): ApprovalRule {
  return { ...rule, repos: [] };
}

/** Equal for rules that ask the same, wherever in their file they stand. It is stored, so its form must not change. */
function keyOf(rule: ApprovalRule): string {
  const sorted = (names: string[]): string[] => [...new Set(names)].sort();
  const { role, count, self, reviews } = rule;
  return `${rule.origin.layer} ${JSON.stringify([sorted(rule.for), sorted(rule.repos), sorted(rule.from), role, count, self, reviews, ...conditionsOf(rule)])}`;
}

function sourcesOf({ config, repo }: RepoContext): Record<"repo" | "profile", string> {
  const home = fullName(profileRepoNamed(config.profileRepo, repo.owner));
  return { repo: `repo:${repo.id}`, profile: `profile:${home.toLowerCase()}` };
}
