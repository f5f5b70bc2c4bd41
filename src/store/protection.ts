import { OPEN_STATES } from "../approval/request.ts";
import type { Policy } from "../policy/policy.ts";
import { type Repo, toRepo } from "./repos.ts";
import type { Db } from "./store.ts";

export interface Enforcement {
  state: "enforced" | "observed" | "detect-only" | "misconfigured";
  /** One line of Markdown. */
  reason?: string;
}

/** What the org view shows of a repo. */
export async function saveEnforcement(db: Db, repo: Repo, { level }: Policy, enforcement: Enforcement): Promise<void> {
  await db
    .updateTable("repos")
    .set({
      level: level.value,
      level_origin: level.origin.layer,
      enforcement: enforcement.state,
      enforcement_reason: enforcement.reason ?? null,
    })
    .where("id", "=", repo.id)
    .execute();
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

export interface OpenRequest {
  repoId: number;
  thread: number;
  gate: string;
  createdAt: number;
  /** Whether it is approved, or someone's yes to it still stands. */
  hasYes: boolean;
}

/** The open requests of an installation's active repos, or of one of them. */
export async function openRequestsOf(db: Db, installationId: number, repoId?: number): Promise<OpenRequest[]> {
  const open = db
    .selectFrom("requests")
    .innerJoin("repos", "repos.id", "requests.repo_id")
    .where("repos.installation_id", "=", installationId)
    .where("repos.active", "=", 1)
    .where("requests.state", "in", OPEN_STATES)
    .$if(repoId !== undefined, (query) => query.where("requests.repo_id", "=", repoId ?? 0));
  const answers = await open
    .innerJoin("answers", "answers.request_id", "requests.id")
    .where("answers.withdrawn", "is", null)
    .select(["requests.id", "answers.data"])
    .execute();
  const withYes = new Set(answers.filter(({ data }) => JSON.parse(data).says === "yes").map(({ id }) => id));
  const rows = await open.select(["requests.id", "repo_id", "thread", "gate", "state", "created_at"]).execute();
  return rows.map(({ id, repo_id, thread, gate, state, created_at }) => ({
    repoId: repo_id,
    thread,
    gate,
    createdAt: created_at,
    hasYes: state === "approved" || withYes.has(id),
  }));
}

export async function subjectsWithInputs(db: Db): Promise<string[]> {
  const rows = await db.selectFrom("inputs").select("subject").distinct().where("handled", "=", 0).execute();
  return rows.map(({ subject }) => subject);
}

export async function isDeliveryStored(db: Db, id: string): Promise<boolean> {
  return (await db.selectFrom("deliveries").select("id").where("id", "=", id).executeTakeFirst()) !== undefined;
}
