import { containsPattern, mayOverlap } from "../../../../core/policy/pattern-sets.ts";
import { rulesetPatterns } from "../../../../core/policy/ruleset-patterns.ts";
import { whyNotBranchGlob } from "../../../../core/policy/schema.ts";
import { bypassActorOf, type GrantTerms } from "../terms.ts";

export function whyNotRefGlob(glob: string): string | undefined {
  return /^(refs|origin)\//.test(glob) ? 'Name it without "refs/…" or "origin/".' : whyNotBranchGlob(glob);
}

/** Whether the `outer` globs match every branch that `inner` does. */
export function globsContain(outer: string[], inner: string): boolean {
  return rulesetPatterns(inner, "heads").every((own) =>
    outer.some((wide) => rulesetPatterns(wide, "heads").some((other) => containsPattern(other, own))),
  );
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
