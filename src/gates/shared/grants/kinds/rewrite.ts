import { LONG_LIVED } from "../../../../core/policy/defaults.ts";
import { longLivedPatterns } from "../../../../core/policy/match.ts";
import { literalGlob, matchesRef } from "../../../../core/policy/ruleset-patterns.ts";
import { branchRef, classOf, HANDOFF_BRANCH } from "../../../../core/refs.ts";
import { code, codeList } from "../../../../core/text.ts";
import { BACKUP_DAYS } from "../../backups.ts";
import { liftedPatterns } from "../terms.ts";
import type { GrantKind } from "./kind.ts";
import { globsContain, openingNotes, whyNotRefGlob } from "./ref-globs.ts";

export const rewriteKind: GrantKind = {
  actions: ["force-push", "rewrite-history", "delete-ref"],
  goesTo: "any",
  about: "branches",
  takesPaths: false,
  role: "maintain",
  longestDays: 90,
  whyNotGlob: whyNotRefGlob,

  whyTooWide(glob, { repo, policy }) {
    if (glob === HANDOFF_BRANCH) return `only Kotharo writes to ${code(glob)}`;
    if (glob === literalGlob(repo.defaultBranch))
      return `${code(glob)} is the default branch, which no grant opens to rewrites`;
    const isBuiltIn = (pattern: string): boolean =>
      LONG_LIVED.includes(pattern) &&
      !policy.grants.listedLongLived.includes(pattern) &&
      pattern !== repo.defaultBranch;
    if (isBuiltIn(glob)) return undefined;
    const held = longLivedPatterns(policy, repo.defaultBranch).find((pattern) => globsContain([pattern], glob));
    if (!held) return undefined;
    const remedy = isBuiltIn(held)
      ? `An admin can make them all short-lived with ${code(`/kotharo grant rewrite ${held}`)}`
      : "Ask for each force-push there";
    return `${code(glob)} matches only long-lived branches (${code(held)}), and ${code("rewrite")} is for short-lived ones. ${remedy}`;
  },

  covers: (glob, name, where) => classOf(where, branchRef(name)) === "short-lived" && matchesRef(glob, name),
  lets: (names) => `force-push and delete ${names}`,

  notes(terms) {
    const lifted = codeList(liftedPatterns(terms));
    return [
      `Each old tip can be restored for ${BACKUP_DAYS} days, and someone whose commits are dropped is told.`,
      lifted
        ? `⚠️ **${lifted} will be short-lived: anyone with write access can push and merge there without a yes.** That includes migrations and risk gates. The default branch stays held.`
        : "Long-lived branches stay held, even if a glob matches them.",
      ...openingNotes(terms),
    ];
  },
};
