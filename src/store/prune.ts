import { type Expression, sql } from "kysely";
import { DAY_MS } from "../core/time.ts";
import type { Store } from "./store.ts";
import type { Tables } from "./tables.ts";

/** Well past the longest that GitHub can redeliver a webhook: seven days, on Enterprise Server. */
export const KEPT_MS = 30 * DAY_MS;
const BATCH = 1000;

/**
 * Forgets what has not been needed for 30 days. Requests, answers and the ledger stay, and so does all that could
 * hold a later request: risk gates, the commits of pull requests and passkey rules.
 */
export async function prune(store: Store, now: number): Promise<void> {
  const before = now - KEPT_MS;
  const oldDeliveries = sql`received_at < ${before}`;
  await deleteWhere(store, "deliveries", "id", oldDeliveries);
  await deleteWhere(store, "inputs", "id", sql`${oldDeliveries} and handled = 1`);
  await deleteWhere(store, "observations", "repo_id, key", sql`at < ${before}`);

  // Both databases make this list once, where `not exists` would read a repo's requests for each checkpoint.
  const activeThreads = sql`select repo_id || ':' || thread from requests
    where state not in ('done', 'closed') or stale > 0 or changed_at >= ${before}`;
  const idleThreads = sql`scope = 'thread' and changed_at < ${before} and owner_id || ':' || key not in (${activeThreads})`;
  await deleteWhere(store, "checkpoints", "owner_id, name, key", idleThreads);

  const longEnded = sql`exists (select 1 from requests
    where id = request_id and state in ('done', 'closed') and changed_at < ${before})`;
  await deleteWhere(store, "announcements", "request_id", longEnded);
  await deleteWhere(store, "told", "request_id, channel, who", longEnded);

  await store.transaction(async ({ db }) => {
    const repos = db.updateTable("repos");
    await repos.set({ inactive_since: null }).where("active", "=", 1).where("inactive_since", "is not", null).execute();
    await repos.set({ inactive_since: now }).where("active", "=", 0).where("inactive_since", "is", null).execute();
  });
  const removed = sql`(select id from repos where active = 0 and inactive_since < ${before})`;
  // A thread with an open request keeps its state, so that denials written meanwhile are found if the repo returns.
  await deleteWhere(store, "checkpoints", "owner_id, name, key", sql`scope = 'repo' and owner_id in ${removed}`);
  await deleteWhere(store, "ref_tips", "repo_id, ref", sql`repo_id in ${removed}`);
  await deleteWhere(store, "ref_backups", "repo_id, id", sql`repo_id in ${removed}`);
}

/** Deletes a batch at a time, so that webhooks get in between. `key` lists the columns of the primary key. */
async function deleteWhere(
  store: Store,
  table: keyof Tables,
  key: string,
  condition: Expression<unknown>,
): Promise<void> {
  const [from, columns] = [sql.id(table), sql.raw(key)];
  const batch = sql`delete from ${from} where (${columns}) in (select ${columns} from ${from} where ${condition} limit ${BATCH})`;
  let deleted: number;
  do deleted = Number((await store.transaction(({ db }) => batch.execute(db))).numAffectedRows);
  while (deleted === BATCH);
}
