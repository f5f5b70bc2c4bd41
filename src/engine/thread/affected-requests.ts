import { type Answer, isOpen, standingYeses } from "../../core/approval/request.ts";
import { renderCard } from "../../core/cards/card.ts";
import type { Request } from "../../core/request.ts";
import { answersOf } from "../../store/answers.ts";
import { threadRequests } from "../../store/requests.ts";
import { ActivityInput, inputsOf } from "../inputs.ts";
import type { OpenRequests } from "../requests/open-requests.ts";
import { whyGone } from "../requests/withdraw.ts";
import { findCard, writeCard } from "./cards.ts";
import { readCommentsOf } from "./read.ts";
import type { ThreadJob } from "./state.ts";

/**
 * The requests that a change in the thread itself concerns: their card was edited or deleted, or a comment that held a
 * yes was. A recheck, a restore and the thread's own deletion concern them all.
 */
export async function findAffectedRequests(job: ThreadJob, requests: OpenRequests): Promise<Request[]> {
  const { store, repo, thread } = job;
  const concernsAll = job.recheck || !thread.exists || job.gap?.isNew;
  if (!concernsAll && inputsOf(job, ActivityInput).length === 0) return [];

  const isHandled = ({ id }: Request): boolean =>
    requests.ended.has(id) || requests.loaded.some(({ request }) => request.id === id);
  const others = (await threadRequests(store.db, repo.id, thread.number)).filter((request) => !isHandled(request));
  const yeses = new Map<Request, Answer[]>();
  for (const request of others)
    yeses.set(request, isOpen(request.state) ? standingYeses(await answersOf(store.db, request.id)) : []);
  await readCommentsOf(job, others, [...yeses.values()].flat());

  return others.filter((request) => {
    const isCardWrong =
      request.view && !request.view.quiet && findCard(job, request)?.body !== renderCard(request.view);
    return concernsAll || isCardWrong || yeses.get(request)?.some((yes) => whyGone(job, yes));
  });
}

/** Puts back the text of an ended request's card. A card that was deleted stays deleted. */
export async function repairEndedCard(job: ThreadJob, requests: OpenRequests, request: Request): Promise<void> {
  const { id, view } = request;
  if (view?.ending && !view.quiet && !requests.ended.has(id) && findCard(job, request))
    await writeCard(job, request, view);
}
