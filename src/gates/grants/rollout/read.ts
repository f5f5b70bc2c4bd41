import type { Config } from "../../../core/config.ts";
import { groupBy } from "../../../core/lists.ts";
import type { Repo } from "../../../core/repo.ts";
import { DAY_MS } from "../../../core/time.ts";
import { isObserved } from "../../../engine/context.ts";
import { isProfileRepo, rememberedFiles, rememberedPolicy } from "../../../engine/policy/load.ts";
import type { Api } from "../../../github/api.ts";
import { readApp } from "../../../github/apps.ts";
import { activeRepos } from "../../../store/repos.ts";
import type { Db } from "../../../store/store.ts";
import { grantStandings } from "../../shared/grants/in-force.ts";
import { settingsPaths } from "../../shared/impact/settings-files.ts";
import { talliesSince } from "../../shared/observations.ts";
import { GITHUB_ACTIONS } from "../grantee.ts";
import { MANY } from "./globs.ts";
import type { ObservedRepo } from "./grantable.ts";
import { type Plan, type ProposedGrant, planGrants, type RepoTally } from "./propose.ts";

export const OBSERVED_DAYS = 30;

export interface Rollout extends Plan {
  /** The observed repos that it sums up. */
  repos: Repo[];
  /** The slugs of the apps that cannot be granted anything but `merge` until someone types their App ID. */
  privateApps: string[];
  /** Grants with `in` would make the proposals fewer, but cannot be asked. */
  lacksProfile: boolean;
}

export interface RolloutScope {
  installationId: number;
  /** What happened in a repo that fails this test is left out. */
  mayRead(repo: Repo): boolean;
  /** Whether a grant with `in` could be approved in the team profile's repo. */
  maySpanFrom(repo: Repo): boolean;
}

/** Sums up one owner's observed repos. It calls GitHub only to look up each app that a grant is proposed for. */
export async function readRollout(
  { db, config, api }: { db: Db; config: Config; api: Api },
  { installationId, mayRead, maySpanFrom }: RolloutScope,
): Promise<Rollout> {
  const now = api.now();
  const all = await activeRepos(db, installationId);
  const observed = all.filter((repo) => isObserved({ config, repo }));
  const enforced = all.filter((repo) => !observed.includes(repo));
  const repos = observed.filter(mayRead);
  const tallies = repos.length > 0 ? await talliesSince(db, installationId, now - OBSERVED_DAYS * DAY_MS) : [];
  const byRepo = groupBy(tallies, ({ repoId }) => repoId);
  const seen: RepoTally[] = [];
  for (const repo of repos) {
    const where = byRepo.has(repo.id) && (await readObservedRepo(db, config, repo, now));
    if (where) for (const tally of byRepo.get(repo.id) ?? []) seen.push({ ...tally, where });
  }

  const home = all.find((repo) => isProfileRepo(config, repo) && maySpanFrom(repo));
  const policy = home && (await rememberedPolicy(db, home));
  const profile = policy && { repo: home, policy };
  const names = { observed: observed.map(({ name }) => name), enforced: enforced.map(({ name }) => name) };
  const plan = planGrants({ config, seen, names, profile });
  const lacksProfile = !profile && new Set(plan.proposals.map((one) => one.home.id)).size >= MANY;
  return { ...plan, repos, lacksProfile, privateApps: await privateAppsIn(api, plan.proposals) };
}

async function readObservedRepo(db: Db, config: Config, repo: Repo, now: number): Promise<ObservedRepo | undefined> {
  const policy = await rememberedPolicy(db, repo);
  if (!policy) return undefined;
  const files = (await rememberedFiles(db, repo)) ?? [];
  const standings = await grantStandings(db, { repo, policy }, now);
  return {
    ...{ repo, policy, settingsPaths: settingsPaths({ config, repo, files }).map((path) => path.toLowerCase()) },
    inForce: standings.filter(({ whyNot }) => !whyNot).map(({ grant }) => grant.terms),
    barredKinds: standings
      .filter(({ grant, whyNot }) => whyNot && grant.terms.repos)
      .map((one) => one.grant.terms.kind),
  };
}

async function privateAppsIn(api: Api, proposals: ProposedGrant[]): Promise<string[]> {
  const slugs = proposals.flatMap(({ terms: { kind, to } }) =>
    to.type === "app" && kind !== "merge" && to.name !== GITHUB_ACTIONS ? to.name : [],
  );
  const found = await Promise.all(
    [...new Set(slugs)].map(async (slug) => ((await readApp(api, slug))?.id === undefined ? [slug] : [])),
  );
  return found.flat();
}
