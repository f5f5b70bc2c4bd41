import { longLivedPatterns } from "../../../../core/policy/match.ts";
import { matchesRef } from "../../../../core/policy/ruleset-patterns.ts";
import { branchRef, classOf } from "../../../../core/refs.ts";
import { code } from "../../../../core/text.ts";
import type { GrantKind } from "./kind.ts";
import { globsMayOverlap, whyNotRefGlob } from "./ref-globs.ts";

/** The bounds of the kinds that let one app change a long-lived branch: `push` and `merge`. */
export const FOR_ONE_APP: Omit<GrantKind, "lets" | "notes"> = {
  actions: ["merge", "install-dependency"],
  goesTo: "app",
  about: "branches",
  takesPaths: true,
  role: "admin",
  whyNotGlob: whyNotRefGlob,

  // Another repo may have other long-lived branches, so `in` is not checked.
  whyTooWide(glob, { repo, policy }, terms) {
    if (terms.repos || longLivedPatterns(policy, repo.defaultBranch).some((held) => globsMayOverlap(glob, held)))
      return undefined;
    return `${code(glob)} matches no long-lived branch, and Kotharo holds no new commits elsewhere. Name one such as ${code(repo.defaultBranch)}`;
  },

  covers: (glob, name, where) => classOf(where, branchRef(name)) === "long-lived" && matchesRef(glob, name),
};

export const APP_KEY_NOTE =
  "Whoever can use the app's private key can use this grant. If the app is your own, keep its key out of the repo's Actions secrets, which any writer's workflow can read: put it in an environment that only long-lived branches may deploy to.";
