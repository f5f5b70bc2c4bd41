import picomatch from "picomatch";
import type { Action } from "./actions.ts";
import { accountName } from "./findings.ts";
import { memo } from "./memo.ts";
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

/** The rules that files set for an action in a repo, given as `owner/name`. */
export function rulesFor(policy: Policy, repo: string, action: Action): ApprovalRule[] {
  const names = [repo, repo.slice(repo.indexOf("/") + 1)];
  return policy.approval.filter(
    (rule) =>
      (rule.for.length === 0 || rule.for.includes(action)) && (rule.repos.length === 0 || selects(rule.repos, names)),
  );
}

/** Whether the globs select a thing that goes by these names. A `!` glob wins; alone, it selects all the rest. */
export function selects(globs: readonly string[], names: string[]): boolean {
  const matches = (glob: string): boolean => glob !== "" && names.some((name) => matcher(glob)(name));
  const wanted = globs.filter((glob) => !glob.startsWith("!"));
  if (globs.length === 0 || globs.some((glob) => glob.startsWith("!") && matches(glob.slice(1)))) return false;
  return wanted.length === 0 || wanted.some(matches);
}

const pathMatchers = new WeakMap<Sourced<string>[], (path: string) => boolean>();

/** Whether a glob names the path, or a folder that holds it. Paths start at the repo's root. */
export function matchesAny(globs: Sourced<string>[], path: string): boolean {
  let matches = pathMatchers.get(globs);
  if (!matches) {
    const bare = globs.map(({ value }) => value.replace(/^\.?\/|\/$/g, "") || "**");
    const all = bare.flatMap((glob) => (glob.endsWith("**") ? [glob] : [glob, `${glob}/**`]));
    matches = picomatch(all, OPTIONS);
    pathMatchers.set(globs, matches);
  }
  return matches(path);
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
  // An environment's name is no path, so a slash in it must not stop a `*`.
  const flat = (text: string): string => text.trim().replaceAll("/", "∕");
  for (const value of ["production", "shared", "dev"] as const) {
    const found = policy.environments[value].find((glob) => matcher(flat(glob.value))(flat(name)));
    if (found) return { value, origin: found.origin };
  }
  return { value: "shared", origin: { layer: "default" } };
}

// Case is ignored, and neither a leading dot nor a line break hides a name.
const OPTIONS = { dot: true, flags: "is", windows: false };
const matchers = memo<(name: string) => boolean>(1000);

function matcher(glob: string): (name: string) => boolean {
  return matchers(glob, () => picomatch(glob, OPTIONS));
}
