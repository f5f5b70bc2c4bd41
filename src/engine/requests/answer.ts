import { coverage } from "../../core/approval/coverage.ts";
import { decide, objections, type Verdict } from "../../core/approval/decide.ts";
import {
  denialsAfter,
  endsWithItsReview,
  liftable,
  needsPasskey,
  secondOf,
  standingDenials,
  unseenDenials,
} from "../../core/approval/denials.ts";
import { atLeast, whyNotHuman } from "../../core/approval/person.ts";
import type { Answer, Attempt } from "../../core/approval/request.ts";
import { NEEDS_PASSKEY, ONLY_THEIR_PASSKEY, whyNotOwnProof } from "../../core/approval/rules.ts";
import type { Aim } from "../../core/approval/target.ts";
import { nextStep } from "../../core/cards/card.ts";
import { code, list, nameOf, oneLine, paragraphs, short } from "../../core/text.ts";
import { passkeyOnlyAmong } from "../../store/passkey-only.ts";
import { recordInLedger } from "../context.ts";
import { gateOf } from "../feature.ts";
import type { GateContext } from "../gate.ts";
import { caseOf, rulesAsked, viewOf } from "./judge.ts";
import { type AnswerContext, combine, type Effect, FEW_REQUESTS, type OpenRequest } from "./open-request.ts";
import { keepAnswer, SAID_NO_AFTERWARDS, whyGone, withdraw } from "./withdraw.ts";

const NO_WRITE_ACCESS = "only someone with write access to this repo can answer";
const NO_SUCH_REQUEST = "nothing by that name is waiting for an answer here";
const VIA = {
  comment: "in a comment",
  review: "in a review",
  button: "with the check's button",
  passkey: "with a passkey",
  web: "on the web page",
};

/** Every way of saying yes ends here. `names` are the items it names. */
export async function sayYes(
  context: AnswerContext,
  attempt: Attempt,
  aim: Aim<OpenRequest>,
  names: string[],
): Promise<Effect> {
  const open = aim.candidate;
  const barred = await whyCannotLoosen(context, attempt);
  if (barred) return refuse(context, attempt, "yes", open, barred);
  if ("why" in aim) return refuse(context, attempt, "yes", open, aim.why);
  const { candidate, revision } = aim;
  const { question } = candidate;
  if (question.blocker) return refuse(context, attempt, "yes", open, "there is something to fix first");

  const verdict = decide(candidate.facts);
  const outranked = whyDenialWins(verdict, attempt, (await context.people.role(attempt.by)) === "admin");
  if (outranked) return refuse(context, attempt, "yes", open, outranked);
  // A click counts as made now, because its token proves that the person saw every item now listed.
  const at = isWritten(attempt) ? attempt.at : context.api.now();
  const seen = names.length === 0 ? asSeenBy(attempt, candidate) : verdict;
  const covered = coverage(seen, revision, { personId: attempt.by.id, names, at });
  if ("why" in covered) return refuse(context, attempt, "yes", open, covered.why);
  const current =
    revision.content === question.content ||
    (await gateOf(context, candidate.request).carries?.(context, revision.content, question.content));
  const { role, teams } = await context.people.standing(attempt.by, rulesAsked(context, question));
  const content = current ? question.content : revision.content;
  const freeze = question.items.find((item) => item.freezes && covered.covers.includes(item.id));
  const answer: Answer = {
    ...attempt,
    says: "yes",
    freezes: freeze?.freezes,
    content,
    handle: revision.handle,
    covers: covered.covers,
    teams,
  };

  const found = objections(await caseOf(context, question, [...candidate.answers, answer]), answer);
  const lifts = liftable(verdict, attempt, role === "admin");
  if (!found.includes(undefined)) {
    const why = found.includes(NEEDS_PASSKEY) ? NEEDS_PASSKEY : found[0];
    return refuse(context, attempt, "yes", open, why ?? `${code(short(revision.handle))} is no longer the head`);
  }

  const detail = `Yes to ${list(answer.covers.map((id) => code(id)))} at ${code(short(revision.handle))}, ${VIA[attempt.via]}.`;
  // A yes that is handled late must not release a freeze that began after it.
  const freezes = freeze?.freezes?.filter((id) => secondOf(freeze.freezeStarts?.[id] ?? 0) <= secondOf(at));
  const partly = [
    standingDenials(verdict).length > lifts.length && "a denial still stands",
    freezes?.length !== freeze?.freezes?.length && "a freeze began after it was written",
    found.includes(NEEDS_PASSKEY) && "one rule also needs a passkey",
  ].find(Boolean);
  return {
    reply: partly
      ? paragraphs(`The yes from ${nameOf(attempt.by)} is noted, but ${partly}.`, nextStep(viewOf(context, candidate)))
      : undefined,
    async write({ db }) {
      for (const denial of lifts)
        await withdraw(context, db, candidate, denial, `${nameOf(attempt.by)} approved`, attempt.by);
      await keepAnswer(context, db, candidate, { ...answer, freezes }, { event: "approved", detail });
    },
  };
}

