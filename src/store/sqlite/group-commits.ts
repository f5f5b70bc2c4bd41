import { sql } from "kysely";
import type { Database } from "../database.ts";
import type { Db } from "../store.ts";

/** Bounds how long one commit keeps the process from other work. */
const LARGEST_GROUP = 64;
/** A group of this size is committed without waiting for more. */
const LARGE_ENOUGH = 8;

interface Member {
  work(db: Db): Promise<unknown>;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

/** Transactions that start together share one sync to disk. Each has a savepoint, so that it fails alone. */
export function groupCommits(db: Db): Database["transaction"] {
  const waiting: Member[] = [];

  // Delays a small group while more transactions keep arriving: Node accepts one connection in each turn of its loop.
  function gather(size: number): void {
    if (waiting.length > size && waiting.length < LARGE_ENOUGH) setImmediate(gather, waiting.length);
    else flush();
  }

  function flush(): void {
    const group = waiting.splice(0, LARGEST_GROUP);
    if (waiting.length > 0) setImmediate(flush);
    db.connection()
      .execute((connection) => commit(connection, group))
      .catch((error: unknown) => {
        for (const { reject } of group) reject(error);
      });
  }

  return <T>(work: (db: Db) => Promise<T>) =>
    new Promise<T>((resolve, reject) => {
      if (waiting.push({ work, resolve, reject }) === 1) setImmediate(gather, 0);
    });
}

async function commit(db: Db, group: Member[]): Promise<void> {
  const values = new Map<Member, unknown>();
  await sql`begin immediate`.execute(db);
  try {
    for (const member of group) {
      await sql`savepoint member`.execute(db);
      try {
        values.set(member, await member.work(db));
      } catch (error) {
        member.reject(error);
        // On a full disk SQLite has already undone the whole group, savepoint included.
        await sql`rollback to member`.execute(db).catch(() => Promise.reject(error));
      }
      await sql`release member`.execute(db);
    }
    await sql`commit`.execute(db);
  } catch (error) {
    await Promise.allSettled([sql`rollback`.execute(db)]);
    throw error;
  }
  for (const [member, value] of values) member.resolve(value);
}
