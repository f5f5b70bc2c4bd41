import { z } from "zod";
import { AgentRequest, API_LIMITS, AskBody, Clearance, RequestList } from "../../core/agent-api.ts";
import { plainText } from "../../core/cards/plain-text.ts";
import { ReceiptList } from "../../core/receipts/receipt.ts";
import { AskRefused, agentView, ask, clearance, frozenText, withdrawRequest } from "../../engine/ask.ts";
import { callHook } from "../../engine/feature.ts";
import { freezeItemOf } from "../../engine/requests/freeze.ts";
import type { Services } from "../../engine/services.ts";
import { isKnownWriter } from "../../store/known-writers.ts";
import { lastEntryId } from "../../store/ledger.ts";
import { verdictVersions } from "../../store/open-requests.ts";
import { findReceipts } from "../../store/receipts.ts";
import { findRepo } from "../../store/repos.ts";
import { findRequest, newestOpenRequests } from "../../store/requests.ts";
import { refuse, type Visit } from "../context.ts";
import type { Located } from "../find-request.ts";
import { NO_ACCESS, refuseAccess, requireKey, requireWriteAccess, writableRepo } from "./auth.ts";
import { checkInput } from "./input.ts";
import { CALL_LIMITS } from "./limits.ts";
import { type Operation, operation } from "./operation.ts";
import { SharedPoll } from "./shared-poll.ts";

const MOST_LISTED = 200;

const WaitQuery = z.object({
  wait: z.coerce
    .number()
    .min(0)
    .max(API_LIMITS.longestPollSeconds)
    .default(0)
    .describe("Seconds to wait for an outcome."),
});

/** Asking, waiting and withdrawing. */
export function requestOperations(services: Services, stopping: AbortSignal): Operation[] {
  const { db } = services.store;
  // Every change of state adds a ledger entry, so the last entry's id is a cheap sign that something changed.
  const poll = new SharedPoll({ versions: (ids) => verdictVersions(db, ids), hint: () => lastEntryId(db) }, stopping);
  const takePlace = waitingPlaces();

  return [
    operation({
      id: "ask",
      method: "post",
      path: "/repos/:owner/:repo/requests",
      summary: "Make a request, or join the open one for the same thing.",
      body: AskBody,
      reply: AgentRequest,
      refusals: { ...NO_ACCESS, 422: "No request can be made, or too many are open." },
      async handle(c, body) {
        const { context, person } = await writableRepo(c);
        return ask(context, body, person).catch(explainRefusal);
      },
    }),

    operation({
      id: "listRequests",
      method: "get",
      path: "/repos/:owner/:repo/requests",
      summary: `List the repo's open requests: the newest ${MOST_LISTED}, newest first.`,
      reply: RequestList,
      refusals: NO_ACCESS,
      async handle(c) {
        const { context } = await writableRepo(c);
        const { store, repo } = context;
        const freeze = await freezeItemOf(context);
        const open = await newestOpenRequests(store.db, repo.id, MOST_LISTED);
        return {
          requests: open.map((request) => agentView(context, request)),
          frozen: freeze && plainText(frozenText(freeze)),
        };
      },
    }),

    operation({
      id: "getClearance",
      method: "post",
      path: "/repos/:owner/:repo/clearances",
      summary:
        "Say whether the agent may do this by itself now. It makes no request, and uses up a local action's yes.",
      body: AskBody,
      reply: Clearance,
      refusals: { ...NO_ACCESS, 422: "The question cannot be answered." },
      async handle(c, body) {
        const { context, person } = await writableRepo(c);
        return clearance(context, body, person).catch(explainRefusal);
      },
    }),

    operation({
      id: "getRequest",
      method: "get",
      path: "/requests/:id",
      summary: "Read a request. With `wait`, answer as soon as it has an outcome; call again while it is `waiting`.",
      query: WaitQuery,
      reply: AgentRequest,
      refusals: NO_ACCESS,
      async handle(c) {
        const { wait } = checkInput(WaitQuery, c.req.query());
        const leave = takePlace(c);
        return waitForOutcome(c, poll, wait).finally(leave);
      },
    }),

    operation({
      id: "listReceipts",
      method: "get",
      path: "/requests/:id/receipts",
      summary: "List the receipt of each passkey yes to a request, oldest first.",
      reply: ReceiptList,
      refusals: NO_ACCESS,
      async handle(c) {
        const { request, repo } = await find(c);
        await requireWriteAccess(c, repo);
        return { receipts: (await findReceipts(db, request.id)).map(({ receipt }) => receipt) };
      },
    }),

    operation({
      id: "withdrawRequest",
      method: "delete",
      path: "/requests/:id",
      summary: "Withdraw one of the key's person's own requests.",
      reply: AgentRequest,
      refusals: { ...NO_ACCESS, 422: "It is someone else's, or cannot be withdrawn." },
      async handle(c) {
        const { request, repo } = await find(c);
        const { context, person } = await requireWriteAccess(c, repo);
        return withdrawRequest(context, request, person).catch(explainRefusal);
      },
    }),
  ];
}

/** A known writer's poll that ends in `waiting` costs no GitHub call. Every outcome is given only after a fresh check. */
async function waitForOutcome(c: Visit, poll: SharedPoll, seconds: number): Promise<AgentRequest> {
  const { services, key } = c.var;
  const { request, repo } = await find(c);
  const isWaiting = seconds > 0 && agentView(services, request).state === "waiting";
  if (isWaiting && !(await isKnownWriter(services.store.db, repo, key.user_id))) await requireWriteAccess(c, repo);

  const view = !isWaiting
    ? agentView(services, request)
    : await poll.until({ id: request.id, seconds, hungUp: c.req.raw.signal }, async () => {
        const value = agentView(services, (await find(c)).request);
        return { value, isFinal: value.state !== "waiting" };
      });
  await requireKey(c, key.id);
  if (isWaiting && view.state === "waiting") return view;
  const latest = await find(c);
  const { context } = await requireWriteAccess(c, latest.repo);
  if (view.state === "approved") await callHook(services, "beforeAgentProceeds", context, latest.request);
  return view;
}

async function find(c: Visit): Promise<Located> {
  const { db } = c.var.services.store;
  const id = c.req.param("id")?.toLowerCase() ?? "";
  const request = /^[\da-f]{1,40}$/.test(id) ? await findRequest(db, id) : undefined;
  const repo = request && (await findRepo(db, request.repoId));
  return request && repo?.active ? { request, repo } : refuseAccess(c);
}

/** Counts open waits. Taking a place refuses past a limit, and otherwise returns the function that frees it. */
function waitingPlaces(): (c: Visit) => () => void {
  const byKey = new Map<string, number>();
  let all = 0;
  const add = (id: string, change: number): void => {
    const count = (byKey.get(id) ?? 0) + change;
    all += change;
    if (count > 0) byKey.set(id, count);
    else byKey.delete(id);
  };
  return (c) => {
    const { id } = c.var.key;
    const isKeyFull = (byKey.get(id) ?? 0) >= CALL_LIMITS.waitsByKey;
    if (isKeyFull || all >= CALL_LIMITS.waits) {
      c.header("retry-after", "5");
      if (isKeyFull)
        refuse(429, `One key can have ${CALL_LIMITS.waitsByKey} waits open. Let some end, then try again.`);
      refuse(503, "Too many agents are waiting on this server. Try again in a moment.");
    }
    add(id, 1);
    return () => add(id, -1);
  };
}

function explainRefusal(error: unknown): never {
  if (error instanceof AskRefused) refuse(422, error.message);
  throw error;
}
