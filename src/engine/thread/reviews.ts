import type { Attempt } from "../../core/approval/request.ts";
import { type Aim, aimNamed, shownBy } from "../../core/approval/target.ts";
import { lastPushAt } from "../../github/pulls.ts";
import type { CommandContext } from "../commands/command.ts";
import { gateOf } from "../feature.ts";
import { inputsOf, ReviewInput } from "../inputs.ts";
import { sayNo, sayYes } from "../requests/answer.ts";
import type { Effect, OpenRequest } from "../requests/open-request.ts";
import { whyGone } from "../requests/withdraw.ts";
import { keepLateDenial } from "./late-denial.ts";

/** Each person's latest review, if it is neither a stored answer nor a pending input. Its webhook is late or lost. */
export function missedReviews(context: CommandContext): { key: string; data: ReviewInput }[] {
  const pull = openPullRequest(context);
  if (!pull) return [];
  const pending = inputsOf(context, ReviewInput).map(({ review }) => review);
  const known = new Set([...pull.answers, ...pending].map(({ nodeId }) => nodeId));
  const latest = new Map(context.thread.reviews.map((review) => [review.by.id, review]));
  return [...latest.values()]
    .filter(({ state, nodeId }) => state !== "dismissed" && !known.has(nodeId))
    .map((review) => ({ key: `review:${review.id}:found`, data: { kind: "review", review, found: true } }));
}

/** A review answers only the pull request's own request, and no other in its thread. */
export async function answerByReview(context: CommandContext, input: ReviewInput): Promise<Effect> {
  const { review, found } = input;
  const pull = openPullRequest(context);
  const before = pull?.answers.filter(({ nodeId }) => nodeId === review.nodeId) ?? [];
  if (before.some(({ refused }) => !refused)) return {};

  const { id, by, at, nodeId } = review;
  const attempt: Attempt = { source: `review:${id}${found ? ":found" : ""}`, by, via: "review", at, nodeId };
  const isListed = context.thread.reviews.some((one) => one.nodeId === nodeId);
  if (review.state === "changes_requested" && isListed && whyGone(context, attempt)) return {};
  if (!pull) return (review.state === "changes_requested" && (await keepLateDenial(context, attempt))) || {};
  const effect =
    review.state === "approved"
      ? await sayYes(context, attempt, await aimOf(context, pull, input), [])
      : await sayNo(context, attempt, [pull], undefined);
  // Reply at most once to a review, and never to reviews from before the app was installed.
  return before.length > 0 || pull.reading.quiet ? { write: effect.write } : effect;
}

async function aimOf(
  context: CommandContext,
  pull: OpenRequest,
  { review, found }: ReviewInput,
): Promise<Aim<OpenRequest>> {
  if (!review.sha) return { candidate: pull, why: "GitHub does not say which commit was reviewed" };
  if (found && !(await isHeadUnchangedSince(context, pull, review.at))) {
    return { candidate: pull, why: "it was found late, and the head may have changed since" };
  }
  return { candidate: pull, ...aimNamed([pull], review.sha, review.at) };
}

async function isHeadUnchangedSince(context: CommandContext, pull: OpenRequest, at: number): Promise<boolean> {
  // GitHub's times are whole seconds, so the same second does not show which came first.
  if (shownBy(pull.revision, pull.revision.replaced ? at - 1 : at)) return true;
  if (pull.reading.quiet || !context.thread.pull) return false;
  return ((await lastPushAt(context.api, context.repo, context.thread.pull)) ?? at) < at;
}

function openPullRequest(context: CommandContext): OpenRequest | undefined {
  return context.requests.loaded.find(({ request }) => gateOf(context, request).pullRequest);
}
