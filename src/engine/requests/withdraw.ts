import { decide } from "../../core/approval/decide.ts";
import { denialsAfter, endsWithItsReview, secondOf } from "../../core/approval/denials.ts";
import { atLeast } from "../../core/approval/person.ts";
import type { Answer, Attempt } from "../../core/approval/request.ts";
import { teamsOf, whyNotOwnProof } from "../../core/approval/rules.ts";
import { STOPS } from "../../core/policy/actions.ts";
import { code, nameOf, short } from "../../core/text.ts";
import { findComment } from "../../github/thread.ts";
import { saveAnswer } from "../../store/answers.ts";
import type { LedgerEvent } from "../../store/ledger-events.ts";
import type { Db } from "../../store/store.ts";
import { recordInLedger } from "../context.ts";
import { gateOf } from "../feature.ts";
import type { GateContext } from "../gate.ts";
import { rulesAsked } from "./judge.ts";
import { answerUrl, requestFields } from "./ledger-fields.ts";
import type { OpenRequest } from "./open-request.ts";

export const SAID_NO_AFTERWARDS = "they said no afterwards";

/** Stores an answer, or a change to one, with its entry in the ledger. */
export async function keepAnswer(
  context: GateContext,
  db: Db,
  { request, reading }: OpenRequest,
  answer: Answer,
  entry: { event: LedgerEvent; detail: string; actor?: Answer["by"] },
): Promise<void> {
  await saveAnswer(db, request.id, answer);
  const { sha, description, question } = reading;
  const about = requestFields({ ...request, sha }, description, question.items, answer.covers);
  const given = { actor: answer.by, answerUrl: answerUrl(context, request, answer) };
  await recordInLedger(context, db, { ...about, ...given, ...entry });
}

export function withdraw(
  context: GateContext,
  db: Db,
  open: OpenRequest,
  answer: Answer,
  why: string,
  actor = answer.by,
): Promise<void> {
  const detail = `The ${answer.says === "yes" ? "yes" : "denial"} from ${nameOf(answer.by)} no longer counts: ${why}.`;
  return keepAnswer(context, db, open, { ...answer, withdrawn: why }, { event: "withdrawn", detail, actor });
}

/** Brings a request's answers up to date with GitHub, and judges it again. */
export async function reviewAnswers(context: GateContext, open: OpenRequest): Promise<void> {
  const reviewed: Answer[] = [];
  for (const answer of open.answers)
    reviewed.push(answer.withdrawn ? answer : await reviewAnswer(context, open, answer));
  open.answers = reviewed;
  open.facts = { ...open.facts, answers: reviewed };
  open.state = decide(open.facts).state;
}

async function reviewAnswer(context: GateContext, open: OpenRequest, answer: Answer): Promise<Answer> {
  const why =
    answer.says === "yes"
      ? (whyGone(context, answer) ??
        whyLostAccess(context, open, answer) ??
        whyNotOwnProof(open.facts.passkeyOnly, answer) ??
        whyOverruled(open, answer))
      : whyLifted(context, open, answer);
  if (why) {
    await context.store.transaction(({ db }) => withdraw(context, db, open, answer, why));
    return { ...answer, withdrawn: why };
  }

  const { content, handle } = open.reading.question;
  if (answer.says === "no" || answer.content === content || answer.lapsed) return answer;
  const carries = await gateOf(context, open.request).carries?.(context, answer.content, content);
  const next = carries ? { ...answer, content } : { ...answer, lapsed: true };
  const yes = `The yes from ${nameOf(answer.by)} for ${code(short(answer.handle))}`;
  const entry = carries
    ? ({ event: "carried", detail: `${yes} carries to ${code(short(handle))}, which makes the same change.` } as const)
    : ({ event: "withdrawn", detail: `${yes} lapsed: the content has changed.` } as const);
  await context.store.transaction(({ db }) => keepAnswer(context, db, open, next, entry));
  return next;
}

/** Why an answer's comment or review no longer counts, such as that it was edited, deleted or dismissed. */
export function whyGone(
  { thread }: GateContext,
  { via, nodeId, by, covers = [] }: Attempt & { covers?: string[] },
): string | undefined {
  if (!thread) return undefined;
  if (via === "comment") {
    const comment = findComment(thread, nodeId);
    return !comment ? "its comment was deleted" : comment.edited ? "its comment was edited" : undefined;
  }
  if (via !== "review") return undefined;
  const own = thread.reviews.filter((review) => review.by.id === by.id);
  const review = own.find((one) => one.nodeId === nodeId);
  if (!review || review.state === "dismissed") return "its review was dismissed";
  const later = own.slice(own.indexOf(review) + 1);
  // Each review passes one stop, so the approval that passes the next must not undo this one.
  const builtOn = STOPS.some((stop) => covers.includes(stop)) && later.every(({ state }) => state === "approved");
  return later.length === 0 || builtOn ? undefined : "a later review replaced it";
}

// A denial ends its author's earlier yes. Otherwise, lifting the denial would bring that yes back.
function whyOverruled({ answers, facts }: OpenRequest, yes: Answer): string | undefined {
  const later = denialsAfter(decide(facts), yes);
  const isLater = (no: Answer): boolean =>
    later.includes(no) || (secondOf(no.at) === secondOf(yes.at) && answers.indexOf(no) > answers.indexOf(yes));
  const denied = answers.some((no) => no.says === "no" && !no.withdrawn && no.by.id === yes.by.id && isLater(no));
  return denied ? SAID_NO_AFTERWARDS : undefined;
}

function whyLostAccess(context: GateContext, open: OpenRequest, answer: Answer): string | undefined {
  const standing = open.facts.standings.get(answer.by.id);
  if (!standing || !atLeast(standing.role, "write")) return "they lost write access";
  const asked = rulesAsked(context, open.reading.question).flatMap(teamsOf);
  const left = answer.teams.find((team) => asked.includes(team) && !standing.teams.includes(team));
  return left && `they left ${code(`@${left}`)}`;
}

// Deleting its comment does not lift a denial. Dismissing or replacing its review does, unless that takes a passkey.
function whyLifted(context: GateContext, open: OpenRequest, answer: Answer): string | undefined {
  return endsWithItsReview(decide(open.facts), answer) ? whyGone(context, answer) : undefined;
}
