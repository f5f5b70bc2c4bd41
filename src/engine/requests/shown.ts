import { setTimeout as sleep } from "node:timers/promises";
import { secondOf } from "../../core/approval/denials.ts";
import { type Item, standingYeses } from "../../core/approval/request.ts";
import { saveRevision } from "../../store/revisions.ts";
import type { GateContext } from "../gate.ts";
import type { OpenRequest } from "./open-request.ts";

// GitHub dates comments and reviews only to the second, and its reads can show them late. A yes from the second in
// which a request changed may therefore be older than the change, and never counts for it. So that this refuses nobody
// who has seen the change, a card shows it only once that second is over.

const SECOND_MS = 1000;
const LOOK_EVERY_MS = 20;

/** The first second in which the card may show the request as it was just read. It is in the past for most readings. */
export function showableFrom(open: OpenRequest, now: number): number {
  return (secondOf(Math.min(now, meaningChangedAt(open, now))) + 1) * SECOND_MS;
}

/** Takes a second at most. */
export async function waitUntilShowable({ api }: GateContext, from: number): Promise<void> {
  for (let waited = 0; api.now() < from && waited < SECOND_MS; waited += LOOK_EVERY_MS) await sleep(LOOK_EVERY_MS);
}

/** Stores when the request's content and its new items were first shown. That is never earlier than `from`. */
export async function recordShown(context: GateContext, open: OpenRequest, from: number): Promise<void> {
  const { revision } = open;
  const unlisted = unlistedItems(open);
  if (unlisted.length === 0) return;
  // GitHub's reply may be dated a second after the write. Go back that second, or a quick answer would seem too early.
  const at = Math.max(from, context.api.now() - SECOND_MS);
  const since = Object.keys(revision.listed).length === 0 ? 0 : at;
  const listed = { ...revision.listed, ...Object.fromEntries(unlisted.map(({ id }) => [id, since])) };
  open.revision = { ...revision, shownAt: revision.shownAt ?? at, listed };
  await saveRevision(context.store.db, open.request.id, open.revision);
}

/** The latest time at which the same words can have come to mean something else. A push changes the words: the SHA. */
function meaningChangedAt(open: OpenRequest, now: number): number {
  const { question, revision, earlier, answers } = open;
  const hasChanged =
    revision.shownAt === null
      ? question.isUnannounced || earlier.some(({ handle }) => handle === revision.handle)
      : unlistedItems(open).some(({ kind }) => kind !== "named");
  if (hasChanged) return now;
  // Once a stop is passed, a plain yes means the next one.
  const stops = question.items.filter(({ kind }) => kind === "stop");
  const passes = standingYeses(answers).filter(({ covers }) => stops.some(({ id }) => covers.includes(id)));
  return Math.max(question.meaningSince ?? 0, ...passes.map(({ at }) => at));
}

function unlistedItems({ question, revision }: OpenRequest): Item[] {
  return question.items.filter(({ id }) => revision.listed[id] === undefined);
}
