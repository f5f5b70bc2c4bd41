import { denialRecordOn, parseDenialRecord } from "../../core/cards/denial-record.ts";
import { code } from "../../core/text.ts";
import { isOwnText } from "../../github/own-records.ts";
import type { Comment } from "../../github/thread.ts";
import { bareAnswer } from "../requests/answer.ts";
import type { OpenRequests } from "../requests/open-requests.ts";
import { keepAnswer } from "../requests/withdraw.ts";
import { findCard } from "../thread/cards.ts";
import type { ThreadJob } from "../thread/state.ts";

/**
 * Stores again the denials that were given in the gap on the web page or with a button. Call it after the gap's
 * comments have been replayed: the card records what still stood after those.
 */
export async function recoverClickedDenials(job: ThreadJob, requests: OpenRequests): Promise<void> {
  const { gap } = job;
  if (!gap) return;
  let changed = false;
  for (const open of requests.loaded) {
    const card = findCard(job, open.request);
    const record = card && card.at <= gap.until && (await trustedDenialRecord(job, card));
    if (!record) continue;
    for (const lost of parseDenialRecord(record)) {
      if (open.answers.some(({ source }) => source === lost.source)) continue;
      const denial = { ...bareAnswer(lost, "no", open), reason: lost.reason };
      const detail = `Denied before the database was restored${lost.reason ? `: ${code(lost.reason)}` : ""}.`;
      await job.store.transaction(({ db }) => keepAnswer(job.context, db, open, denial, { event: "denied", detail }));
      changed = true;
    }
  }
  if (changed) await requests.refresh();
}

/** Undefined if the card has no record of denials, or if someone else edited it last. */
export async function trustedDenialRecord(
  { api, github, once }: ThreadJob,
  card: Comment,
): Promise<string | undefined> {
  const record = denialRecordOn(card.body);
  if (!record) return undefined;
  const { slug } = await github.identity();
  return (await once(`own text ${card.nodeId} ${card.body}`, () => isOwnText(api, slug, card))) ? record : undefined;
}
