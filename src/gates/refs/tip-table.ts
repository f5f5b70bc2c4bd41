import { z } from "zod";
import { slices } from "../../core/lists.ts";
import { NO_SHA } from "../../core/refs.ts";
import type { Repo } from "../../core/repo.ts";
import { readJson } from "../../store/json.ts";
import { upsert } from "../../store/rows.ts";
import type { Db } from "../../store/store.ts";
import type { Tables } from "../../store/tables.ts";

const Moves = z.object({
  /** Moves already judged from a webhook that came out of order. A scan must not judge them again. */
  heard: z.array(z.string()).optional(),
  /** Moves already judged by reading the ref. Their late webhooks must not judge them again. */
  found: z.array(z.string()).optional(),
});

/** Where a ref was when the app last accounted for it. */
export interface Tip extends z.infer<typeof Moves> {
  sha: string;
  /** When this was stored, by the app's clock. It is part of a move's key, so that a repeated move is judged again. */
  at: number;
}

const ROWS_PER_INSERT = 500;

/** A ref that has no stored tip counts as one that does not exist. */
export async function readTip(db: Db, repo: Repo, ref: string): Promise<Tip> {
  const row = await db
    .selectFrom("ref_tips")
    .selectAll()
    .where("repo_id", "=", repo.id)
    .where("ref", "=", ref)
    .executeTakeFirst();
  return row ? toTip(row) : { sha: NO_SHA, at: 0 };
}

/** By full ref name. */
export async function allTips(db: Db, repo: Repo): Promise<Map<string, Tip>> {
  const rows = await db.selectFrom("ref_tips").selectAll().where("repo_id", "=", repo.id).execute();
  return new Map(rows.map((row) => [row.ref, toTip(row)]));
}

export function storeTip(db: Db, repo: Repo, ref: string, tip: Tip): Promise<void> {
  return upsert(db, "ref_tips", ["repo_id", "ref"], toRow(repo, ref, tip));
}

/** Leaves the tips that are stored already as they are. */
export async function addTips(db: Db, repo: Repo, tips: [string, Tip][]): Promise<void> {
  for (const batch of slices(tips, ROWS_PER_INSERT)) {
    await db
      .insertInto("ref_tips")
      .values(batch.map(([ref, tip]) => toRow(repo, ref, tip)))
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }
}

/** Without `ref`, all of the repo's. */
export async function forgetTips(db: Db, repo: Repo, ref?: string): Promise<void> {
  await db
    .deleteFrom("ref_tips")
    .where(({ and }) => and({ repo_id: repo.id, ref }))
    .execute();
}

function toTip({ ref, sha, at, moves }: Tables["ref_tips"]): Tip {
  return { sha, at, ...readJson(Moves, moves, `tip of ${ref}`) };
}

function toRow(repo: Repo, ref: string, { sha, at, ...moves }: Tip): Tables["ref_tips"] {
  return { repo_id: repo.id, ref, sha, at, moves: JSON.stringify(moves) };
}
