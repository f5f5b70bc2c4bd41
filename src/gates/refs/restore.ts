import type { Ending } from "../../core/cards/view.ts";
import type { Move } from "../../core/refs.ts";
import type { RepoContext } from "../../engine/context.ts";
import type { GateContext, RestoreHooks } from "../../engine/gate.ts";
import { hasEndedCard } from "../../engine/restore/evidence.ts";
import { readGap } from "../../engine/restore/gap.ts";
import { storeBackup } from "../shared/backups.ts";
import { refNowText, refWasText, textAbout } from "./endings.ts";
import { partsOf, type RefRequest } from "./facts.ts";
import { lastRefScan } from "./state.ts";

/**
 * After a database restore: whether the app's cards show that it made this move itself, after the backup was taken.
 * Only for moves whose actor GitHub does not name, such as a tag's.
 */
export async function wasMovedInGap(context: RepoContext, { ref, from, to, by }: Move): Promise<boolean> {
  const gap = by ? undefined : await readGap(context);
  // Only the first scan after a restore can find moves that the restored database has forgotten.
  if (!gap || ((await lastRefScan(context.repo.id).get(context.store.db))?.at ?? 0) >= gap.until) return false;
  const doneToRef = (words: string) => (ending: Ending) => textAbout(ending, ref).includes(words);
  return (
    (await hasEndedCard(context, gap, doneToRef(refWasText(from)))) &&
    hasEndedCard(context, gap, doneToRef(refNowText(ref, to)))
  );
}

export const refRestore: RestoreHooks<RefRequest, GateContext> = {
  // A restore runs the command again, and the old request may have ended since, so an ended card can match too.
  hadCard: ({ facts, createdAt }, { title }, card) =>
    card.title === title && (facts.staged ? !card.ending : card.at >= createdAt),

  // Makes the `/kotharo restore` on the card work again.
  async recover({ api, repo, store }, { facts }, shownId, ending) {
    for (const { id, swap } of facts.backup ? partsOf(shownId, facts) : []) {
      if (!textAbout(ending, swap.ref).includes(refWasText(swap.from))) continue;
      await storeBackup(store.db, repo, { id, ref: swap.ref, sha: swap.from, at: api.now() });
    }
  },
};
