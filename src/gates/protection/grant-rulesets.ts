import { digestOf } from "../../core/digest.ts";
import { rulesetPatterns } from "../../core/policy/ruleset-patterns.ts";
import { branchRef, STAGING_PREFIX } from "../../core/refs.ts";
import type { BypassActor, Ruleset } from "../../github/rulesets.ts";
import { globsMayOverlap } from "../shared/grants/kinds/ref-globs.ts";
import { openingsOf } from "../shared/grants/openings.ts";
import { bypassActorOf, type Grant } from "../shared/grants/terms.ts";

export const GRANT_RULESET = "kotharo: grant ";

/** Merge queues and staging branches are rewritten and deleted in the normal course of things. */
export const NOT_HELD = ["refs/heads/gh-readonly-queue/**/*", branchRef(`${STAGING_PREFIX}**/*`)];

/** `grants` are the ids of the grants that must not take effect unless this ruleset is in place. */
export type WantedRuleset = Ruleset & { grants?: string[] };

export interface GrantRulesetOptions {
  grants: Pick<Grant, "id" | "terms">[];
  /** Every long-lived pattern, even one that has no branch yet. */
  longLived: string[];
  app: BypassActor;
  exempt: BypassActor[];
  /** The patterns that `KOTHARO_EXEMPT_REFS` frees. */
  free(target: "heads" | "tags"): string[];
}

/**
 * A grant's refs are excluded from the general ruleset, and these rulesets keep everyone but its grantee out of them.
 * Those for grantees are named after their content and never edited: a new one is made before the general ruleset
 * excludes its refs, and an old one is removed after they are included again.
 */
export function grantRulesets({ grants, longLived, app, exempt, free }: GrantRulesetOptions): WantedRuleset[] {
  const [branches, tags] = [openingsOf(grants, "heads"), openingsOf(grants, "tags")];
  const pushes = grants.filter(({ terms }) => terms.kind === "push").map(({ id }) => id);
  const forBranches = {
    target: "branch",
    enforcement: "active",
    rules: [{ type: "non_fast_forward" }, { type: "deletion" }],
  };
  const forTags = { target: "tag", enforcement: "active" };
  const guards: WantedRuleset[] = [
    {
      ...forBranches,
      name: `${GRANT_RULESET}guard for long-lived branches`,
      include: [...new Set(longLived.flatMap((pattern) => rulesetPatterns(pattern, "heads")))],
      exclude: [],
      bypass: [app],
      grants: [...branches.grants, ...pushes],
    },
    {
      ...forTags,
      name: `${GRANT_RULESET}guard for tags`,
      include: ["~ALL"],
      exclude: free("tags"),
      rules: [{ type: "deletion" }],
      bypass: [app],
      grants: tags.grants,
    },
  ];
  const limited = [
    ...branches.limited.map(({ include, exclude, actors, grants }) => ({
      ...{ ...forBranches, include, grants },
      exclude: [...new Set([...NOT_HELD, ...exclude, ...free("heads")])],
      bypass: distinctActors([app, ...exempt, ...actors]),
    })),
    ...tags.limited.map(({ include, exclude, actors, grants }) => ({
      ...{ ...forTags, include, grants, rules: [{ type: "update" }] },
      exclude: [...new Set([...exclude, ...free("tags")])],
      bypass: distinctActors([app, ...actors]),
    })),
  ];
  return [
    ...guards.filter((guard) => guard.grants?.length),
    ...limited.map((one) => ({
      ...one,
      name: GRANT_RULESET + digestOf([one.include, one.exclude, one.bypass]).slice(0, 8),
    })),
  ];
}

/** What `push` grants change in the merge ruleset of a long-lived pattern. */
export function pushBypass(
  grants: Pick<Grant, "id" | "terms">[],
  pattern: string,
  app: BypassActor,
): Partial<WantedRuleset> {
  const own = grants.filter(
    ({ terms }) => terms.kind === "push" && terms.globs.some((glob) => globsMayOverlap(glob, pattern)),
  );
  if (own.length === 0) return {};
  const actors = own.flatMap(({ terms }) => bypassActorOf(terms.to) ?? []);
  return { bypass: distinctActors([app, ...actors]), grants: own.map(({ id }) => id) };
}

function distinctActors(actors: BypassActor[]): BypassActor[] {
  return [...new Map(actors.map((actor) => [`${actor.actor_type} ${actor.actor_id}`, actor])).values()];
}