/** Why a denial keeps a yes from counting, whichever of the two is handled first. */
function whyDenialWins(verdict: Verdict, attempt: Attempt, admin: boolean): string | undefined {
  // A denied check has no Approve button, so the button was pressed before any denial that now stands.
  const later = [...denialsAfter(verdict, attempt), ...(attempt.via === "button" ? standingDenials(verdict) : [])];
  const own = later.find(({ by }) => by.id === attempt.by.id);
  if (own) return own.nodeId && own.nodeId === attempt.nodeId ? "the same comment also denies it" : SAID_NO_AFTERWARDS;
  const [unseen] = unseenDenials(verdict, attempt, admin);
  return unseen && `${nameOf(unseen.by)} denied it after the page was loaded`;
}

/**
 * The verdict without the yeses that this person cannot have known of. If two people approve one stop at the same time,
 * the second yes must not be taken for the next stop.
 */
function asSeenBy(attempt: Attempt, { request, facts }: OpenRequest): Verdict {
  const shown = new Set(request.decision?.verdict.answers.map(({ answer }) => answer.source));
  const wasKnown = (answer: Answer): boolean => {
    const isOwn = answer.by.id === attempt.by.id;
    if (!isWritten(attempt)) return isOwn || shown.has(answer.source);
    // One person's comments and reviews are handled in order. Any other yes is on the card only from the next second.
    if (isOwn && isWritten(answer)) return true;
    return (isOwn || shown.has(answer.source)) && secondOf(answer.at) < secondOf(attempt.at);
  };
  return decide({ ...facts, answers: facts.answers.filter(wasKnown) });
}

function isWritten({ via }: Attempt): boolean {
  return via === "comment" || via === "review";
}

/** A denial only tightens, so it needs no passkey and may come through an app. */
export async function sayNo(
  context: AnswerContext,
  attempt: Attempt,
  requests: OpenRequest[],
  reason: string | undefined,
): Promise<Effect> {
  const barred = await whyNotAPerson(context, { ...attempt, viaApp: false });
  if (barred) return refuse(context, attempt, "denial", requests[0], barred);
  if (requests.length === 0) return refuse(context, attempt, "denial", undefined, NO_SUCH_REQUEST);
  const detail = `Denied ${VIA[attempt.via]}${reason ? `: ${code(reason)}` : ""}.`;
  return {
    async write({ db }) {
      for (const open of requests) {
        const answer = { ...bareAnswer(attempt, "no", open), reason: reason && oneLine(reason) };
        await keepAnswer(context, db, open, answer, { event: "denied", detail });
      }
    },
  };
}

