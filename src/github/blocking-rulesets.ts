import picomatch from "picomatch";
import { branchRef, isTag, NO_SHA, type RefSwap } from "../core/refs.ts";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { needsUpgrade, orAbsent, tolerate } from "./errors.ts";
import { type Ruleset, rulesetOf } from "./rulesets.ts";

/** The name of a ruleset, of the repo or its org, that may forbid one of the changes and that the app cannot bypass. */
export async function findBlockingRuleset(
  { rest }: Api,
  repo: Repo,
  appId: number,
  swaps: RefSwap[],
): Promise<string | undefined> {
  const parameters = { ...at(repo), includes_parents: true, per_page: 100 };
  const listed = (await tolerate(rest.paginate(rest.repos.getRepoRulesets, parameters), needsUpgrade)) ?? [];
  for (const { id, target, enforcement } of listed) {
    if (enforcement !== "active" || (target && !swaps.some(({ ref }) => targetOf(ref) === target))) continue;
    const reply = await orAbsent(rest.repos.getRepoRuleset({ ...at(repo), ruleset_id: id }));
    if (!reply) continue;
    const ruleset = rulesetOf(reply.data);
    // An org's ruleset hides its bypass list, and says only whether the caller is on it.
    const modes = ruleset.bypass
      .filter(({ actor_type, actor_id }) => actor_type === "Integration" && actor_id === appId)
      .map(({ bypass_mode = "always" }) => bypass_mode);
    const bypasses = [...modes, reply.data.current_user_can_bypass].some(
      (mode) => mode === "always" || mode === "exempt",
    );
    if (!bypasses && swaps.some((swap) => mayForbid(ruleset, swap, repo.defaultBranch))) return ruleset.name;
  }
  return undefined;
}

/** Errs towards yes: it does not ask whether a rule about commits or checks is met. */
export function mayForbid(ruleset: Ruleset, { ref, from, to }: RefSwap, defaultBranch: string): boolean {
  const selects = (pattern: string): boolean =>
    pattern === "~ALL" ||
    (pattern === "~DEFAULT_BRANCH" && ref === branchRef(defaultBranch)) ||
    // In a ruleset's patterns, a trailing `**` stops at a slash.
    picomatch.isMatch(ref, pattern.replace(/\*+$/, "*"), { dot: true, nobrace: true, noextglob: true });
  if (ruleset.target !== targetOf(ref) || !ruleset.include.some(selects) || ruleset.exclude.some(selects)) return false;
  const types = ruleset.rules.map(({ type }) => type);
  if (to === NO_SHA) return types.includes("deletion");
  const unrelated = from === NO_SHA ? ["deletion", "update", "non_fast_forward"] : ["deletion", "creation"];
  return types.some((type) => !unrelated.includes(type));
}

function targetOf(ref: string): string {
  return isTag(ref) ? "tag" : "branch";
}
