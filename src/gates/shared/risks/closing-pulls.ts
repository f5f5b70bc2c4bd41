import { isDeepStrictEqual } from "node:util";
import type { Repo } from "../../../core/repo.ts";
import { insertIfNew } from "../../../store/rows.ts";
import type { Db } from "../../../store/store.ts";
import type { Tables } from "../../../store/tables.ts";
import type { TicketId } from "../merge-requests.ts";

/** The pull requests that close a ticket. A ticket's webhooks do not name them. */
export function closingPullsOf(db: Db, { repoId, number }: TicketId): Promise<{ repoId: number; pull: number }[]> {
  return db
    .selectFrom("closing_pulls")
    .select(["repo_id as repoId", "pull"])
    .where(({ and }) => and({ ticket_repo_id: repoId, ticket: number }))
    .execute();
}

/** Stores which tickets a pull request closes now. */
export async function setTickets(db: Db, repo: Repo, pull: number, before: TicketId[], now: TicketId[]): Promise<void> {
  if (isDeepStrictEqual(before, now)) return;
  const rowOf = ({ repoId, number }: TicketId): Tables["closing_pulls"] => ({
    ticket_repo_id: repoId,
    ticket: number,
    repo_id: repo.id,
    pull,
  });
  for (const ticket of now) await insertIfNew(db, "closing_pulls", rowOf(ticket));
  for (const ticket of before.filter((old) => !now.some((one) => isDeepStrictEqual(one, old)))) {
    await db
      .deleteFrom("closing_pulls")
      .where(({ and }) => and(rowOf(ticket)))
      .execute();
  }
}
