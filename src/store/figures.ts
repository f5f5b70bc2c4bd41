import { sql } from "kysely";
import type { Db } from "./store.ts";

export interface Waiting {
  gate: string;
  count: number;
  /** When the request that has waited longest began to. */
  since: number;
}

export function waitingByGate(db: Db): Promise<Waiting[]> {
  return db
    .selectFrom("requests")
    .select(["gate", sql<number>`count(*)`.as("count"), sql<number>`min(changed_at)`.as("since")])
    .where("state", "=", "waiting")
    .groupBy("gate")
    .execute();
}

export async function countBreaches(db: Db): Promise<number> {
  const { count } = await db
    .selectFrom("ledger")
    .select(sql<number>`count(*)`.as("count"))
    .where("event", "=", "breach")
    .executeTakeFirstOrThrow();
  return count;
}
