import { cardMarker } from "../../core/cards/card.ts";
import { FORGOTTEN } from "../../core/cards/parse-card.ts";
import { paragraphs } from "../../core/text.ts";
import { editComment } from "../../github/comments.ts";
import { findRequest } from "../../store/requests.ts";
import { unlessRefused } from "../thread/cards.ts";
import type { ThreadJob } from "../thread/state.ts";
import { trustedDenialRecord } from "./clicked-denials.ts";
import { cardsIn } from "./thread-gap.ts";

const EXPLANATION =
  "Kotharo's database was restored from a backup that lacks this request, so it cannot be answered. If it is still wanted, ask again.";

/** Stops the cards from the gap that have no request behind them from asking for a yes. */
export async function markForgottenCards(job: ThreadJob): Promise<void> {
  const { api, gap, repo, store } = job;
  if (!gap) return;
  const adopted = Object.values(gap.formerIds);
  for (const card of cardsIn(job)) {
    const { id, requestId, at, label, title, ending, body } = card;
    if (at > gap.until || ending || label === FORGOTTEN || adopted.includes(requestId)) continue;
    if (await findRequest(store.db, requestId)) continue;
    // The old text stays, because it is how a request that is made again finds its card.
    const before = `<details><summary>What it asked</summary>\n\n${body.split("\n").slice(1).join("\n")}\n\n</details>`;
    const top = `${cardMarker(requestId)}\n### ⚪ ${FORGOTTEN}: ${title}`;
    const text = paragraphs(top, EXPLANATION, before, await trustedDenialRecord(job, card));
    await unlessRefused(job, () => editComment(api, repo, id, text));
  }
}
