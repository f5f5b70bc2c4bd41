import { longLivedPatterns } from "../../core/policy/match.ts";
import type { Policy } from "../../core/policy/policy.ts";
import { matchesRef } from "../../core/policy/ruleset-patterns.ts";
import { branchRef, shortName } from "../../core/refs.ts";
import type { Repo } from "../../core/repo.ts";
import type { Api } from "../../github/api.ts";
import { type DeployEnvironment, listEnvironments } from "../../github/environment-rules.ts";
import { type PlaceToAsk, readPlaceToAsk } from "../../github/list-pulls.ts";
import { type Overview, readOverview } from "../../github/overview.ts";
import { listRefsFrom } from "../../github/rest-refs.ts";
import { listRulesets, readRuleset, type SavedRuleset } from "../../github/rulesets.ts";
import { isOwnRuleset } from "./rulesets.ts";
import type { ProtectionState } from "./state.ts";

/** A repo's protections as they are on GitHub now. */
export interface Survey {
  /** Read first, so that a change made during the survey shows in the next overview. Missing if the read failed. */
  overview?: Overview;
  /** Only the app's own. Missing where the owner's plan has no rulesets. */
  rulesets?: SavedRuleset[];
  /** Missing if they could not be read. */
  environments?: DeployEnvironment[];
  placeToAsk: PlaceToAsk;
  /** The reads that failed. Rulesets do not depend on them, so they are installed all the same. */
  failures: unknown[];
  /** The long-lived patterns that have a branch. */
  patterns: string[];
  /** All of them, with a branch or not. */
  longLived: string[];
}

/** Reads a repo's protections. The ids in `before` identify the app's rulesets even after someone renamed them. */
export async function surveyRepo(api: Api, repo: Repo, policy: Policy, before?: ProtectionState): Promise<Survey> {
  const listed = await listRulesets(api, repo);
  const failures: unknown[] = [];
  const noteFailure = (error: unknown): undefined => void failures.push(error);
  const overview = await readOverview(api, repo, listed !== undefined).catch(noteFailure);
  const ownIds = Object.values(before?.rulesets ?? {}).map(({ id }) => id);
  const own = listed?.filter(({ id, name }) => isOwnRuleset(name) || ownIds.includes(id));
  const rulesets = own && (await Promise.all(own.map(({ id }) => readRuleset(api, repo, id))));
  return {
    overview,
    rulesets: rulesets?.filter((ruleset) => ruleset !== undefined),
    environments: overview?.environments.length === 0 ? [] : await listEnvironments(api, repo).catch(noteFailure),
    placeToAsk: (await readPlaceToAsk(api, repo).catch(noteFailure)) ?? "pull-request",
    failures,
    longLived: longLivedPatterns(policy, repo.defaultBranch),
    patterns: await patternsInUse(api, repo, policy, overview),
  };
}

export function patternsAmong(branches: string[], repo: Repo, policy: Policy): string[] {
  const patterns = longLivedPatterns(policy, repo.defaultBranch);
  return patterns.filter((pattern) => branches.some((branch) => matchesRef(pattern, branch)));
}

async function patternsInUse(api: Api, repo: Repo, policy: Policy, overview?: Overview): Promise<string[]> {
  if (overview?.moreBranches === 0) return patternsAmong(overview.branches, repo, policy);
  const lists = [overview?.branches ?? [], [repo.defaultBranch]];
  const seen = patternsAmong(lists.flat(), repo, policy);
  const unseen = longLivedPatterns(policy, repo.defaultBranch).filter((pattern) => !seen.includes(pattern));
  for (const prefix of new Set(unseen.map((pattern) => pattern.replace(/\/?[*?[{\\].*/, "")))) {
    lists.push((await listRefsFrom(api, repo, branchRef(prefix))).map(shortName));
  }
  return patternsAmong(lists.flat(), repo, policy);
}
