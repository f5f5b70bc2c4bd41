import type { Selectable } from "kysely";
import type { Repo } from "../../../core/repo.ts";
import { readJson } from "../../../store/json.ts";
import { insertIfNew } from "../../../store/rows.ts";
import type { Db } from "../../../store/store.ts";
import type { Tables } from "../../../store/tables.ts";
import { appliesTo, type Grant, GrantData } from "./terms.ts";

/** Says whether it is new. */
export function addGrant(db: Db, grant: Grant): Promise<boolean> {
  return insertIfNew(db, "grants", {
    id: grant.id,
    repo_id: grant.repoId,
    spans_repos: grant.terms.repos ? 1 : 0,
    data: JSON.stringify(GrantData.parse(grant)),
    started_at: grant.startedAt,
    expires_at: grant.expiresAt ?? null,
  });
}

/** False if it had ended already. */
export async function markGrantEnded(db: Db, id: string, at: number, why: string): Promise<boolean> {
  const unended = db.updateTable("grants").where("id", "=", id).where("ended_at", "is", null);
  return (await unended.set({ ended_at: at, ended_why: why }).returning("id").execute()).length > 0;
}

export async function findGrant(db: Db, id: string): Promise<Grant | undefined> {
  const row = await db.selectFrom("grants").selectAll().where("id", "=", id).executeTakeFirst();
  return row && toGrant(row);
}

/**
 * The grants that apply to a repo or were approved in it, oldest first, whether or not they are in force. Ended ones
 * are left out, unless they ended after `endedAfter`.
 */
export async function grantsAround(db: Db, repo: Repo, endedAfter = Number.MAX_SAFE_INTEGER): Promise<Grant[]> {
  const rows = await ofInstallationRows(db, repo.installationId)
    .where((is) => is("grants.repo_id", "=", repo.id).or("spans_repos", "=", 1))
    .where((is) => is("ended_at", "is", null).or("ended_at", ">", endedAfter))
    .execute();
  return rows.map(toGrant).filter((grant) => grant.repoId === repo.id || appliesTo(grant, repo));
}

/** The grants of an installation that have not been ended, oldest first. */
export async function unendedGrants(db: Db, installationId: number): Promise<Grant[]> {
  return (await ofInstallationRows(db, installationId).where("ended_at", "is", null).execute()).map(toGrant);
}

/** The grants of an installation that ended after a time, oldest first. */
export async function endedGrants(db: Db, installationId: number, after: number): Promise<Grant[]> {
  return (await ofInstallationRows(db, installationId).where("ended_at", ">", after).execute()).map(toGrant);
}

/** The repos where a grant that has expired, and is not ended yet, was approved. */
export function reposWithExpiredGrants(db: Db, now: number): Promise<Pick<Repo, "id" | "installationId">[]> {
  return db
    .selectFrom("grants")
    .innerJoin("repos", "repos.id", "grants.repo_id")
    .innerJoin("installations", "installations.id", "repos.installation_id")
    .select(["repos.id", "repos.installation_id as installationId"])
    .distinct()
    .where(({ and }) => and({ "repos.active": 1, "installations.suspended": 0 }))
    .where("ended_at", "is", null)
    .where("expires_at", "<=", now)
    .execute();
}

export async function endGrantsApprovedIn(db: Db, repoId: number, why: string): Promise<void> {
  const unended = db.updateTable("grants").where("repo_id", "=", repoId).where("ended_at", "is", null);
  await unended.set({ ended_at: Date.now(), ended_why: why }).execute();
}

function ofInstallationRows(db: Db, installationId: number) {
  return db
    .selectFrom("grants")
    .innerJoin("repos", "repos.id", "grants.repo_id")
    .selectAll("grants")
    .where("repos.installation_id", "=", installationId)
    .where("repos.active", "=", 1)
    .orderBy("started_at")
    .orderBy("grants.id");
}

function toGrant(row: Selectable<Tables["grants"]>): Grant {
  return {
    ...readJson(GrantData, row.data, `grant ${row.id}`),
    id: row.id,
    repoId: row.repo_id,
    startedAt: row.started_at,
    expiresAt: row.expires_at ?? undefined,
    restoredAt: row.restored_at ?? undefined,
    ended: row.ended_at === null ? undefined : { at: row.ended_at, why: row.ended_why ?? "" },
  };
}
