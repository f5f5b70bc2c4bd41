import { type Selectable, sql } from "kysely";
import { fullName } from "../core/repo.ts";
import type { Db } from "./store.ts";
import type { Tables } from "./tables.ts";

export type RepoStatus = Pick<
  Selectable<Tables["repos"]>,
  "id" | "owner" | "name" | "level" | "level_origin" | "enforcement" | "enforcement_reason" | "checked_at"
> & {
  /** Above 0 while its job has yet to act on something, such as a ruleset that was deleted, or a recheck. */
  pending: number;
};

export function repoStatuses(db: Db): Promise<RepoStatus[]> {
  const pending = sql<number>`(select count(*) from inputs where subject = 'repo:' || repos.id || ':0' and handled = 0)`;
  return db
    .selectFrom("repos")
    .select(["id", "owner", "name", "level", "level_origin", "enforcement", "enforcement_reason", "checked_at"])
    .select(pending.as("pending"))
    .where("active", "=", 1)
    .orderBy(sql`lower(owner)`)
    .orderBy(sql`lower(name)`)
    .execute();
}

/** `owner/name` by id. */
export async function activeRepoNames(db: Db): Promise<Map<number, string>> {
  const rows = await db.selectFrom("repos").select(["id", "owner", "name"]).where("active", "=", 1).execute();
  return new Map(rows.map((repo) => [repo.id, fullName(repo)]));
}

/** `name` is `owner/name` or a bare name, now or in the past. */
export async function repoIdsNamed(db: Db, name: string): Promise<number[]> {
  const column = name.includes("/") ? sql`lower(owner || '/' || name)` : sql`lower(name)`;
  const rows = await db.selectFrom("repos").select("id").where(column, "=", name.toLowerCase()).execute();
  const former = (await db.selectFrom("former_repo_names").selectAll().execute()).filter((row) =>
    `/${row.name}`.endsWith(`/${name.toLowerCase()}`),
  );
  return [...new Set([...rows.map(({ id }) => id), ...former.map(({ repo_id }) => repo_id)])];
}

/** Changes when a repo comes or goes, when the app is suspended, and when a webhook says that someone's access has changed. */
export async function accessStamp(db: Db): Promise<string> {
  const repos = await db
    .selectFrom("repos")
    .select(({ fn }) => [fn.countAll().as("count"), fn.sum("id").as("sum")])
    .where("active", "=", 1)
    .executeTakeFirst();
  const subjects = db.selectFrom("installations").select(sql<string>`'installation:' || id || ':0'`.as("subject"));
  const inputs = await db
    .selectFrom("inputs")
    .select(({ fn }) => fn.max("id").as("latest"))
    .where("subject", "in", subjects)
    .executeTakeFirst();
  const suspended = await db
    .selectFrom("installations")
    .select("id")
    .where("suspended", "=", 1)
    .orderBy("id")
    .execute();
  return [repos?.count, repos?.sum, inputs?.latest, ...suspended.map(({ id }) => id)].join();
}
