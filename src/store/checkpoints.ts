import { sql } from "kysely";
import type { z } from "zod";
import { readJson } from "./json.ts";
import { upsert } from "./rows.ts";
import type { Db } from "./store.ts";
import type { Tables } from "./tables.ts";

/** One small value that a job keeps between its runs. */
export interface Checkpoint<T> {
  get(db: Db): Promise<T | undefined>;
  set(db: Db, value: T): Promise<void>;
  clear(db: Db): Promise<void>;
}

/** The checkpoints of one name. `ownerId` is a repo's id, an installation's, or 0 for the app. */
export interface Checkpoints<T> {
  (ownerId: number, key?: string | number): Checkpoint<T>;
  /** By key. `prefix` may hold no `%` or `_`. */
  all(db: Db, ownerId: number, prefix?: string): Promise<Map<string, T>>;
}

/** Every kind of checkpoint, by name. Tests check migrated rows against it. */
export const DECLARED = new Map<string, { scope: Tables["checkpoints"]["scope"]; schema: z.ZodType }>();

/**
 * Declares a kind of checkpoint. Its scope says when it is pruned; for `thread`, the owner is the repo and the key is
 * the thread's number. The name and the schema are part of the stored format, so changing either takes a migration.
 */
export function checkpoints<T>(
  scope: Tables["checkpoints"]["scope"],
  name: string,
  schema: z.ZodType<T>,
): Checkpoints<T> {
  if (DECLARED.has(name)) throw new Error(`Two kinds of checkpoint are called "${name}".`);
  DECLARED.set(name, { scope, schema });
  const parse = (value: string, ownerId: number, key: string): T =>
    readJson(schema, value, `checkpoint "${name}" ${ownerId} ${key}`);

  function one(ownerId: number, keyOrNumber: string | number = ""): Checkpoint<T> {
    const id = { owner_id: ownerId, name, key: String(keyOrNumber) };
    return {
      async get(db) {
        // An event makes over twenty of these reads, and the query builder costs more than the database does.
        const { rows } = await sql<{ value: string }>`
          select value from checkpoints where owner_id = ${ownerId} and name = ${name} and key = ${id.key}`.execute(db);
        return rows[0] && parse(rows[0].value, ownerId, id.key);
      },
      async set(db, value) {
        const row = { ...id, scope, value: JSON.stringify(value), changed_at: Date.now() };
        await upsert(db, "checkpoints", ["owner_id", "name", "key"], row);
      },
      async clear(db) {
        await db
          .deleteFrom("checkpoints")
          .where(({ and }) => and(id))
          .execute();
      },
    };
  }

  async function all(db: Db, ownerId: number, prefix = ""): Promise<Map<string, T>> {
    const rows = await db
      .selectFrom("checkpoints")
      .select(["key", "value"])
      .where(({ and }) => and({ owner_id: ownerId, name }))
      .where("key", "like", `${prefix}%`)
      .execute();
    return new Map(rows.map(({ key, value }) => [key, parse(value, ownerId, key)]));
  }

  return Object.assign(one, { all });
}
