import { sql } from "kysely";
import type { Db } from "./store.ts";

export type Owner = { id: number; login: string };
type Owned = "agent_keys" | "passkeys";

/** Everyone with a key or a passkey who had this login when they were last seen. */
export function ownersNamed(db: Db, table: Owned, login: string): Promise<Owner[]> {
  return db
    .selectFrom(table)
    .select(["user_id as id", "login"])
    .distinct()
    .where(sql`lower(login)`, "=", login.toLowerCase())
    .execute();
}

export async function renameOwner(db: Db, table: Owned, { id, login }: Owner): Promise<void> {
  await db.updateTable(table).set({ login }).where("user_id", "=", id).where("login", "!=", login).execute();
}
