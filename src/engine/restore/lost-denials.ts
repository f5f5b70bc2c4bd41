import type { Answer } from "../../core/approval/request.ts";
import { listsClickedDenials, parseClickedDenials } from "../../core/cards/clicked-denials.ts";
import type { Request } from "../../core/request.ts";
import { code } from "../../core/text.ts";
import { isOwnText } from "../../github/own-records.ts";
import { answersOf, saveAnswer } from "../../store/answers.ts";
import { recordInLedger } from "../context.ts";
import type { Reading } from "../gate.ts";
import { requestFields } from "../requests/ledger-fields.ts";
import { findCard } from "../thread/cards.ts";
import type { ThreadJob } from "../thread/state.ts";
import type { ThreadGap } from "./thread-gap.ts";

const SECOND_MS = 1000;

/** Stores again the denials that were given in the gap on the web page or with a button, as the card records them. */
export async function recoverClickedDenials(
  job: ThreadJob,
  gap: ThreadGap,
  request: Request,
  { sha, description, question }: Reading,
): Promise<void> {
  const { api, github, store } = job;
  const card = findCard(job, request);
  if (!card || card.at > gap.until || !listsClickedDenials(card.body)) return;
  if (!(await isOwnText(api, (await github.identity()).slug, card))) return;

  const known = (await answersOf(store.db, request.id)).map(({ source }) => source);
  const { content, handle, items } = question;
  for (const lost of parseClickedDenials(card.body).filter(({ source }) => !known.includes(source))) {
    // The gap's comments are about to be replayed. One from the denial's own second did not lift it then, and must not now.
    const at = Math.min(lost.at + SECOND_MS, gap.until);
    const denial: Answer = { ...lost, at, says: "no", content, handle, covers: [], teams: [] };
    const detail = `Denied before the database was restored${lost.reason ? `: ${code(lost.reason)}` : ""}.`;
    await store.transaction(async ({ db }) => {
      await saveAnswer(db, request.id, denial);
      const about = requestFields({ ...request, sha }, description, items, []);
      await recordInLedger(job.context, db, { ...about, event: "denied", actor: lost.by, detail });
    });
  }
}
