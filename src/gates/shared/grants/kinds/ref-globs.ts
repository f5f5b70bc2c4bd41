import { longLivedPatterns } from "../../../../core/policy/match.ts";
import { mayOverlap } from "../../../../core/policy/pattern-sets.ts";
import { matchesRef, rulesetPatterns } from "../../../../core/policy/ruleset-patterns.ts";
import { whyNotBranchGlob } from "../../../../core/policy/schema.ts";
import { branchRef, classOf } from "../../../../core/refs.ts";
import { code } from "../../../../core/text.ts";
import { bypassActorOf, type GrantTerms, type RepoAndPolicy } from "../terms.ts";

export function whyNotRefGlob(glob: string): string | undefined {
  return /^(refs|origin)\//.test(glob) ? 'Name it without "refs/…" or "origin/".' : whyNotBranchGlob(glob);
}

/** For the kinds that reach long-lived branches. Another repo may have other ones, so `in` is not checked. */
export function whyNoLongLived(glob: string, { repo, policy }: RepoAndPolicy, terms: GrantTerms): string | undefined {
  if (terms.repos || longLivedPatterns(policy, repo.defaultBranch).some((held) => globsMayOverlap(glob, held)))
    return undefined;
  return `${code(glob)} matches no long-lived branch, and Kotharo holds no new commits elsewhere. Name one such as ${code(repo.defaultBranch)}`;
}

export function coversLongLived(glob: string, name: string, where: RepoAndPolicy): boolean {
  return classOf(where, branchRef(name)) === "long-lived" && matchesRef(glob, name);
}

export function globsMayOverlap(one: string, other: string): boolean {
  return rulesetPatterns(one, "heads").some((a) => rulesetPatterns(other, "heads").some((b) => mayOverlap(a, b)));
}

/** What GitHub cannot limit when a branch or tag ruleset is opened for this grantee. */
export function openingNotes({ to }: GrantTerms): string[] {
  if (to.type === "anyone") return [];
  if (bypassActorOf(to)) {
    return [
      "Where its globs partly overlap another grant's, GitHub lets both grantees past in both. A use outside either grant is reported as a breach.",
    ];
  }
  return [
    "⚠️ **GitHub cannot limit this to GitHub Actions, so it is opened to everyone with write access.** Anyone else's use is reported as a breach. Any writer can also add a workflow that uses it.",
  ];
}

/** For the kinds that go only to one app. */
export const APP_KEY_NOTE =
  "Whoever can use the app's private key can use this grant. If the app is your own, keep its key out of the repo's Actions secrets, which any writer's workflow can read: put it in an environment that only long-lived branches may deploy to.";
