import { containsPattern, mayOverlap } from "../../../core/policy/pattern-sets.ts";
import { rulesetPatterns } from "../../../core/policy/ruleset-patterns.ts";
import type { BypassActor } from "../../../github/rulesets.ts";
import { bypassActorOf, type Grant } from "./terms.ts";

/** Ref patterns that only some actors may rewrite. It becomes one ruleset. */
export interface LimitedOpening {
  include: string[];
  exclude: string[];
  actors: BypassActor[];
  /** The ids of the grants that it serves. */
  grants: string[];
}

export interface Openings {
  /** Every pattern that the ruleset for all branches, or all tags, has to leave out. */
  patterns: string[];
  limited: LimitedOpening[];
  grants: string[];
}

/** GitHub allows a repo no more. */
export const MOST_RULESETS = 75;

/**
 * How rulesets are opened for the `rewrite` or the `move-tag` grants among these. A push has to pass every ruleset that
 * matches its ref, so each pattern lets past the grantees of all patterns that overlap it. A pattern that lies wholly
 * inside another is left out of that one instead, so that its grantee gains nothing more.
 */
export function openingsOf(grants: Pick<Grant, "id" | "terms">[], target: "heads" | "tags"): Openings {
  const own = grants.filter(({ terms }) => terms.kind === (target === "heads" ? "rewrite" : "move-tag"));
  const entries = own.flatMap(({ id, terms }) =>
    terms.globs
      .flatMap((glob) => rulesetPatterns(glob, target))
      .map((pattern) => ({ id, pattern, actor: bypassActorOf(terms.to) })),
  );
  const limited = new Map<string, LimitedOpening>();
  for (const pattern of sorted(entries.filter(({ actor }) => actor).map((entry) => entry.pattern))) {
    const near = entries.filter((other) => mayOverlap(pattern, other.pattern));
    if (near.some((other) => !other.actor && containsPattern(other.pattern, pattern))) continue;
    const leftOut = near.filter(
      (other) => !other.actor || (containsPattern(pattern, other.pattern) && !containsPattern(other.pattern, pattern)),
    );
    const served = near.filter((other) => !leftOut.includes(other));
    const byKey = new Map(served.flatMap(({ actor }) => (actor ? [[JSON.stringify(actor), actor] as const] : [])));
    const actors = sorted([...byKey.keys()]).flatMap((key) => byKey.get(key) ?? []);
    const exclude = sorted(leftOut.map((other) => other.pattern));

    const key = JSON.stringify([actors, exclude]);
    const alike = limited.get(key);
    const ids = sorted([...(alike?.grants ?? []), ...served.map(({ id }) => id)]);
    limited.set(key, { include: [...(alike?.include ?? []), pattern], exclude, actors, grants: ids });
  }
  const patterns = sorted(entries.map(({ pattern }) => pattern));
  return { patterns, limited: [...limited.values()], grants: own.map(({ id }) => id) };
}

/** How many rulesets must be made to go from one set of grants to another. The old ones are removed only afterwards. */
export function rulesetsToAdd(before: Pick<Grant, "id" | "terms">[], after: Pick<Grant, "id" | "terms">[]): number {
  const keysOf = (grants: typeof before): string[] => [
    ...(grants.some(({ terms }) => terms.kind === "rewrite" || terms.kind === "push") ? ["branch guard"] : []),
    ...(grants.some(({ terms }) => terms.kind === "move-tag") ? ["tag guard"] : []),
    ...(["heads", "tags"] as const)
      .flatMap((target) => openingsOf(grants, target).limited)
      .map(({ include, exclude, actors }) => JSON.stringify([include, exclude, actors])),
  ];
  const existing = keysOf(before);
  return keysOf(after).filter((key) => !existing.includes(key)).length;
}

function sorted(texts: string[]): string[] {
  return [...new Set(texts)].sort();
}
