import { digestOf } from "../../core/digest.ts";
import type { RepoJob } from "../../engine/context.ts";
import { gateOf } from "../../engine/feature.ts";
import { subjectOfRequest } from "../../engine/inputs.ts";
import { sendInput } from "../../engine/subjects.ts";
import { describeError, isRefusal } from "../../github/errors.ts";
import { readReviewRequests, requestReviews } from "../../github/reviewers.ts";
import { saveTold, toldOf } from "../../store/announcements.ts";
import { type Approver, type Round, roundOf, wouldCount } from "./audience.ts";
import { findWaiting, readApprovers, type WaitingRequest } from "./waiting.ts";

/** A login or `org/team` that a rule names. */
interface NamedApprover {
  name: string;
  round: Round;
}

/** Asks the people and teams that a request's rules name: for a review if that can answer it, or else by a mention. */
export async function askOnGitHub(job: RepoJob<never>): Promise<void> {
  const { store, repo } = job;
  const waiting = await findWaiting(store.db, job.subject.part);
  if (waiting?.request.thread === undefined) return;
  const { request, view } = waiting;
  const told = await toldOf(store.db, request.id, "github");
  const named = namedAndAble(waiting, await readApprovers(job, waiting));
  const untold = named.filter(({ name, round }) => told.get(name)?.round !== round.id);
  if (untold.length === 0) return;

  const toMention = gateOf(job, request).pullRequest
    ? await askForReviews(job, waiting.request.thread, untold)
    : untold;
  await store.transaction(async (session) => {
    for (const { name, round } of untold) {
      const row = { request_id: request.id, channel: "github", who: name, round: round.id, remind_at: null } as const;
      await saveTold(session.db, row);
    }
    if (toMention.length === 0) return;
    const mentions = toMention.map(({ name }) => `@${name}`).join(" ");
    const body = `🔔 ${mentions} Your yes is wanted to ${view.title}. [Open the request](${view.url})`;
    // The thread's job posts it, once, and after the card.
    const key = `mention:${request.id}:${digestOf(toMention)}`;
    await sendInput(session, subjectOfRequest(repo, request), key, { kind: "reply", body }, "background");
  });
}

/** Only names that stand for someone, other than the author, whose yes would count. */
function namedAndAble({ needs, decision }: WaitingRequest, approvers: Approver[]): NamedApprover[] {
  const askers = decision.involved.filter(({ as }) => as === "author" || as === "requester").map(({ id }) => id);
  const others = approvers.filter(({ person }) => !askers.includes(person.id));
  const rounds = new Map<string, Round>();
  for (const need of needs) {
    const { from } = need.rule;
    for (const { person, standing } of others.filter((one) => wouldCount(need, one, decision))) {
      const login = person.login.toLowerCase();
      if (from.includes(login)) rounds.set(login, roundOf(decision, person.id));
      for (const team of standing.teams) if (from.includes(team)) rounds.set(team, roundOf(decision, team));
    }
  }
  return [...rounds].map(([name, round]) => ({ name, round }));
}

/**
 * Requests their reviews, and gives those whom GitHub refused to ask. Anyone whom the pull request's events show as
 * asked already is skipped, so a crash or a removed request causes no repeat.
 */
async function askForReviews(job: RepoJob<never>, pull: number, named: NamedApprover[]): Promise<NamedApprover[]> {
  const requestedAt = await readReviewRequests(job.api, job.repo, pull);
  const unasked = named.filter(({ name, round }) => (requestedAt.get(name) ?? 0) <= round.after);

  async function ask(group: NamedApprover[]): Promise<NamedApprover[]> {
    const names = group.map(({ name }) => name);
    try {
      await requestReviews(job.api, job.repo, pull, names);
      return [];
    } catch (error) {
      if (!isRefusal(error)) throw error;
      if (group.length === 1) {
        job.log.warn(`GitHub refused to request a review from ${names[0]}: ${describeError(error)}`);
        return group;
      }
      const refused: NamedApprover[] = [];
      for (const one of group) refused.push(...(await ask([one])));
      return refused;
    }
  }
  return unasked.length > 0 ? ask(unasked) : [];
}
