import { type Selectable, sql } from "kysely";
import { fullName, type Installation, type Repo } from "../core/repo.ts";
import { insertIfNew, upsert } from "./rows.ts";
import type { Db } from "./store.ts";
import type { Tables } from "./tables.ts";

export async function findRepo(db: Db, id: number): Promise<Repo | undefined> {
  const row = await db.selectFrom("repos").selectAll().where("id", "=", id).executeTakeFirst();
  return row && toRepo(row);
}

export async function activeRepos(db: Db, installationId: number): Promise<Repo[]> {
  return (await storedRepos(db, installationId)).map(({ repo }) => repo).filter(({ active }) => active);
}

/** Overwrites the stored repo. Use it only with data that was just read from GitHub. */
export async function saveRepo(db: Db, repo: Repo): Promise<void> {
  const before = await findRepo(db, repo.id);
  if (before && fullName(before) !== fullName(repo))
    await insertIfNew(db, "former_repo_names", { repo_id: repo.id, name: fullName(before).toLowerCase() });
  await upsert(db, "repos", ["id"], toRow(repo));
}

/** Stores a repo only if it is new, and says whether it was. For webhooks, which may be older than what is stored. */
export async function addRepo(db: Db, repo: Repo): Promise<boolean> {
  return insertIfNew(db, "repos", toRow(repo));
}

export async function findInstallation(db: Db, id: number): Promise<Installation | undefined> {
  const row = await db.selectFrom("installations").selectAll().where("id", "=", id).executeTakeFirst();
  return row && { id, account: row.account, allRepos: row.all_repos === 1, suspended: row.suspended === 1 };
}

export async function saveInstallation(db: Db, installation: Installation): Promise<void> {
  const { id, account, accountId, allRepos, suspended } = installation;
  const row = { id, account, all_repos: allRepos ? 1 : 0, suspended: suspended ? 1 : 0 } as const;
  await upsert(db, "installations", ["id"], row);
  if (accountId) await insertIfNew(db, "installation_accounts", { installation_id: id, account_id: accountId });
}

function toRepo(row: Selectable<Tables["repos"]>): Repo {
  const { id, node_id: nodeId, installation_id: installationId, owner, name, default_branch: defaultBranch } = row;
  return { id, nodeId, installationId, owner, name, defaultBranch, active: row.active === 1 };
}

function toRow({ id, nodeId, installationId, owner, name, defaultBranch, active }: Repo) {
  return {
    id,
    node_id: nodeId,
    installation_id: installationId,
    owner,
    name,
    default_branch: defaultBranch,
    active: active ? 1 : 0,
  } as const;
}

/** Every repo stored under an installation, active or not. `checked` says whether its job has ever finished. */
export async function storedRepos(db: Db, installationId: number): Promise<{ repo: Repo; checked: boolean }[]> {
  const rows = await db.selectFrom("repos").selectAll().where("installation_id", "=", installationId).execute();
  return rows.map((row) => ({ repo: toRepo(row), checked: row.enforcement !== null }));
}

/** Gives false, and changes nothing, if another installation has taken the repo over meanwhile. */
export async function deactivateRepo(db: Db, { id, installationId }: Repo): Promise<boolean> {
  const changed = await db
    .updateTable("repos")
    .set({ active: 0 })
    .where("id", "=", id)
    .where("installation_id", "=", installationId)
    .returning("id")
    .execute();
  return changed.length > 0;
}

export async function installationIds(db: Db): Promise<number[]> {
  return (await db.selectFrom("installations").select("id").execute()).map(({ id }) => id);
}

export async function removeInstallation(db: Db, id: number): Promise<void> {
  await db.deleteFrom("installations").where("id", "=", id).execute();
}

/** A deleted repo's row can outlast it for a while, so the newest repo of that name wins. */
export async function findActiveRepoNamed(db: Db, owner: string, name: string): Promise<Repo | undefined> {
  const row = await db
    .selectFrom("repos")
    .selectAll()
    .where(sql`lower(owner)`, "=", owner.toLowerCase())
    .where(sql`lower(name)`, "=", name.toLowerCase())
    .where("active", "=", 1)
    .orderBy("id", "desc")
    .executeTakeFirst();
  return row && toRepo(row);
}

/** Some repo that the app can reach. */
export async function anyActiveRepo(db: Db): Promise<Repo | undefined> {
  const row = await db
    .selectFrom("repos")
    .innerJoin("installations", "installations.id", "repos.installation_id")
    .selectAll("repos")
    .where("active", "=", 1)
    .where("suspended", "=", 0)
    .limit(1)
    .executeTakeFirst();
  return row && toRepo(row);
}
