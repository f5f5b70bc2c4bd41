import { randomUUID } from "node:crypto";
import { BadClause } from "../../core/clauses.ts";
import type { Draft, Request } from "../../core/request.ts";
import { code } from "../../core/text.ts";
import type { GateRequests } from "../../store/requests.ts";
import { AskRefused, withAskLock, withFirstVerdict } from "../ask.ts";
import type { CommandContext } from "../commands/command.ts";
import type { RepoContext } from "../context.ts";
import { subjectOfRequest } from "../inputs.ts";
import { enqueue } from "../subjects.ts";
import { requestUrl } from "./judge.ts";
import type { Effect } from "./open-request.ts";

// For a gate whose requests are made both by a comment and by a button on the web.

/** What a new request would hold, or the open request for the same thing. */
export type Proposal<R extends Request> = R | Omit<Draft<R>, "key" | "thread">;

/** Makes the request in the command's thread, or replies why not. `propose` may throw `AskRefused` or `BadClause`. */
export function requestInThread<R extends Request>(
  context: CommandContext,
  requests: GateRequests<R>,
  key: string,
  propose: () => Promise<Proposal<R>>,
): Promise<Effect> {
  return orRefusal("No request was made", async () => {
    const found = await propose();
    if (!("id" in found))
      return { write: ({ db }) => requests.add(db, { ...found, thread: context.thread.number, key } as Draft<R>) };
    const state = found.state === "denied" ? "was denied" : "waits";
    throw new AskRefused(`the same one, [${code(found.id)}](${requestUrl(context, found.id)}), ${state}.`);
  });
}

/** Makes a request without a thread, or joins the open one. It waits a moment for the first verdict. */
export async function requestOnPage<R extends Request>(
  context: RepoContext,
  requests: GateRequests<R>,
  propose: () => Promise<Proposal<R>>,
): Promise<Request> {
  const request = await withAskLock(context, async () => {
    const found = await propose();
    if ("id" in found) return found;
    return addAndEnqueue(context, requests, { ...found, key: randomUUID() } as Draft<R>);
  });
  return withFirstVerdict(context, request);
}

/** Stores a new request and queues its job, in one transaction. */
export function addAndEnqueue<R extends Request>(
  { store, repo }: RepoContext,
  requests: GateRequests<R>,
  draft: Draft<R>,
): Promise<R> {
  return store.transaction(async (session) => {
    const request = await requests.add(session.db, draft);
    await enqueue(session, [subjectOfRequest(repo, request)]);
    return request;
  });
}

/** Turns a command's refusal into a reply that starts with `outcome`. */
export async function orRefusal(outcome: string, run: () => Promise<Effect>): Promise<Effect> {
  try {
    return await run();
  } catch (error) {
    if (error instanceof AskRefused) return { reply: `🚫 ${outcome}: ${error.markdown}` };
    if (error instanceof BadClause) return { reply: `🚫 ${outcome}: ${error.message}.` };
    throw error;
  }
}
