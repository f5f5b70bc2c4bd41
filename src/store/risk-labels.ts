import type { Ticket } from "./closers.ts";
import { slot } from "./memory.ts";
import type { Db } from "./store.ts";

/** Each label is a row of its own, so that a webhook can add one while a job reads them. */
export function keepRiskLabel(db: Db, thread: Ticket, label: string): Promise<void> {
  return slot(scopeOf(thread), label).set(db, true);
}

/** Every risk label that an issue or pull request was seen to have, now or earlier. */
export async function riskLabelsOf(db: Db, thread: Ticket): Promise<string[]> {
  const rows = await db
    .selectFrom("memory")
    .select("key")
    .where("scope", "=", scopeOf(thread))
    .orderBy("key")
    .execute();
  return rows.map(({ key }) => key);
}

function scopeOf({ repoId, number }: Ticket): string {
  return `risk-labels:${repoId}:${number}`;
}
