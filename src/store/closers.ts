import { slot } from "./memory.ts";
import type { Db } from "./store.ts";

/** A pull request that closes a ticket. A ticket's webhooks do not name them. */
export interface Closer {
  repoId: number;
  thread: number;
}

export interface Ticket {
  repoId: number;
  number: number;
}

export async function closersOf(db: Db, repoId: number, number: number): Promise<Closer[]> {
  const rows = await db.selectFrom("memory").select("value").where("scope", "=", scopeOf({ repoId, number })).execute();
  return rows.map(({ value }) => JSON.parse(value));
}

export async function setTickets(db: Db, closer: Closer, before: Ticket[], now: Ticket[]): Promise<void> {
  const [old, current] = [new Set(before.map(scopeOf)), new Set(now.map(scopeOf))];
  const key = `${closer.repoId}:${closer.thread}`;
  for (const scope of old) if (!current.has(scope)) await slot(scope, key).clear(db);
  for (const scope of current) if (!old.has(scope)) await slot(scope, key).set(db, closer);
}

function scopeOf({ repoId, number }: Ticket): string {
  return `closers:${repoId}:${number}`;
}
