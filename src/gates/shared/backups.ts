import { runAllThenThrow } from "../../core/failures.ts";
import { type Move, NO_SHA } from "../../core/refs.ts";
import type { Repo } from "../../core/repo.ts";
import { REQUEST_ID_LENGTH } from "../../core/request.ts";
import { code } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import type { RepoContext } from "../../engine/context.ts";
import { describeError, isRefusal } from "../../github/errors.ts";
import { putRef, removeRef } from "../../github/refs.ts";
import { upsert } from "../../store/rows.ts";
import type { Db } from "../../store/store.ts";

export const BACKUP_DAYS = 30;

export interface Backup {
  /** What `/kotharo restore` takes. */
  id: string;
  ref: string;
  /** Zeros where the ref did not exist. */
  sha: string;
  at: number;
}

/** Anyone who can push can change these refs, so they only keep objects alive. What to restore is in the database. */
function backupRef(id: string): string {
  return `refs/kotharo/backup/${id}`;
}

/** Saves where a ref was, for `/kotharo restore <id>`. Gives GitHub's reason if it will not keep that object alive. */
export async function saveBackup(
  context: RepoContext,
  id: string,
  ref: string,
  sha: string,
): Promise<string | undefined> {
  const { api, repo, store } = context;
  // Stored first, so that no crash leaves a ref that never expires.
  await storeBackup(store.db, repo, { id, ref, sha, at: api.now() });
  try {
    if (sha !== NO_SHA) await putRef(api, repo, backupRef(id), sha);
    return undefined;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return describeError(error);
  }
}

/** The backup with this id. For a request with several refs, its id gives all their backups, which have two more digits. */
export async function findBackups({ api, repo, store }: RepoContext, id: string): Promise<Backup[]> {
  const found = await backupsOf(store.db, repo)
    .where((is) => is("id", "=", id).or("id", "like", `${id}__`))
    .where("at", ">", api.now() - BACKUP_DAYS * DAY_MS)
    .orderBy("id")
    .execute();
  return id.length < REQUEST_ID_LENGTH ? found.filter((backup) => backup.id === id) : found;
}

export async function dropBackup({ api, repo, store }: RepoContext, id: string): Promise<void> {
  const backup = await backupsOf(store.db, repo).where("id", "=", id).executeTakeFirst();
  if (!backup) return;
  if (backup.sha !== NO_SHA) await removeRef(api, repo, backupRef(id));
  await store.db.deleteFrom("ref_backups").where("repo_id", "=", repo.id).where("id", "=", id).execute();
}

export async function expireBackups(context: RepoContext): Promise<void> {
  const expired = await expiredBackups(context.store.db, context.repo, context.api.now());
  await runAllThenThrow(expired, ({ id }) => dropBackup(context, id));
}

export function expiredBackups(db: Db, repo: Repo, now: number): Promise<Backup[]> {
  return backupsOf(db, repo)
    .where("at", "<=", now - BACKUP_DAYS * DAY_MS)
    .execute();
}

export async function storeBackup(db: Db, repo: Repo, backup: Backup): Promise<void> {
  await upsert(db, "ref_backups", ["repo_id", "id"], { ...backup, repo_id: repo.id });
}

function backupsOf(db: Db, repo: Repo) {
  return db.selectFrom("ref_backups").select(["id", "ref", "sha", "at"]).where("repo_id", "=", repo.id);
}

/** `unsaved` is GitHub's reason for not keeping the old tip. */
export function restoreAdvice({ from }: Pick<Move, "from">, backupId: string, unsaved: string | undefined): string {
  const kept = unsaved
    ? `⚠️ The old tip could not be saved, so GitHub may drop it at any time: ${code(unsaved)}.`
    : `The old tip is saved for ${BACKUP_DAYS} days.`;
  const aim = from === NO_SHA ? "To remove the branch" : `${kept} To put it back`;
  return `${aim}, comment ${code(`/kotharo restore ${backupId}`)}. That makes a request, which needs a yes.`;
}
