import { decide } from "../../core/approval/decide.ts";
import { standingYeses } from "../../core/approval/request.ts";
import { readToken } from "../../core/approval/token.ts";
import type { ClickInput } from "../inputs.ts";
import { refuse, sayNo, sayYes, takeBack } from "./answer.ts";
import { tokenOf } from "./judge.ts";
import type { AnswerContext, Effect, OpenRequest } from "./open-request.ts";

/** An answer from a check's button or from the web page. */
export async function answerByClick(context: AnswerContext, input: ClickInput): Promise<Effect> {
  const { says, requestId, token, reason, attempt: sent } = input;
  const requests = (await context.requests.named(requestId)).filter(({ request }) => request.id === requestId);
  const [candidate] = requests;
  const { denialsSeen } = readToken(token);
  // Date a denial no earlier than its author's other answers, so that it ends their yeses even if the clocks disagree.
  const earlier = says === "no" ? (candidate?.answers ?? []).filter(({ by }) => by.id === sent.by.id) : [];
  const attempt = { ...sent, denialsSeen, at: Math.max(sent.at, ...earlier.map(({ at }) => at)) };
  const effect =
    says === "no"
      ? await sayNo(context, attempt, requests, reason)
      : await approveOrTakeBack(context, { ...input, attempt }, candidate);
  // Only a button press gets a reply comment. The web page shows the outcome itself.
  return attempt.via === "button" ? effect : { write: effect.write };
}

async function approveOrTakeBack(
  context: AnswerContext,
  { says, token, names, attempt, fromList }: ClickInput,
  open: OpenRequest | undefined,
): Promise<Effect> {
  const what = says === "yes" ? "yes" : "revoke";
  if (!open) return refuse(context, attempt, what, undefined, "that request has ended");
  // The list was drawn from the stored verdict. What GitHub says now may be worse, as when a deploy has become a rollback.
  if (fromList && open.question.dangers?.length) {
    const why = "it now has a danger that the Inbox did not show, so open it to answer";
    return refuse(context, attempt, what, open, why);
  }
  const whose = names[0]?.toLowerCase();
  if (readToken(token).digest === readToken(tokenOf(open.question, decide(open.facts))).digest) {
    return says === "yes"
      ? sayYes(context, attempt, { candidate: open, revision: open.revision }, names)
      : takeBack(context, attempt, [open], whose);
  }
  // Taking back one's own yes only tightens, so an outdated page may do it. `denialsSeen: 0` stops it lifting a denial.
  const isOwnYes =
    whose === attempt.by.login.toLowerCase() && standingYeses(open.answers).some(({ by }) => by.id === attempt.by.id);
  return says === "revoke" && isOwnYes
    ? takeBack(context, { ...attempt, denialsSeen: 0 }, [open], whose)
    : refuse(context, attempt, what, open, "what it asks has changed since it was shown");
}
