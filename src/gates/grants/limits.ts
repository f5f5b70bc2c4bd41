import type { Config } from "../../core/config.ts";
import { originText } from "../../core/policy/describe.ts";
import { PROFILE_PATH, REPO_PATHS } from "../../core/policy/files.ts";
import { pathGlobs } from "../../core/policy/glob.ts";
import type { Policy } from "../../core/policy/policy.ts";
import { fullName } from "../../core/repo.ts";
import { code, count } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import { isProfileRepo, profileRepoOf } from "../../engine/policy/load.ts";
import { longestDays, whyForbidden } from "../shared/grants/in-force.ts";
import { KINDS } from "../shared/grants/kinds/index.ts";
import type { GrantTerms, RepoAndPolicy } from "../shared/grants/terms.ts";
import { GITHUB_ACTIONS } from "./grantee.ts";

const DEFAULT_MS = 7 * DAY_MS;

/** The time of a grant that names none. */
export function defaultDuration({ grants: { maxDays } }: Policy): number {
  return Math.min(DEFAULT_MS, (maxDays?.value ?? Number.POSITIVE_INFINITY) * DAY_MS);
}

/** Why no yes could make this grant in a repo, as Markdown without a full stop. It makes no call to GitHub. */
export function whyNotGrantable(context: RepoAndPolicy & { config: Config }, terms: GrantTerms): string | undefined {
  const { config, repo, policy } = context;
  const settings = [...REPO_PATHS, PROFILE_PATH];
  const named = terms.paths?.find((glob) =>
    settings.some((path) => path.toLowerCase() === pathGlobs(glob)[0]?.toLowerCase()),
  );
  const reasons = [
    terms.repos &&
      !isProfileRepo(config, repo) &&
      `a grant with \`in\` is asked in ${code(fullName(profileRepoOf(config, repo)))}, where one of its admins can approve it`,
    whyNotGrantee(terms),
    whyForbidden(terms, policy),
    ...terms.globs.map((glob) => KINDS[terms.kind].whyTooWide(glob, context, terms)),
    named && `${code(named)} is a settings file, which no grant covers. Leave it out of \`paths\``,
    whyTooLong(terms, policy),
  ];
  return reasons.find((reason) => typeof reason === "string");
}

function whyNotGrantee({ kind, to }: GrantTerms): string | undefined {
  const { goesTo } = KINDS[kind];
  if (goesTo === "anyone" && to.type !== "anyone") return `${code(kind)} always goes to anyone. Leave out \`to\``;
  if (goesTo !== "app") return undefined;
  if (to.type !== "app") return `${code(kind)} goes only to one app, never to people. Name it, as in \`to renovate\``;
  if (to.name !== GITHUB_ACTIONS) return undefined;
  return `${code(kind)} never goes to ${code(to.name)}, which any writer's workflow can act as. Give the workflow an app of its own, and name that`;
}

function whyTooLong(terms: GrantTerms, policy: Policy): string | undefined {
  const longest = longestDays(terms, policy);
  if (!longest || (terms.durationMs !== null && terms.durationMs <= longest.value * DAY_MS)) return undefined;
  const limit =
    longest.origin.layer === "default"
      ? `${code(terms.kind)} to people lasts`
      : `${code(originText(longest.origin))} lets a grant last`;
  return `${limit} ${count(longest.value, "day")} at most. Ask ${code(`for ${longest.value}d`)}, and renew it then`;
}
