import { parseCard } from "../../core/cards/parse-card.ts";
import type { Ending } from "../../core/cards/view.ts";
import type { Request } from "../../core/request.ts";
import { isOwnText } from "../../github/own-records.ts";
import type { Comment } from "../../github/thread.ts";
import { findRequest, saveCard } from "../../store/requests.ts";
import { gateOf } from "../feature.ts";
import { isEnding, type Reading } from "../gate.ts";
import { blankView } from "../requests/judge.ts";
import { findCard } from "../thread/cards.ts";
import type { ThreadJob } from "../thread/state.ts";
import { requeueDenials } from "./replay.ts";
import { type Card, cardsIn, saveThreadGap, type ThreadGap } from "./thread-gap.ts";

type Found = Reading | Ending;

/** Reads a request, and adds what happened to it in the gap: an ending, a card or denials. May change `request`. */
export async function readAcrossGap(job: ThreadJob, request: Request, read: () => Promise<Found>): Promise<Found> {
  const { gap } = job;
  if (!gap) return read();
  const found = (request.createdAt <= gap.until && (await endingInGap(job, request))) || (await read());
  if (isEnding(found)) return found;

  const { pullRequest } = gateOf(job, request);
  // Empty content means that the request is new, or is a pull request that was reopened.
  if (request.content === "") {
    const card = await lostCardOf(job, gap, request, found);
    const ending = card && !pullRequest && (await endingOn(job, card));
    if (card) await adopt(job, gap, request, card, Boolean(ending));
    if (ending) return leavingCard(job, request, ending);
    await requeueDenials(job, gap, request, found.question.handle);
  }
  // The former id can be denied but not approved: what was shown under it may differ from what is asked now.
  const formerId = !pullRequest && gap.formerIds[request.id];
  const question = { ...found.question, restoredAt: gap.until, ...(formerId && { earlierHandles: [formerId] }) };
  return { ...found, question };
}

/** How a request that the backup has as open has ended since. */
async function endingInGap(job: ThreadJob, request: Request): Promise<Ending | undefined> {
  const { restore } = gateOf(job, request);
  const found = await restore?.findEnding?.(job.context, request);
  if (restore?.findEnding && !found) return undefined;
  if (found) request.facts = found.facts;

  const card = findCard(job, request);
  const shown = card && (await endingOn(job, card));
  if (!shown) return found?.ending;
  await restore?.recover?.(job.context, request, request.id, shown);
  return leavingCard(job, request, shown);
}

async function endingOn({ api, github }: ThreadJob, card: Comment): Promise<Ending | undefined> {
  const ending = parseCard(card.body)?.ending;
  return ending && (await isOwnText(api, (await github.identity()).slug, card)) ? ending : undefined;
}

/** Ends a request without rewriting its card, which shows details that the database has lost. */
function leavingCard(job: ThreadJob, request: Request, ending: Ending): Ending {
  request.view = { ...(request.view ?? blankView(job, request)), quiet: true };
  return ending;
}

/** The card that this same request had in the gap, under an id that the database does not know. */
async function lostCardOf(
  job: ThreadJob,
  gap: ThreadGap,
  request: Request,
  { description }: Reading,
): Promise<Card | undefined> {
  const cards = cardsIn(job).filter(({ at }) => at <= gap.until);
  const formerId = gap.formerIds[request.id];
  if (formerId || request.view) return cards.find(({ requestId }) => requestId === formerId);

  const { restore } = gateOf(job, request);
  const isSame = (card: Card): boolean =>
    restore?.hadCard?.(request, description, card) ?? (card.title === description.title && !card.ending);
  const taken = Object.values(gap.formerIds);
  for (const card of cards.filter(isSame)) {
    if (!taken.includes(card.requestId) && !(await findRequest(job.store.db, card.requestId))) return card;
  }
  return undefined;
}

async function adopt(job: ThreadJob, gap: ThreadGap, request: Request, card: Card, ended: boolean): Promise<void> {
  gap.formerIds[request.id] = card.requestId;
  if (ended && card.ending) {
    await gateOf(job, request).restore?.recover?.(job.context, request, card.requestId, card.ending);
  } else {
    request.card = card.nodeId;
    job.thread.watched.set(card.nodeId, card);
  }
  await job.store.transaction(async ({ db }) => {
    await saveThreadGap(job, db, gap);
    if (request.card) await saveCard(db, request.id, request.card);
  });
}
