import { z } from "zod";
import { countedYeses } from "../../core/approval/decide.ts";
import { Person } from "../../core/approval/person.ts";
import { ACTIONS } from "../../core/policy/actions.ts";
import type { Request } from "../../core/request.ts";
import { DAY_MS, HOUR_MS } from "../../core/time.ts";
import type { RepoContext } from "../../engine/context.ts";
import { subjectOfRequest } from "../../engine/inputs.ts";
import { enqueueRequests } from "../../engine/rejudge.ts";
import { subjectKey } from "../../engine/subjects.ts";
import { addInput, hasInput } from "../../store/inputs.ts";
import { type GateRequests, gateRequests } from "../../store/requests.ts";

/** Something that an agent would do on its own machine. It never changes: other text is another request. */
export const LocalFacts = z.object({
  action: z.enum(ACTIONS),
  /** The exact text that a yes is for, usually a command. It is shown on the request's page and nowhere else. */
  detail: z.string(),
  environment: z.string().optional(),
  /** The settings on the agent's machine are stricter than the repo's level. */
  mustAsk: z.boolean().optional(),
  requester: Person,
  why: z.string().optional(),
});
export type LocalFacts = z.infer<typeof LocalFacts>;

export type LocalRequest = Request<LocalFacts>;

export const localRequests: GateRequests<LocalRequest> = gateRequests("local", z.object({ facts: LocalFacts }));

/** A yes lasts an hour from the last answer that it needed. A request without one, denied or not, lasts a day. */
export function expiryOf({ state, decision, createdAt }: LocalRequest): number {
  if (state !== "approved" || !decision) return createdAt + DAY_MS;
  return Math.max(...countedYeses(decision.verdict).map(({ at }) => at)) + HOUR_MS;
}

const USED = "used";

/** Uses up a request's yes. An input's key is unique, so of all callers on all replicas exactly one gets true. */
export function useYes({ store, repo }: RepoContext, request: LocalRequest): Promise<boolean> {
  return store.transaction(async (session) => {
    await enqueueRequests(session, repo.installationId, [request]);
    return addInput(session.db, subjectKey(subjectOfRequest(repo, request)), USED, { kind: USED });
  });
}

export function wasUsed({ store, repo }: RepoContext, request: LocalRequest): Promise<boolean> {
  return hasInput(store.db, subjectKey(subjectOfRequest(repo, request)), USED);
}
