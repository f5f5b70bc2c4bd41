import { checkName } from "../../core/cards/check.ts";
import { rulesetPatterns } from "../../core/policy/ruleset-patterns.ts";
import { branchRef, HANDOFF_BRANCH } from "../../core/refs.ts";
import { appActor, type BypassActor, type Rule, type Ruleset } from "../../github/rulesets.ts";
import { openingsOf } from "../shared/grants/openings.ts";
import { isGlassMarker } from "./glass-marker.ts";
import type { GrantRulesetOptions, WantedRuleset } from "./grant-rulesets.ts";
import { GRANT_RULESET, grantRulesets, NOT_HELD, pushBypass } from "./grant-rulesets.ts";

export const BRANCHES = "kotharo: branches";
const TAGS = "kotharo: tags";
const HANDOFF = "kotharo: handoff";
const MERGE = "kotharo: merge ";

export interface RulesetOptions {
  appId: number;
  /** The long-lived patterns that have a branch. */
  patterns: string[];
  exempt: BypassActor[];
  exemptRefs: string[];
  /** Nobody could be asked about a change to a long-lived branch, so holding it would freeze the repo. */
  allowsPushes?: boolean;
  /** The grants in force, with what their rulesets need. */
  granted?: Pick<GrantRulesetOptions, "grants" | "longLived" | "exempt">;
}

export function isMergeRuleset(name: string): boolean {
  return name.startsWith(MERGE);
}

export function isOwnRuleset(name: string): boolean {
  const hasFixedName = [BRANCHES, TAGS, HANDOFF].includes(name) || isGlassMarker(name);
  return hasFixedName || isMergeRuleset(name) || name.startsWith(GRANT_RULESET);
}

/** The app that made these rulesets: the only one on their bypass lists, but for the exemptions. */
export function appIdOf(rulesets: Ruleset[]): number | undefined {
  const lists = rulesets.map(({ name, bypass }) => (name === BRANCHES || bypass.length > 1 ? [] : bypass));
  return lists.flat().find(({ actor_type }) => actor_type === "Integration")?.actor_id ?? undefined;
}

/**
 * A bypass covers a whole ruleset, so the merge rulesets repeat the rules that exemptions must not lift. They are
 * written in this order, so what limits a grant is in place before anything is opened for it.
 */
export function wantedRulesets(options: RulesetOptions): WantedRuleset[] {
  const { appId, patterns, exempt, exemptRefs, allowsPushes, granted } = options;
  const app = appActor(appId);
  const base = { target: "branch", enforcement: "active", exclude: [], bypass: [app] };
  const free = (kind: "heads" | "tags"): string[] => exemptRefs.flatMap((glob) => rulesetPatterns(glob, kind));
  const grants = granted?.grants ?? [];
  const open = (kind: "heads" | "tags"): string[] => [
    ...new Set([...free(kind), ...openingsOf(grants, kind).patterns]),
  ];
  return [
    ...(granted ? grantRulesets({ ...granted, app, free }) : []),
    ...patterns.map((pattern) => ({
      ...base,
      name: `${MERGE}${pattern}`,
      include: rulesetPatterns(pattern, "heads"),
      rules: [...(allowsPushes ? [] : mergeRules(appId, pattern)), ...plain("non_fast_forward", "deletion")],
      ...pushBypass(grants, pattern, app),
    })),
    {
      ...base,
      name: BRANCHES,
      include: ["~ALL"],
      exclude: [...NOT_HELD, ...open("heads")],
      rules: plain("non_fast_forward", "deletion"),
      bypass: [app, ...exempt.filter((actor) => actor.actor_type !== app.actor_type || actor.actor_id !== appId)],
    },
    {
      ...base,
      name: TAGS,
      target: "tag",
      include: ["~ALL"],
      exclude: open("tags"),
      rules: plain("update", "deletion"),
    },
    { ...base, name: HANDOFF, include: [branchRef(HANDOFF_BRANCH)], rules: plain("creation", "update", "deletion") },
  ];
}

function mergeRules(appId: number, pattern: string): Rule[] {
  return [
    {
      type: "pull_request",
      parameters: {
        required_approving_review_count: 0,
        // Without this, a hand-made merge of a passing pull request can be pushed with anything in it.
        dismiss_stale_reviews_on_push: true,
        require_code_owner_review: false,
        require_last_push_approval: false,
        required_review_thread_resolution: false,
      },
    },
    {
      type: "required_status_checks",
      parameters: {
        required_status_checks: [{ context: checkName(pattern), integration_id: appId }],
        strict_required_status_checks_policy: false,
        do_not_enforce_on_create: true,
      },
    },
  ];
}

function plain(...types: string[]): Rule[] {
  return types.map((type) => ({ type }));
}
