import { isDeepStrictEqual } from "node:util";
import type { Item } from "../approval/request.ts";
import { originText, policyDigest, ruleText } from "../policy/describe.ts";
import { profileRepoNamed } from "../policy/files.ts";
import { selects } from "../policy/match.ts";
import type { ApprovalRule, Policy } from "../policy/policy.ts";
import { repoSlot, type Slot, slot } from "../store/memory.ts";
import { fullName, type Repo } from "../store/repos.ts";
import type { Request } from "../store/requests.ts";
import type { Db, Session } from "../store/store.ts";
import { code, list } from "../views/text.ts";
import { isObserved, type RepoContext } from "./context.ts";
import { tellOfProfile } from "./rejudge.ts";
import { dirty, ofRepo } from "./subjects.ts";

// Only a passkey ends a passkey rule. Otherwise an admin's token could end it by pushing past a ruleset, by renaming
// the repo out of the rule's `repos`, or by putting another repo in the place of the profile's.

/** For the item of a change to the settings, which could undo a rule for any action. */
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

/** Lets go of the rules that an approved change has dropped. */
export async function releasePasskeyRules(job: RepoContext, session: Session, { id, view }: Request): Promise<void> {
  const change = view?.verdict.items.find(({ item }) => item.passkeyRules)?.item.passkeyRules;
  if (!change) return;
  const { drops, leaves, profile } = change;
  const release = async (kept: Slot<string[]>, keys: string[]): Promise<void> => {
    const all = new Set([...((await kept.get(session.db)) ?? []), ...keys]);
    await kept.set(
      session.db,
      [...all].filter((key) => !leaves.includes(key)),
    );
  };
  const teamDrops = drops.filter((key) => key.startsWith("team "));
  await release(releasedInRepo(job), drops);
  if (profile) await release(releasedInProfile(job), teamDrops);

  // The push may have been handled first, while the rules were still kept.
  if (drops.length > 0) await dirty(session, [ofRepo("repo", job.repo)]);
  if (profile && teamDrops.length > 0) await tellOfProfile(session, job.config, job.repo.installationId, `rules:${id}`);
}

/** Puts back the passkey rules that have left a repo's policy in any other way. `note` is Markdown that says so. */
export async function keepPasskeyRules(job: RepoContext, policy: Policy): Promise<{ policy: Policy; note?: string }> {
  const { db } = job.store;
  const seen = repoSlot<ApprovalRule[]>(job.repo.id, "passkey-rules");
  const before = (await seen.get(db)) ?? [];
  const now = passkeyRules(policy).filter((rule) => isFor(rule, job.repo));
  const gone = before.filter((rule) => !now.some((other) => keyOf(other) === keyOf(rule)));
  const kept = gone.length === 0 || isObserved(job) ? [] : await unreleased(job, db, gone);
  if (!isDeepStrictEqual(before, [...now, ...kept])) await seen.set(db, [...now, ...kept]);
  if (kept.length === 0) return { policy };

  const whole = { ...policy, approval: [...policy.approval, ...kept.map(forAnyRepo)] };
  const origins = list(kept.map(({ origin }) => code(originText(origin))));
  return {
    policy: { ...whole, digest: policyDigest(whole) },
    note: `The passkey rule that was at ${origins} stays in force here, because no passkey approved its end. Put it back, or end it with a pull request that edits this repo's settings.`,
  };
}

async function unreleased(job: RepoContext, db: Db, rules: ApprovalRule[]): Promise<ApprovalRule[]> {
  const released = (await Promise.all([releasedInRepo(job).get(db), releasedInProfile(job).get(db)])).flat();
  return rules.filter((rule) => !released.includes(keyOf(rule)) && !released.includes(keyOf(forAnyRepo(rule))));
}

function releasedInRepo({ repo }: RepoContext): Slot<string[]> {
  return repoSlot(repo.id, "passkey-rules:released");
}

function releasedInProfile({ config, repo }: RepoContext): Slot<string[]> {
  const home = fullName(profileRepoNamed(config.profileRepo, repo.owner));
  return slot(`profile:${home.toLowerCase()}`, "passkey-rules:released");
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

function keyOf(rule: ApprovalRule): string {
  return `${rule.origin.layer} ${ruleText(rule)}`;
}
