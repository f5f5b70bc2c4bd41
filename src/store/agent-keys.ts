import { createHash, randomBytes } from "node:crypto";
import { code, nameOf, oneLine } from "../core/text.ts";
import { DAY_MS, HOUR_MS } from "../core/time.ts";
import type { AgentTables } from "./agent-tables.ts";
import { record } from "./ledger.ts";
import type { Owner } from "./owners.ts";
import type { Db } from "./store.ts";

export type AgentKey = AgentTables["agent_keys"];

export const KEY_DAYS = 90;
export const MOST_KEYS = 20;

/** Secrets are 256 random bits, so a fast hash is enough. */
export function hashSecret(secret: string): string {
  return createHash("sha256").update(secret).digest("hex");
}

/** Returns the key, which cannot be read again. `how` completes "… got the agent key X" in the ledger. */
export async function createKey(db: Db, owner: Owner, typedName: string, how: string): Promise<string> {
  const key = `kth_${randomBytes(32).toString("hex")}`;
  const [name, now] = [oneLine(typedName, 100) || "Unnamed", Date.now()];
  const row = { id: hashSecret(key), user_id: owner.id, login: owner.login, name };
  await db.deleteFrom("agent_keys").where("expires_at", "<=", now).execute();
  await db
    .insertInto("agent_keys")
    .values({ ...row, created_at: now, expires_at: now + KEY_DAYS * DAY_MS })
    .execute();
  const detail = `${nameOf(owner)} got the agent key ${code(name)} ${how}.`;
  await record(db, { at: now, event: "key", actor: owner, detail });
  return key;
}

/** Undefined if the key is unknown, revoked or expired. */
export function findKey(db: Db, id: string): Promise<AgentKey | undefined> {
  return liveKeys(db).where("id", "=", id).executeTakeFirst();
}

/** Oldest first. */
export function keysOf(db: Db, userId: number): Promise<AgentKey[]> {
  return liveKeys(db).where("user_id", "=", userId).orderBy("created_at").execute();
}

/** Writes at most once an hour, so that most calls only read. */
export async function noteKeyUse(db: Db, { id, used_at }: AgentKey): Promise<void> {
  if (used_at !== null && Date.now() - used_at < HOUR_MS) return;
  await db.updateTable("agent_keys").set({ used_at: Date.now() }).where("id", "=", id).execute();
}

/** Revokes the keys that match, which is all of them for `{}`, and counts them. `how` completes "… was revoked". */
export async function revokeKeys(db: Db, which: { id?: string; user_id?: number }, how: string): Promise<number> {
  const deleted = await db
    .deleteFrom("agent_keys")
    .where(({ and }) => and(which))
    .returningAll()
    .execute();
  const revoked = deleted.filter(({ expires_at }) => expires_at > Date.now());
  for (const { user_id: id, login, name } of revoked) {
    const detail = `The agent key ${code(name)} of ${nameOf({ login })} was revoked ${how}.`;
    await record(db, { at: Date.now(), event: "key", actor: { id, login }, detail });
  }
  return revoked.length;
}

function liveKeys(db: Db) {
  return db.selectFrom("agent_keys").selectAll().where("expires_at", ">", Date.now());
}
