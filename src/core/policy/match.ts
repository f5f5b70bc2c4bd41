import type { Action } from "./actions.ts";
import { anyGlobMatcher, matchesGlob, pathGlobs, withoutSlashes } from "./glob.ts";
import { accountName } from "./names.ts";
import type { ApprovalRule, EnvironmentClass, Policy, Sourced } from "./policy.ts";
import { literalGlob, matchesRef } from "./ruleset-patterns.ts";

/** In force for an action that no file has a rule for. */
export const DEFAULT_RULE: ApprovalRule = {
  for: [],
  repos: [],
  from: [],
  role: "write",
  count: 1,
  self: true,
  reviews: true,
  proof: "comment",
  origin: { layer: "default" },
};

const CODING_AGENT_APPS = new Set([
  "amazon-q-developer",
  "chatgpt-codex-connector",
  "claude",
  "copilot",
  "copilot-swe-agent",
  "cursor",
  "devin-ai-integration",
  "google-labs-jules",
  "openhands-ai",
]);

/** Copilot and claude[bot] on github.com, whatever they come to be called. */
const CODING_AGENT_IDS = new Set([198982749, 209825114]);

export function isListedAgent(policy: Policy, login: string): boolean {
  return policy.agents.some(({ value }) => value === accountName(login));
}

export function isCodingAgentApp(slug: string): boolean {
  return CODING_AGENT_APPS.has(accountName(slug));
}

/** A known coding agent or a listed account. Other bots, such as one that closes stale issues, are not. */
export function isCodingAgent(policy: Policy, person: { id: number; login: string; bot: boolean }): boolean {
  const isKnown = person.bot && (CODING_AGENT_IDS.has(person.id) || isCodingAgentApp(person.login));
  return isKnown || isListedAgent(policy, person.login);
}

/** The rules that files set for an action in a repo, given as `owner/name`, whatever their conditions. */
export function rulesFor(policy: Policy, repo: string, action: Action): ApprovalRule[] {
  const names = [repo, repo.slice(repo.indexOf("/") + 1)];
  return policy.approval.filter(
    (rule) =>
      (rule.for.length === 0 || rule.for.includes(action)) && (rule.repos.length === 0 || selects(rule.repos, names)),
  );
}

/** Whether the globs select a thing that goes by these names. A `!` glob wins; alone, it selects all the rest. */
export function selects(globs: readonly string[], names: string[]): boolean {
  const matches = (glob: string): boolean => glob !== "" && names.some((name) => matchesGlob(glob, name));
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  if (globs.length === 0 || globs.some((glob) => glob.startsWith("!") && matches(glob.slice(1)))) return false;
  return wanted.length === 0 || wanted.some(matches);
}

/** About a second's work. The default lists need a small part of it for the largest tree that GitHub lists. */
const MAX_PATH_STEPS = 5_000_000;

/**
 * Tests whether a glob names a path. Paths start at the repo's root. In a file's glob a folder stands for all that it
 * holds; the defaults say so themselves. Paths that are left when the work passes its limit count as named.
 */
export function pathMatcher(globs: Sourced<string>[]): (path: string) => boolean {
  const all = globs.flatMap(({ value, origin }) => (origin.layer === "default" ? [value] : pathGlobs(value)));
  if (all.length === 0) return () => false;
  const matches = anyGlobMatcher(all, MAX_PATH_STEPS);
  return (path) => matches(path) ?? true;
}

export function longLivedPatterns(policy: Policy, defaultBranch: string): string[] {
  const own = defaultBranch ? [literalGlob(defaultBranch)] : [];
  return [...new Set([...own, ...policy.longLived.map(({ value }) => value)])];
}

/** Every long-lived pattern that a branch matches. None means that it is short-lived. */
export function patternsOf(policy: Policy, defaultBranch: string, branch: string): string[] {
  return longLivedPatterns(policy, defaultBranch).filter((pattern) => matchesRef(pattern, branch));
}

export function environmentClass(policy: Pick<Policy, "environments">, name: string): Sourced<EnvironmentClass> {
  const matches = (glob: Sourced<string>): boolean => matchesGlob(withoutSlashes(glob.value), withoutSlashes(name));
  for (const value of ["production", "shared", "dev"] as const) {
    const found = policy.environments[value].find(matches);
    if (found) return { value, origin: found.origin };
  }
  return { value: "shared", origin: { layer: "default" } };
}
