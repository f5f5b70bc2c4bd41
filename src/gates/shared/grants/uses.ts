import type { Person } from "../../../core/approval/person.ts";
import type { Action } from "../../../core/policy/actions.ts";
import { NO_SHA } from "../../../core/refs.ts";
import { REQUEST_ID_LENGTH } from "../../../core/request.ts";
import { code } from "../../../core/text.ts";
import { type PolicyContext, recordInLedger } from "../../../engine/context.ts";
import { insertIfNew } from "../../../store/rows.ts";
import type { Db } from "../../../store/store.ts";
import type { Tables } from "../../../store/tables.ts";

export interface GrantUse {
  grantId: string;
  /** Unique in the ledger, so that a job that runs twice counts one use. */
  key: string;
  action: Action;
  by?: Person;
  /** The branch, tag or environment. */
  name: string;
  before?: string;
  /** Zeros for a deletion. */
  after: string;
  thread?: number;
  /** One line of Markdown: who did what. */
  text: string;
}

/** Records a use in the ledger, and where `countUses` and `usesOn` find it. */
export function recordUse(context: PolicyContext, use: GrantUse): Promise<void> {
  const { grantId, key, action, by, name, before, after, thread, text } = use;
  const isGone = after === NO_SHA;
  return context.store.transaction(async ({ db }) => {
    await recordInLedger(context, db, {
      key,
      event: "granted",
      action,
      actor: by,
      names: [name],
      thread,
      requestId: grantId.slice(0, REQUEST_ID_LENGTH),
      sha: isGone ? before : after,
      landed: isGone || before === undefined ? undefined : after,
      detail: `${text} The grant ${code(grantId)} covers it.`,
    });
    await insertIfNew(db, "grant_uses", {
      ...{ repo_id: context.repo.id, key, grant_id: grantId, at: context.api.now(), action, name },
      ...{ actor: by?.login ?? null, before_sha: before ?? null, after_sha: after },
    });
  });
}

/** By grant id, in all repos. A grant that was never used is missing. */
export async function countUses(
  db: Db,
  grants: { id: string }[],
): Promise<Map<string, { count: number; lastAt: number }>> {
  if (grants.length === 0) return new Map();
  const ids = grants.map(({ id }) => id);
  const rows = await db
    .selectFrom("grant_uses")
    .select(({ fn }) => ["grant_id", fn.countAll().as("count"), fn.max("at").as("last")])
    .where("grant_id", "in", ids)
    .groupBy("grant_id")
    .execute();
  return new Map(rows.map((row) => [row.grant_id, { count: Number(row.count), lastAt: Number(row.last) }]));
}

/** The uses on one branch, tag or environment, oldest first, with the commits before and after. */
export function usesOn(db: Db, repoId: number, name: string): Promise<Tables["grant_uses"][]> {
  const uses = db.selectFrom("grant_uses").selectAll().where("repo_id", "=", repoId).where("name", "=", name);
  return uses.orderBy("at").execute();
}
