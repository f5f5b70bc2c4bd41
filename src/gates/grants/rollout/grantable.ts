import type { Person } from "../../../core/approval/person.ts";
import { touching } from "../../../core/changes/changed-file.ts";
import type { GrantKindName } from "../../../core/policy/actions.ts";
import { environmentClass } from "../../../core/policy/match.ts";
import { accountName } from "../../../core/policy/names.ts";
import { isWithinPaths } from "../../shared/grants/covering.ts";
import { whyForbidden } from "../../shared/grants/in-force.ts";
import { KINDS } from "../../shared/grants/kinds/index.ts";
import type { Grantee, GrantTerms, RepoAndPolicy } from "../../shared/grants/terms.ts";
import type { Observation } from "../../shared/observations.ts";
import { GITHUB_ACTIONS } from "../grantee.ts";

// Whether a grant could cover one observation, and what to do where none can.

export interface ObservedRepo extends RepoAndPolicy {
  /** In lower case. */
  settingsPaths: string[];
  inForce: GrantTerms[];
  /** The kinds of the grants with `in` that name this repo, but that its own settings keep out of force. */
  barredKinds: GrantKindName[];
}

/** Why no grant is proposed, with what to do. Markdown. Those that break a tool come first. */
export const ADVICE_BY_REASON = {
  actions:
    "**GitHub Actions pushes or merges, and this will be refused.** Any writer's workflow can act as `github-actions`, so no grant lets it. Give the workflow an app of its own, with `actions/create-github-app-token`, or have it open a pull request for a person's yes.",
  "long-lived":
    "**Long-lived branches are rewritten or deleted, and this will be refused.** Each needs `kotharo ask force-push` or `ask delete-branch`. For throwaway release branches, an admin can grant `rewrite release/**`.",
  "direct-push": "**People push straight to long-lived branches, and this will be refused.** They need pull requests.",
  "delete-tag":
    "**Tags are deleted, and this will be refused.** No grant covers that. Use `kotharo ask delete-tag`, or name throwaway tags in `KOTHARO_EXEMPT_REFS`.",
  settings:
    "**An app changed a settings file or a migration.** No grant covers those, so such a change needs a pull request and a yes.",
  wide: "**An app's changes are too wide to name their paths.** If you trust it with any file, ask for a grant without `paths`.",
  forbidden:
    "**The settings rule out a grant for these,** or the app is a coding agent. Each will need a pull request or a request, and a yes.",
  unlisted:
    "**No list says what these environments are,** so each deploy will wait for a yes. If one is only for previews, ask for a `deploy` grant yourself.",
  rare: "**These are no routine:** they were rare, or GitHub did not say who did them. Each will need a request and a yes.",
  production: "**Production and shared deploys will wait for a yes,** as they are meant to.",
  merge: "**Pull requests that a person wrote, changed or merged will wait for a yes,** as they are meant to.",
} as const;
export type WhyLeft = keyof typeof ADVICE_BY_REASON;

/** Environments that are safe to propose although no list calls them dev. An unlisted `live` may well be production. */
const PREVIEWS = /^(preview|review|pr|github-pages)(?![a-z])/i;

export function grantKindOf({ kind }: Observation): GrantKindName | undefined {
  if (kind === "force-push" || kind === "delete-branch") return "rewrite";
  return kind === "delete-tag" ? undefined : kind;
}

export function granteeOf({ id, login, bot }: Person): Extract<Grantee, { type: "app" | "person" }> {
  return bot ? { type: "app", name: accountName(login), id } : { type: "person", name: login, id };
}

/** Why no grant of any terms would cover it. */
export function whyUngrantable(where: ObservedRepo, seen: Observation): WhyLeft | undefined {
  const { name, by, paths } = seen;
  const kind = grantKindOf(seen);
  if (!kind) return "delete-tag";
  if (kind === "deploy" && !KINDS.deploy.covers("*", name, where)) return "production";
  if (kind === "rewrite" && !KINDS.rewrite.covers("**", name, where)) return "long-lived";
  if (kind === "merge" && !seen.isUnattended) return "merge";
  if (!KINDS[kind].takesPaths) return undefined;
  if (!by?.bot) return "direct-push";
  if (accountName(by.login) === GITHUB_ACTIONS) return "actions";
  if (!paths) return "wide";
  const files = paths.map((path) => ({ path, status: "modified" as const }));
  const hasSettings = paths.some((path) => where.settingsPaths.includes(path.toLowerCase()));
  return hasSettings || touching(files, where.policy.migrationPaths).length > 0 ? "settings" : undefined;
}

/** Why a grant that could cover it is not for Kotharo to propose. */
export function whyNotProposed(
  { policy }: ObservedRepo,
  kind: GrantKindName,
  { name, by }: Observation,
): WhyLeft | undefined {
  if (!by) return "rare";
  if (whyForbidden({ kind, globs: [name], to: granteeOf(by), durationMs: null }, policy)) return "forbidden";
  const isUnlisted = kind === "deploy" && environmentClass(policy, name).value !== "dev" && !PREVIEWS.test(name);
  return isUnlisted ? "unlisted" : undefined;
}

/** For an observation that is grantable. A team's members are not looked up, so a grant to a team covers nothing here. */
export function covers({ kind, globs, to, paths }: GrantTerms, where: ObservedRepo, seen: Observation): boolean {
  return (
    kind === grantKindOf(seen) &&
    (to.type === "anyone" || (to.type !== "team" && to.id === seen.by?.id)) &&
    globs.some((glob) => KINDS[kind].covers(glob, seen.name, where)) &&
    (!paths || (seen.paths ?? []).every((path) => isWithinPaths(paths, path)))
  );
}
