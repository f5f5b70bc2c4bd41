import { code } from "../text.ts";
import type { OpenState, Question, Revision } from "./request.ts";

/** How long a new head must be on show before a bare approve can mean it. */
export const READING_TIME_MS = 10_000;
export const SHORTEST_HANDLE = 7;
export const BEFORE_THE_CARD = "it was written before the card showed what is there now";

export interface Candidate {
  state: OpenState;
  question: Question;
  revision: Revision;
  /** The revisions before this one. */
  earlier: Revision[];
}

/** The request and content that a yes is for, or why that cannot be told. */
export type Aim<C> = { candidate: C; revision: Revision } | { candidate?: C; why: string };

export function looksLikeHandle(word: string): boolean {
  return /^[0-9a-f]{4,64}$/i.test(word);
}

/** The requests that have, or have had, a handle with this prefix. */
export function withHandle<C extends Candidate>(candidates: C[], prefix: string): C[] {
  return prefix.length < SHORTEST_HANDLE ? [] : candidates.filter((one) => handlesOf(one, prefix).size > 0);
}

/** Which content a bare approve means. `others` counts further requests that may have been waiting when it was written. */
export function aimBare<C extends Candidate>(candidates: C[], at: number, others: number): Aim<C> {
  const waiting = candidates.filter(({ state }) => state !== "approved");
  const [candidate, ...rivals] = waiting.length > 0 ? waiting : candidates;
  if (!candidate) return { why: "nothing is waiting for an answer here" };
  if (rivals.length + others > 0) return { why: "more than one request was waiting here, so it has to name one" };

  const { revision } = candidate;
  if (!shownBy(revision, at)) return { candidate, why: BEFORE_THE_CARD };
  if (revision.replaced && !shownBy(revision, at - READING_TIME_MS)) {
    return { candidate, why: "the content changed moments before it was written, so it has to name the new one" };
  }
  return { candidate, revision };
}

/** Which content a SHA or a request's id means. */
export function aimNamed<C extends Candidate>(candidates: C[], prefix: string, at: number): Aim<C> {
  if (prefix.length < SHORTEST_HANDLE) return { why: `a SHA or an id needs ${SHORTEST_HANDLE} or more characters` };
  const [candidate, ...rivals] = withHandle(candidates, prefix);
  if (!candidate) return { why: `nothing that waits here has the SHA or id ${code(prefix)}` };
  if (rivals.length > 0 || handlesOf(candidate, prefix).size > 1) {
    return { candidate, why: `${code(prefix)} matches more than one head, so it needs more characters` };
  }

  const { question, revision, earlier } = candidate;
  const before = earlier.filter(({ handle }) => handle.startsWith(prefix));
  if (revision.handle.startsWith(prefix)) {
    const meantSomethingElse = before.length > 0 || at <= (question.meaningSince ?? 0);
    return meantSomethingElse && !shownBy(revision, at)
      ? { candidate, why: "the base changed before the card could show it" }
      : { candidate, revision };
  }
  const shown = before.findLast((one) => shownBy(one, at));
  return shown ? { candidate, revision: shown } : { candidate, why: `${code(prefix)} is no longer the head` };
}

/** Whether people could see this content at that time. */
export function shownBy(revision: Revision, at: number): boolean {
  return revision.shownAt !== null && revision.shownAt <= at;
}

function handlesOf({ question, earlier }: Candidate, prefix: string): Set<string> {
  const handles = [question.handle, ...(question.earlierHandles ?? []), ...earlier.map(({ handle }) => handle)];
  return new Set(handles.filter((handle) => handle.startsWith(prefix)));
}