/** Takes back a person's own answers. An admin who names someone, or has none of their own, lifts denials instead. */
export async function takeBack(
  context: AnswerContext,
  attempt: Attempt,
  requests: OpenRequest[],
  whose: string | undefined,
): Promise<Effect> {
  const mine = ({ by, withdrawn }: Answer): boolean => by.id === attempt.by.id && !withdrawn;
  const forSelf = whose ? whose === attempt.by.login.toLowerCase() : requests.some(({ answers }) => answers.some(mine));
  const wanted = (answer: Answer): boolean =>
    forSelf
      ? mine(answer)
      : answer.says === "no" && !answer.withdrawn && (!whose || answer.by.login.toLowerCase() === whose);
  const targets = requests.flatMap((open) => open.answers.filter(wanted).map((answer) => ({ open, answer })));
  if (targets.length === 0) {
    const why = whose && !forSelf ? `there is no denial from ${code(whose, 40)}` : "there is no answer to take back";
    return refuse(context, attempt, "revoke", requests[0], requests.length > 0 ? why : NO_SUCH_REQUEST);
  }

  const admin = (await context.people.role(attempt.by)) === "admin";
  const barred = await whyCannotLoosen(context, attempt);
  return combine(
    targets.map(({ open, answer }): Effect => {
      const verdict = decide(open.facts);
      if (answer.says === "yes" || (!barred && liftable(verdict, attempt, admin).includes(answer))) {
        return {
          write: ({ db }) => withdraw(context, db, open, answer, `${nameOf(attempt.by)} revoked it`, attempt.by),
        };
      }
      const why = denialsAfter(verdict, attempt).includes(answer)
        ? "the denial is newer than the revoke, or than the page that it came from"
        : needsPasskey(verdict)
          ? NEEDS_PASSKEY
          : endsWithItsReview(verdict, answer)
            ? "a review that requests changes has to be replaced or dismissed"
            : "only its author or an admin can lift a denial";
      return refuse(context, attempt, "revoke", open, barred ?? why);
    }),
  );
}

/** Why an attempt can neither be a yes nor lift a denial, on any request. */
async function whyCannotLoosen(context: AnswerContext, attempt: Attempt): Promise<string | undefined> {
  return (
    (await whyNotAPerson(context, attempt)) ??
    whyGone(context, attempt) ??
    whyNotOwnProof(await passkeyOnlyAmong(context.store.db, [attempt.by.id]), attempt)
  );
}

export async function whyNotAPerson(context: GateContext, { by, viaApp }: Attempt): Promise<string | undefined> {
  const why = whyNotHuman(by, context.policy);
  if (why) return why;
  if (viaApp) return "an app wrote it with their token, and only a person can answer";
  return atLeast(await context.people.role(by), "write") ? undefined : NO_WRITE_ACCESS;
}

/** Says why an answer does not count and what would, and keeps it so that the request's page can show it. */
export function refuse(
  context: AnswerContext,
  attempt: Attempt,
  what: "yes" | "denial" | "revoke",
  open: OpenRequest | undefined,
  why: string,
): Effect {
  const detail = `The ${what} from ${nameOf(attempt.by)} does not count: ${why}.`;
  const meant = open ? [open] : context.requests.loaded;
  const steps = meant.slice(0, FEW_REQUESTS).map((one) => {
    const view = viewOf(context, one);
    const step = why === ONLY_THEIR_PASSKEY ? `🔑 **[Answer with your passkey](${view.url})**` : nextStep(view);
    return paragraphs(meant.length > 1 && `To ${view.title}:`, step ?? "It is already approved.");
  });
  const hint = context.requests.open.length === 0 && "`/kotharo help` lists what you can ask for.";
  return {
    reply: paragraphs(`🚫 ${detail}`, ...steps, hint),
    write({ db }) {
      if (!open || what === "revoke") {
        const thread = open?.request.thread ?? context.thread?.number;
        return recordInLedger(context, db, { event: "refused", thread, actor: attempt.by, detail });
      }
      const answer = { ...bareAnswer(attempt, what === "yes" ? "yes" : "no", open), refused: true, withdrawn: why };
      return keepAnswer(context, db, open, answer, { event: "refused", detail });
    },
  };
}

/** An answer to the request's current content that covers no item. */
export function bareAnswer(attempt: Attempt, says: Answer["says"], { question }: OpenRequest): Answer {
  return { ...attempt, says, content: question.content, handle: question.handle, covers: [], teams: [] };
}
