import { randomUUID } from "node:crypto";
import { type AgentRequest, API_LIMITS, type Ask, type AskBody, type Clearance } from "../core/agent-api.ts";
import { holdingFreeze } from "../core/approval/decide.ts";
import { standingDenials } from "../core/approval/denials.ts";
import type { Person } from "../core/approval/person.ts";
import { type Item, isOpen } from "../core/approval/request.ts";
import { deniedBy } from "../core/cards/card.ts";
import { plainText } from "../core/cards/plain-text.ts";
import type { Request } from "../core/request.ts";
import { code } from "../core/text.ts";
import { findRequest, markStale } from "../store/requests.ts";
import type { PolicyContext, RepoContext } from "./context.ts";
import { gateOf } from "./feature.ts";
import { type SharedInput, subjectOfRequest, type WithdrawInput } from "./inputs.ts";
import { readPolicy } from "./policy/load.ts";
import { freezeItemOf } from "./requests/freeze.ts";
import { requestUrl } from "./requests/judge.ts";
import { whyNotWithdraw } from "./requests/withdrawals.ts";
import type { Services } from "./services.ts";
import { type Subject, sendInput, waitUntilHandled } from "./subjects.ts";

// What an agent can do with requests. Each kind of `Ask` goes to the feature that has a handler for it.

/** The policy was read for this call. */
export interface AskContext extends PolicyContext {
  /** The person whose key the agent holds. The caller has checked that they can write to the repo. */
  readonly asker: Person;
  /** The agent's own words. */
  readonly why?: string;
}

export type AskOf<Kind extends Ask["kind"]> = Extract<Ask, { kind: Kind }>;

/** Something that may go ahead without a request. Both parts are Markdown. */
export interface NoRequest {
  title: string;
  reason: string;
}

export interface AskHandler<A extends Ask = Ask> {
  /** Makes a request, or gives the open one for the same thing. Throws `AskRefused` if it can do neither. */
  ask(context: AskContext, ask: A): Promise<Request | NoRequest>;
  /** Whether the agent may do it by itself now. It makes no request. `reason` is Markdown. */
  clearance(context: AskContext, ask: A): Promise<Clearance>;
  /** Whether a freeze holds what is asked for. */
  isFreezable(ask: A): boolean;
}

export type AskHandlers = { [Kind in Ask["kind"]]?: AskHandler<AskOf<Kind>> };

/** The message is plain text, with the cause and the next step. */
export class AskRefused extends Error {
  readonly markdown: string;

  constructor(markdown: string) {
    super(plainText(markdown));
    this.markdown = markdown;
  }
}

/** Agents' hooks give up after five seconds. */
const LONGEST_WAIT_MS = 3000;

export async function ask(context: RepoContext, body: AskBody, asker: Person): Promise<AgentRequest> {
  const found = await handlerOf(context, body.ask).ask(await askContext(context, body, asker), body.ask);
  if (!("id" in found)) {
    return { id: null, state: "approved", url: null, reason: plainText(found.reason), title: plainText(found.title) };
  }
  return agentView(context, await withFirstVerdict(context, found));
}

export async function clearance(context: RepoContext, body: AskBody, asker: Person): Promise<Clearance> {
  const handler = handlerOf(context, body.ask);
  const { reason, ...rest } = await handler.clearance(await askContext(context, body, asker), body.ask);
  const freeze = !rest.cleared && !rest.denied && handler.isFreezable(body.ask) && (await freezeItemOf(context));
  return freeze
    ? { ...rest, frozen: true, reason: plainText(frozenText(freeze)) }
    : { ...rest, reason: plainText(reason) };
}

/** What an agent is told of a freeze, as Markdown. */
export function frozenText({ text }: Pick<Item, "text">): string {
  return `The repo is frozen: ${text}. Merges, ref changes and deploys wait for the thaw, or for an admin to release one.`;
}

/** Asks to put back what a backup holds. The caller has checked that the asker can write to the repo. */
export async function askToRestore(context: RepoContext, backup: string, asker: Person): Promise<Request> {
  const feature = context.features.find((one) => one.askToRestore);
  if (!feature?.askToRestore) throw new AskRefused("This server keeps no backups.");
  const request = await feature.askToRestore(context, backup, asker).catch((error: unknown) => {
    throw error instanceof AskRefused ? new AskRefused(`No request was made: ${error.markdown}`) : error;
  });
  return withFirstVerdict(context, request);
}

