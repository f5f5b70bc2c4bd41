import { z } from "zod";
import type { Person } from "../../core/approval/person.ts";
import type { Repo } from "../../core/repo.ts";
import { nameOf } from "../../core/text.ts";
import { REPO } from "../../engine/inputs.ts";
import { rejudge } from "../../engine/rejudge.ts";
import type { Services } from "../../engine/services.ts";
import { enqueue, ofRepo } from "../../engine/subjects.ts";
import { type Entry, record } from "../../store/ledger.ts";
import { findRepo } from "../../store/repos.ts";
import { insertIfNew } from "../../store/rows.ts";
import type { Session } from "../../store/store.ts";
import { describeFreeze, type Freeze, freezesIn } from "../shared/freezes.ts";

/** The job that keeps one ref on GitHub for each of a repo's freezes. See `markers.ts`. */
export const MARKERS = { name: "freeze-markers", input: z.never() };

/** A freeze before it has a repo. */
export type FreezeOrder = Omit<Freeze, "repoId">;

/** Freezes a repo, unless it has had this freeze before. */
export async function beginFreeze(session: Session, repo: Repo, order: FreezeOrder): Promise<void> {
  const { id, origin, by, reason, since, until } = order;
  const isNew = await insertIfNew(session.db, "freezes", {
    ...{ repo_id: repo.id, id, origin_repo_id: origin.repoId, origin_thread: origin.thread },
    ...{ by_id: by.id, by_login: by.login, reason, started_at: since, expires_at: until },
  });
  if (!isNew) {
    // After a restore the freeze may have come back from its marker, which lacks the reason that its comment has.
    const same = session.db.updateTable("freezes").where(({ and }) => and({ id, repo_id: repo.id }));
    if (reason) await same.set({ reason }).execute();
    return;
  }
  const thread = origin.repoId === repo.id ? origin.thread : undefined;
  const detail = `${describeFreeze(order)}.`;
  await record(session.db, { at: since, event: "frozen", repo, thread, actor: by, detail });
  await enqueueAffected(session, repo);
}

/** Ends a freeze in one repo, once. `how` completes "The freeze by X …". */
export async function endFreeze(
  session: Session,
  { id, repoId, by }: Freeze,
  { how, ...entry }: Pick<Entry, "at" | "requestId"> & { how: string; actor?: Person },
): Promise<void> {
  const { db } = session;
  const ended = await db
    .updateTable("freezes")
    .set({ ended_at: entry.at })
    .where(({ and }) => and({ id, repo_id: repoId }))
    .where("ended_at", "is", null)
    .returning("id")
    .execute();
  const repo = ended.length > 0 && (await findRepo(db, repoId));
  if (!repo) return;
  await record(db, { ...entry, event: "thawed", repo, detail: `The freeze by ${nameOf(by)} ${how}.` });
  await enqueueAffected(session, repo);
}

export function hasExpired({ until }: Pick<Freeze, "until">, now: number): boolean {
  return until !== undefined && until <= now;
}

export async function endExpiredFreezes({ store }: Services, now: number): Promise<void> {
  for (const freeze of (await freezesIn(store.db)).filter((one) => hasExpired(one, now)))
    await store.transaction((session) => endFreeze(session, freeze, { at: now, how: "has expired" }));
}

/** The requests are judged again, and the repo's job closes or reopens its exemptions and grants. */
async function enqueueAffected(session: Session, repo: Repo): Promise<void> {
  await rejudge(session, { installationId: repo.installationId, repoId: repo.id }, "all");
  await enqueue(session, [ofRepo(REPO, repo), ofRepo(MARKERS, repo)]);
}
