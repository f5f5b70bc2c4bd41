import { z } from "zod";
import { type ParsedCard, parseCard } from "../../core/cards/parse-card.ts";
import type { Comment } from "../../github/thread.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { RESTORED } from "../../store/restored.ts";
import type { Db } from "../../store/store.ts";
import type { RepoContext } from "../context.ts";
import type { ThreadContext } from "../gate.ts";
import type { ThreadJob } from "../thread/state.ts";
import { readGap } from "./gap.ts";

/** How long after a restore the gap's comments are still read. No deployment or ref request waits longer. */
const READ_BACK_MS = 30 * 24 * 3600_000;

/** What a thread's job keeps about the time that a restore lost. */
export const ThreadGap = z.object({
  until: z.number(),
  /** The id of the last comment that the backup had seen. */
  cursor: z.number(),
  /** For each request that was made again, the id that it had in the gap. */
  formerIds: z.record(z.string(), z.string()),
  /** The sources of the yeses from before the restore that still count, because the check that they passed still does. */
  confirmed: z.array(z.string()),
  /** This run is the thread's first since the restore. Never stored. */
  isNew: z.boolean().optional(),
});
export type ThreadGap = z.infer<typeof ThreadGap>;

const threadGap = checkpoints("thread", "restore-gap", ThreadGap);

/** How far back to read comments. A request may be made again well after the thread's first run since a restore. */
export async function cursorAcrossGap(context: RepoContext, thread: number, cursor: number): Promise<number> {
  const until = (await RESTORED.get(context.store.db))?.until;
  if (until === undefined || context.api.now() - until > READ_BACK_MS) return cursor;
  const stored = await threadGap(context.repo.id, thread).get(context.store.db);
  return stored?.until === until ? stored.cursor : cursor;
}

export async function readThreadGap(context: ThreadContext, cursor: number): Promise<ThreadGap | undefined> {
  const gap = await readGap(context);
  if (!gap) return undefined;
  const stored = await threadGap(context.repo.id, context.thread.number).get(context.store.db);
  if (stored?.until === gap.until) return stored;
  const fresh = { until: gap.until, cursor, formerIds: stored?.formerIds ?? {}, confirmed: [] };
  await saveThreadGap(context, context.store.db, fresh);
  return { ...fresh, isNew: true };
}

export function saveThreadGap(context: ThreadContext, db: Db, { isNew: _, ...gap }: ThreadGap): Promise<void> {
  return threadGap(context.repo.id, context.thread.number).set(db, gap);
}

export type Card = Comment & ParsedCard;

/** The thread's cards, oldest first. Any writer may have edited them. */
export function cardsIn({ thread }: ThreadJob): Card[] {
  return thread.comments.flatMap((comment) => {
    const card = comment.ours && parseCard(comment.body);
    return card ? [{ ...comment, ...card }] : [];
  });
}

/** The card whose request id a command's text starts with. */
export function cardNamedBy(job: ThreadJob, text: string): Card | undefined {
  const word = /^\W*([0-9a-f]{7,12})\b/i.exec(text)?.[1]?.toLowerCase();
  return word ? cardsIn(job).find(({ requestId }) => requestId.startsWith(word)) : undefined;
}