/** Takes back the asker's own request. One that has ended is returned as it is. */
export async function withdrawRequest(context: RepoContext, request: Request, asker: Person): Promise<AgentRequest> {
  if (!isOpen(request.state)) return agentView(context, request);
  const before = whyNotWithdraw(context, request, request.decision?.verdict, asker);
  if (before) throw new AskRefused(before);
  const input: WithdrawInput = { kind: "withdraw", requestId: request.id, by: asker };
  const after = await judgeNow(context, request, input);
  if (after && !isOpen(after.state)) return agentView(context, after);
  throw new AskRefused(
    whyNotWithdraw(context, request, after?.decision?.verdict, asker) ??
      "The withdrawal is queued, but has not taken effect yet. Check with `kotharo status` in a moment.",
  );
}

/** Runs a request's job so that it reads the request afresh, and gives the result. Undefined if that takes too long. */
export async function judgeNow(
  context: RepoContext,
  request: Request,
  input?: SharedInput,
): Promise<Request | undefined> {
  const { store, repo } = context;
  await markStale(store.db, [request.id]);
  return (await runNow(context, subjectOfRequest(repo, request), input))
    ? findRequest(store.db, request.id)
    : undefined;
}

/** Waits a moment for a new request to be judged. If that takes too long, gives it as it is. */
export async function withFirstVerdict(context: RepoContext, request: Request): Promise<Request> {
  return request.view ? request : ((await judgeNow(context, request)) ?? request);
}

/** Queues a job and waits until it has stored its verdicts. False if that takes too long; the job still runs. */
export async function runNow(
  { store }: RepoContext,
  subject: Subject<SharedInput>,
  input: SharedInput = { kind: "asked" },
): Promise<boolean> {
  const key = `${input.kind}:${randomUUID()}`;
  await store.transaction((session) => sendInput(session, subject, key, input));
  return waitUntilHandled(store.db, subject, key, LONGEST_WAIT_MS);
}

/** Lets one ask at a time in a repo look for a request to join, count the open ones and add its own. */
export function withAskLock<T>({ store, repo }: RepoContext, work: () => Promise<T>): Promise<T> {
  return store.withLock(`ask:${repo.id}`, work);
}

/** The line of a card that gives `--why`. */
export function agentsWords(why: string): string {
  return `The agent's own words, which nobody has checked: ${code(why, API_LIMITS.whyCharacters)}`;
}

export function agentView(services: Services, request: Request): AgentRequest {
  const { id, view } = request;
  const { state, reason } = stateOf(services, request);
  const title = plainText(view?.title ?? `request ${id}`);
  return { id, state, url: requestUrl(services, id), reason: reason ? plainText(reason) : null, title };
}

function stateOf(services: Services, request: Request): { state: AgentRequest["state"]; reason?: string } {
  const { state, decision, view } = request;
  if (!isOpen(state)) {
    const isApproved = state === "done" && !gateOf(services, request).isUsedUp?.(request);
    return { state: isApproved ? "approved" : "closed", reason: view?.ending?.text };
  }
  if (!decision) return { state: "waiting" };
  const { verdict, goAhead } = decision;
  const denials = standingDenials(verdict);
  if (denials.length > 0) return { state: "denied", reason: denials.slice(0, 10).map(deniedBy).join(" ") };
  const freeze = holdingFreeze(verdict);
  if (!goAhead) return { state: "waiting", reason: view?.blocker ?? (freeze && frozenText(freeze)) };
  return Date.now() < (goAhead.until ?? Number.POSITIVE_INFINITY)
    ? { state: "approved", reason: verdict.allowance && `No yes is needed: ${verdict.allowance.reason}.` }
    : { state: "closed", reason: "Its yes has expired. Ask again." };
}

function handlerOf({ features }: RepoContext, { kind }: Ask): AskHandler {
  const handler = features.find(({ asks }) => asks?.[kind])?.asks?.[kind];
  if (!handler) throw new AskRefused(`This server cannot take a request for ${code(kind)}.`);
  return handler;
}

async function askContext(context: RepoContext, { why }: AskBody, asker: Person): Promise<AskContext> {
  const { repo, policy } = await readPolicy(context);
  return { ...context, repo, policy, asker, why: why?.trim() || undefined };
}
