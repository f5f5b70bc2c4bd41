import type { Db } from "./store.ts";

/** One value that a job keeps between runs. */
export interface Slot<T> {
  get(db: Db): Promise<T | undefined>;
  set(db: Db, value: T): Promise<void>;
  clear(db: Db): Promise<void>;
}

export function repoScope(repoId: number): string {
  return `repo:${repoId}`;
}

export function slot<T>(scope: string, key: string): Slot<T> {
  return {
    async get(db) {
      const row = await db
        .selectFrom("memory")
        .select("value")
        .where("scope", "=", scope)
        .where("key", "=", key)
        .executeTakeFirst();
      return row && JSON.parse(row.value);
    },
    async set(db, data) {
      const value = JSON.stringify(data);
      await db
        .insertInto("memory")
        .values({ scope, key, value })
        .onConflict((conflict) => conflict.columns(["scope", "key"]).doUpdateSet({ value }))
        .execute();
    },
    async clear(db) {
      await db.deleteFrom("memory").where("scope", "=", scope).where("key", "=", key).execute();
    },
  };
}

export function repoSlot<T>(repoId: number, key: string): Slot<T> {
  return slot(repoScope(repoId), key);
}
