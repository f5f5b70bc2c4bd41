import picomatch from "picomatch";
import { branchRef } from "../git/names.ts";
import { atLeast, orgOf, roleOf, teamMembers } from "../model/access.ts";
import type { Caller, Repo, Role, Rule, Ruleset } from "../model/types.ts";

const ROLE_IDS: Record<number, Role> = { 2: "maintain", 4: "write", 5: "admin" };

export function hasRulesets(repo: Repo): boolean {
  return !repo.private || repo.plan !== "free";
}

/** The rulesets in force on a ref, whether it exists or not. */
export function rulesetsOn(repo: Repo, ref: string): Ruleset[] {
  const target = ref.startsWith("refs/heads/") ? "branch" : ref.startsWith("refs/tags/") ? "tag" : undefined;
  const named = (pattern: string): boolean =>
    pattern === "~ALL" ||
    (pattern === "~DEFAULT_BRANCH" ? ref === branchRef(repo.defaultBranch) : fnmatch(pattern, ref));
  return (hasRulesets(repo) ? repo.rulesets : [])
    .filter((ruleset) => ruleset.enforcement === "active" && ruleset.target === target)
    .filter(({ conditions: { ref_name } }) => ref_name.include.some(named) && !ref_name.exclude.some(named));
}

export function rulesOn(repo: Repo, ref: string, type: string): Rule[] {
  return rulesetsOn(repo, ref).flatMap(({ rules }) => rules.filter((rule) => rule.type === type));
}

/** How the caller may get round a ruleset, if at all. */
export function bypassModes(repo: Repo, ruleset: Ruleset, { account, installation }: Caller): string[] {
  const org = orgOf(repo);
  const applies = ({ actor_type, actor_id }: Ruleset["bypass_actors"][number]): boolean => {
    if (actor_type === "Integration") return installation?.app.id === actor_id;
    if (actor_type === "OrganizationAdmin") return org?.members.get(account) === "admin";
    if (actor_type === "RepositoryRole") return atLeast(roleOf(repo, account), ROLE_IDS[actor_id ?? 0] ?? "admin");
    if (actor_type === "Team") return !!org?.teams.some((t) => t.id === actor_id && teamMembers(t).includes(account));
    return actor_type === "User" && account.id === actor_id;
  };
  return ruleset.bypass_actors.filter(applies).map(({ bypass_mode }) => bypass_mode);
}

/** Ruby's fnmatch with FNM_PATHNAME: two stars cross a slash only as a whole segment that is not the last. */
function fnmatch(pattern: string, ref: string): boolean {
  const segments = pattern.split("/");
  const glob = segments
    .map((segment, index) => (segment === "**" && index < segments.length - 1 ? segment : segment.replace(/\*+/g, "*")))
    .join("/")
    .replace(/(?<!\\)[(){}|+"]/g, "\\$&");
  return glob !== "" && picomatch.isMatch(ref, glob, { dot: true, nonegate: true, noextglob: true, posix: true });
}
