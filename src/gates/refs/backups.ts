import { describeError, isRefusal } from "../../github/errors.ts";
import { NO_SHA, putRef, removeRef } from "../../github/refs.ts";
import { eachApart, type RepoContext } from "../../jobs/context.ts";
import { type Backup, backupsOf } from "../../store/ref-memory.ts";
import { BACKUP_DAYS, DAY_MS } from "./facts.ts";

/** Anyone who can push can change these refs, so they only keep objects alive. What to restore is in the database. */
function backupRef(id: string): string {
  return `refs/kotharo/backup/${id}`;
}

/** Saves where a ref was, for `/kotharo restore <id>`. Gives GitHub's reason if it will not keep that object alive. */
export async function saveBackup(job: RepoContext, id: string, ref: string, sha: string): Promise<string | undefined> {
  const { api, repo, store } = job;
  // Stored first, so that no crash leaves a ref that never expires.
  await backupsOf(repo.id).slot(id).set(store.db, { ref, sha, at: api.now() });
  try {
    if (sha !== NO_SHA) await putRef(api, repo, backupRef(id), sha);
    return undefined;
  } catch (error) {
    if (!isRefusal(error)) throw error;
    return describeError(error);
  }
}

export async function findBackup({ api, repo, store }: RepoContext, id: string): Promise<Backup | undefined> {
  const backup = await backupsOf(repo.id).slot(id).get(store.db);
  return backup && !isPast(backup, api.now()) ? backup : undefined;
}

export async function dropBackup({ api, repo, store }: RepoContext, id: string): Promise<void> {
  const kept = backupsOf(repo.id).slot(id);
  const backup = await kept.get(store.db);
  if (!backup) return;
  if (backup.sha !== NO_SHA) await removeRef(api, repo, backupRef(id));
  await kept.clear(store.db);
}

export async function expireBackups(job: RepoContext): Promise<void> {
  const all = await backupsOf(job.repo.id).all(job.store.db);
  const past = [...all].filter(([, backup]) => isPast(backup, job.api.now()));
  await eachApart(past, ([id]) => dropBackup(job, id));
}

function isPast({ at }: Backup, now: number): boolean {
  return now >= at + BACKUP_DAYS * DAY_MS;
}
