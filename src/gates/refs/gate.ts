import { allDenials } from "../../core/approval/denials.ts";
import type { Ending } from "../../core/cards/view.ts";
import { NO_SHA } from "../../core/refs.ts";
import { DAY_MS } from "../../core/time.ts";
import { callHook } from "../../engine/feature.ts";
import type { Gate, GateContext } from "../../engine/gate.ts";
import { readAgain } from "../../engine/rejudge.ts";
import { describeError, isAnyRefusal } from "../../github/errors.ts";
import { readRef, swapRefs } from "../../github/refs.ts";
import { dropBackup, saveBackup } from "../shared/backups.ts";
import { broughtBy } from "../shared/commits-brought.ts";
import { wasBypassIgnored } from "../shared/rest-swaps.ts";
import { endings, movedEnding } from "./endings.ts";
import {
  hasDenial,
  hasSwap,
  isExpired,
  partsOf,
  REQUEST_DAYS,
  type RefRequest,
  refRequests,
  requestsBeside,
  swapsOf,
} from "./facts.ts";
import { acceptOffer } from "./grant-offer.ts";
import { countWritten, swapOneByOne } from "./one-by-one.ts";
import { forgetSwap, recordOwnSwaps, wasSwapped } from "./own-swaps.ts";
import { findBlockingDenial, readRequest } from "./reading.ts";
import { recordPartlyDone, recordUses } from "./record-changes.ts";
import { refRestore } from "./restore.ts";
import { clearStaging, stagingEnding } from "./staging.ts";
import { dropUploads, uploadsOf } from "./uploads.ts";

export const refGate: Gate<RefRequest> = {
  requests: refRequests,
  expiresAfterMs: REQUEST_DAYS * DAY_MS,
  restore: refRestore,
  isFreezable: () => true,
  askerOf: ({ facts }) => facts.requester,

  brings({ facts }) {
    const ranges = facts.changes.flatMap(({ brings }) => (brings ? broughtBy(brings) : []));
    if (ranges.length === 0) return undefined;
    return {
      shas: [...new Set(ranges.flatMap(({ shas }) => shas))],
      pulls: [...new Set(ranges.flatMap(({ pulls }) => pulls))],
      cutOff: ranges.some(({ cutOff }) => cutOff),
    };
  },

  async read(context, request) {
    const ended = await refEnding(context, request);
    if (ended) return ended;
    if (isExpired(request, context.api.now())) {
      return (await cutShort(context, request, "Then the request expired.")) ?? endings.expired(request.facts);
    }
    // A denial outlasts the push that it was given for, and holds up the next one.
    const replaced = request.state === "denied" ? undefined : await stagingEnding(context, request);
    return replaced ?? readRequest(context, request);
  },

  async carryOut(context, request) {
    const { verdict } = request.decision;
    await enqueueOverlapping(context, request);
    const hasYes = verdict.state === "approved" || verdict.state === "allowed";
    const halted = hasYes ? undefined : await cutShort(context, request, "Then its yes stopped counting.");
    if (halted || verdict.state === "denied") return halted;
    // A denial that has now been lifted may have been all that kept the request open.
    const wasKept = request.facts.changes.length > 1 && allDenials(verdict).length > 0;
    const ended = (await stagingEnding(context, request)) ?? (wasKept ? await refEnding(context, request) : undefined);
    if (ended || !hasYes) return ended;
    if (!(await findBlockingDenial(context, request))) return swap(context, request);
    // The blocking denial is newer than this reading, or this request's own denial hid it. Read again to show it.
    await readAgain(context, [request]);
    return undefined;
  },

  async tidy(context, request) {
    const { id, facts } = request;
    // If its thread was deleted, a request is closed without being read, so check whether its refs had already moved.
    const isClosed = request.state === "closed";
    const swapped = isClosed ? await countSwapped(context, request, await tipsOf(context, request)) : Infinity;
    if (isClosed) await recordPartlyDone(context, request, swapped);
    for (const [index, part] of partsOf(id, facts).entries()) {
      if (index >= swapped) {
        await dropBackup(context, part.id);
        await forgetSwap(context, part.id);
      }
      await callHook(context, "afterOwnMove", context, id, part.swap);
    }
    await clearStaging(context, request);
    await dropUploads(context, uploadsOf(facts));
    await readAgain(context, await requestsBeside(context, request));
  },
};

