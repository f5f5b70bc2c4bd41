import type { Request } from "../../core/request.ts";

/** How many of a gate's requests may wait in one repo. */
export interface RequestLimit {
  /** Such as "deploy requests". */
  noun: string;
  person: number;
  repo: number;
}

/** The last fifth of a repo's places is kept for people who have none, so that a few cannot shut out the rest. */
const UNRESERVED = 0.8;

/** Why one more request may not be made, in plain text. `isOwn` picks those of the same asker. */
export function whyTooMany<R extends Request>(
  limit: RequestLimit,
  open: R[],
  isOwn: (request: R) => boolean,
): string | undefined {
  const waiting = open.filter(({ state }) => state !== "denied");
  return limitReached(limit, waiting.filter(isOwn).length, waiting.length);
}

export function limitReached({ noun, person, repo }: RequestLimit, own: number, all: number): string | undefined {
  const next = "Have some answered, then ask again.";
  if (own >= person) return `one person can have ${person} ${noun} waiting in a repo. ${next}`;
  const isFull = all >= (own === 0 ? repo : repo * UNRESERVED);
  return isFull ? `this repo has ${all} ${noun} waiting, which is too many. ${next}` : undefined;
}
