import type { ExportedKey } from "../core/receipts/receipt.ts";
import { insertIfNew } from "./rows.ts";
import type { Db, Session, Store } from "./store.ts";
import type { WebTables } from "./web-tables.ts";

export type Passkey = WebTables["passkeys"];
type Challenge = WebTables["challenges"];

/** Oldest first. */
export function passkeysOf(db: Db, userId: number): Promise<Passkey[]> {
  return db.selectFrom("passkeys").selectAll().where("user_id", "=", userId).orderBy("created_at").execute();
}

/** Every change to a person's passkeys goes through here, so that two can never both be the first or the last. */
export function changePasskeys<T>(
  store: Store,
  userId: number,
  change: (db: Db, held: Passkey[]) => Promise<T>,
): Promise<T> {
  return store.withLock(`passkeys:${userId}`, () =>
    store.transaction(async ({ db }: Session) => change(db, await passkeysOf(db, userId))),
  );
}

/** Gives false if anyone has this credential already. */
export async function addPasskey(db: Db, passkey: Passkey): Promise<boolean> {
  return insertIfNew(db, "passkeys", passkey);
}

/** Gives false if the passkey was removed, or used for a later signature, meanwhile. */
export async function notePasskeyUse(db: Db, id: string, counter: number): Promise<boolean> {
  const used = await db
    .updateTable("passkeys")
    .set({ counter, used_at: Date.now() })
    .where("id", "=", id)
    .where("counter", "<=", counter)
    .returning("id")
    .execute();
  return used.length > 0;
}

export async function removePasskey(db: Db, id: string): Promise<void> {
  const removed = await db
    .deleteFrom("passkeys")
    .where("id", "=", id)
    .returning(["id", "user_id", "login", "name", "public_key", "created_at"])
    .executeTakeFirstOrThrow();
  await db
    .insertInto("removed_passkeys")
    .values({ ...removed, removed_at: Date.now() })
    .execute();
}

/** The public half of every passkey, removed ones included, oldest first. */
export async function exportPasskeys(db: Db): Promise<ExportedKey[]> {
  const held = await db.selectFrom("passkeys").selectAll().execute();
  const removed = await db.selectFrom("removed_passkeys").selectAll().execute();
  return [...held.map((row) => ({ ...row, removed_at: null })), ...removed]
    .sort((a, b) => a.created_at - b.created_at)
    .map(({ id, public_key, user_id, login, name, created_at, removed_at }) => ({
      login,
      userId: user_id,
      name,
      id,
      publicKey: public_key,
      addedAt: new Date(created_at).toISOString(),
      removedAt: removed_at === null ? null : new Date(removed_at).toISOString(),
    }));
}

/** Deletes a person's passkeys. Their sessions go too, or whoever has the lost device could enrol a new passkey. */
export async function forgetPerson(db: Db, userId: number): Promise<void> {
  for (const { id } of await passkeysOf(db, userId)) await removePasskey(db, id);
  for (const table of ["challenges", "sessions", "pairings"] as const) {
    await db.deleteFrom(table).where("user_id", "=", userId).execute();
  }
}

export async function addChallenge(db: Db, challenge: Challenge): Promise<void> {
  await db.deleteFrom("challenges").where("expires_at", "<=", Date.now()).execute();
  await db.insertInto("challenges").values(challenge).execute();
}

/** Deletes a challenge, and returns its purpose unless it has expired. Only one caller can get it. */
export async function takeChallenge(db: Db, id: string, userId: number): Promise<string | undefined> {
  const [taken] = await db
    .deleteFrom("challenges")
    .where("id", "=", id)
    .where("user_id", "=", userId)
    .returning(["purpose", "expires_at"])
    .execute();
  return taken && taken.expires_at > Date.now() ? taken.purpose : undefined;
}
