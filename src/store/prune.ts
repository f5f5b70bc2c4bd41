import type { Store } from "./store.ts";

/** Well past the longest that GitHub can redeliver a webhook: seven days, on Enterprise Server. */
export const KEPT_MS = 30 * 24 * 60 * 60_000;
const BATCH = 1000;

/** Forgets old deliveries and handled inputs, a batch at a time so that webhooks get in between. */
export async function prune(store: Store, now: number): Promise<void> {
  for (const table of ["deliveries", "inputs"] as const) {
    for (let deleted = BATCH; deleted === BATCH; ) {
      deleted = await store.transaction(async ({ db }) => {
        const old = db
          .selectFrom(table)
          .select("id")
          .where("received_at", "<", now - KEPT_MS)
          .$if(table === "inputs", (query) => query.where("handled", "=", 1))
          .limit(BATCH);
        return Number((await db.deleteFrom(table).where("id", "in", old).executeTakeFirst()).numDeletedRows);
      });
    }
  }
}
