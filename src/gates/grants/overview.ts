import type { Repo } from "../../core/repo.ts";
import { DAY_MS } from "../../core/time.ts";
import { rememberedPolicy } from "../../engine/policy/load.ts";
import { findRepo } from "../../store/repos.ts";
import type { Db } from "../../store/store.ts";
import { type GrantStanding, grantStandings } from "../shared/grants/in-force.ts";
import { endedGrants, unendedGrants } from "../shared/grants/table.ts";
import { appliesTo, type Grant } from "../shared/grants/terms.ts";
import { countUses } from "../shared/grants/uses.ts";
import { coverageKey } from "./ask.ts";

// Grants across many repos, from the database alone.

export const ENDED_SHOWN_DAYS = 14;

export interface GrantOverview {
  grant: Grant;
  /** The repos that it names, among those that were asked about. */
  repos: Repo[];
  /** Those of them where it is not in force, by the reason, which is Markdown. */
  suspended: Map<string, Repo[]>;
  /** The earliest time that it expires in any of them. */
  until?: number;
  uses?: { count: number; lastAt: number };
}

/** The grants that name one of these repos or were approved in one: the unended, then the lately ended, newest first. */
export async function grantsAcross(db: Db, repos: Repo[], now: number): Promise<Grant[]> {
  const timeOf = ({ ended, startedAt }: Grant): number => ended?.at ?? startedAt;
  const found: Grant[] = [];
  for (const id of new Set(repos.map(({ installationId }) => installationId))) {
    const own = repos.filter(({ installationId }) => installationId === id);
    const ended = await endedGrants(db, id, now - ENDED_SHOWN_DAYS * DAY_MS);
    // Of grants for the same thing only the latest is listed, so a renewed one gives way to its renewal.
    // Times are whole seconds, so of those that ended in the same second none is left out.
    const keyOf = ({ repoId, terms }: Grant): string => `${repoId} ${coverageKey(terms)}`;
    const unended = await unendedGrants(db, id);
    const byTime = ended.toSorted((a, b) => timeOf(a) - timeOf(b));
    const lastEnd = new Map([...byTime, ...unended].map((grant) => [keyOf(grant), grant.ended?.at]));
    const grants = [...unended, ...ended.filter((grant) => lastEnd.get(keyOf(grant)) === grant.ended?.at)];
    found.push(...grants.filter((grant) => own.some((repo) => repo.id === grant.repoId || appliesTo(grant, repo))));
  }
  return found.sort((a, b) => Number(Boolean(a.ended)) - Number(Boolean(b.ended)) || timeOf(b) - timeOf(a));
}

/** How each grant stands in these repos. Only the repos that one of the grants names are read. */
export async function overviewOf(db: Db, grants: Grant[], repos: Repo[], now: number): Promise<GrantOverview[]> {
  const uses = await countUses(db, grants);
  const standings = new Map<number, GrantStanding[]>();
  const overviews: GrantOverview[] = [];
  for (const grant of grants) {
    const owner = (await findRepo(db, grant.repoId))?.installationId;
    const named = repos.filter((repo) => repo.installationId === owner && appliesTo(grant, repo));
    const overview: GrantOverview = {
      ...{ grant, repos: named, suspended: new Map() },
      ...{ until: grant.expiresAt, uses: uses.get(grant.id) },
    };
    for (const repo of grant.ended ? [] : named) {
      if (!standings.has(repo.id)) {
        const policy = await rememberedPolicy(db, repo);
        standings.set(repo.id, policy ? await grantStandings(db, { repo, policy }, now) : []);
      }
      const { until, whyNot } = standings.get(repo.id)?.find((one) => one.grant.id === grant.id) ?? NOT_READ;
      if (whyNot) overview.suspended.set(whyNot, [...(overview.suspended.get(whyNot) ?? []), repo]);
      if (until !== undefined) overview.until = Math.min(until, overview.until ?? until);
    }
    overviews.push(overview);
  }
  return overviews;
}

const NOT_READ: Omit<GrantStanding, "grant"> = { whyNot: "Kotharo has yet to read the settings" };