/** How the request has ended if a ref is not where it was, or the app has changed them already. */
async function refEnding(context: GateContext, request: RefRequest): Promise<Ending | undefined> {
  const tips = await tipsOf(context, request);
  const swapped = await countSwapped(context, request, tips);
  if (swapped === tips.length) return done(context, request);
  const moved = swapsOf(request.facts)
    .map(({ ref, from }, index) => ({ ref, from, tip: tips[index] ?? NO_SHA }))
    .filter(({ from, tip }, index) => index >= swapped && tip !== from);
  // A denied request stays open until all its refs have moved, or a push to one would clear the denial for the rest.
  if (hasDenial(request) && moved.length < tips.length) return undefined;
  return moved[0] && movedEnding(request, swapped, moved[0].ref, moved[0].tip);
}

/** How many of its refs the app has changed: all or none, unless it had to take them one by one. */
async function countSwapped(context: GateContext, request: RefRequest, tips: string[]): Promise<number> {
  return (await countWritten(context, request)) ?? ((await wasSwapped(context, request, tips)) ? tips.length : 0);
}

/** The ending of a request that must stop, if the app has changed some of its refs already. */
async function cutShort(context: GateContext, request: RefRequest, why: string): Promise<Ending | undefined> {
  const written = await countWritten(context, request);
  if (written === request.facts.changes.length) return done(context, request);
  return written ? endings.partly(request, written, why) : undefined;
}

function tipsOf({ api, repo }: GateContext, { facts }: RefRequest): Promise<string[]> {
  return Promise.all(swapsOf(facts).map(async ({ ref }) => (await readRef(api, repo, ref)) ?? NO_SHA));
}

async function swap(context: GateContext, request: RefRequest): Promise<Ending> {
  const { id, facts } = request;
  const written = await countWritten(context, request);
  // The backups are made before the first write.
  for (const part of facts.backup && written === undefined ? partsOf(id, facts) : []) {
    const unsaved = await saveBackup(context, part.id, part.swap.ref, part.swap.from);
    if (unsaved) return endings.unsaved(unsaved);
  }
  for (const one of swapsOf(facts)) await callHook(context, "beforeOwnMove", context, id, one);
  await recordOwnSwaps(context, request);
  const finishOneByOne = async (written: number): Promise<Ending> =>
    (await swapOneByOne(context, request, written)) ?? done(context, request);
  if (written !== undefined) return finishOneByOne(written);
  try {
    await swapRefs(context.api, context.repo, swapsOf(facts));
  } catch (error) {
    // GitHub documents no error for a ref that has moved, and a failed call may still have taken effect.
    const ended = await refEnding(context, request);
    if (ended) return ended;
    if (await wasBypassIgnored(context, error, swapsOf(facts))) return finishOneByOne(0);
    if (isAnyRefusal(error)) return endings.refused(facts, describeError(error));
    throw error;
  }
  return done(context, request);
}

/** Also records the yeses and grants that it used, and makes the grant that was offered with it. */
async function done(context: GateContext, request: RefRequest): Promise<Ending> {
  await recordUses(context, request, request.facts.changes.length);
  return endings.done(request, await acceptOffer(context, request));
}

/** A denial blocks other requests for the same change, so they are read again when it is given or lifted. */
async function enqueueOverlapping(context: GateContext, request: RefRequest): Promise<void> {
  const isDenied = hasDenial(request);
  // Two blocked requests would queue each other for ever.
  if (!isDenied && request.state !== "waiting") return;
  const outdated = (await requestsBeside(context, request)).filter(
    (other) =>
      swapsOf(request.facts).some((one) => hasSwap(other.facts, one)) &&
      other.state === (isDenied ? "waiting" : "blocked"),
  );
  await readAgain(context, outdated);
}
