import { isOpen, type Revision } from "../../core/approval/request.ts";
import { looksLikeHandle, SHORTEST_HANDLE, withHandle } from "../../core/approval/target.ts";
import type { Ending } from "../../core/cards/view.ts";
import type { Request } from "../../core/request.ts";
import { answersOf } from "../../store/answers.ts";
import {
  findRequest,
  markStale,
  type RequestStatus,
  reduceStaleness,
  unfinishedRequests,
} from "../../store/requests.ts";
import { revisionsOf } from "../../store/revisions.ts";
import { gateOf } from "../feature.ts";
import { type GateContext, isEnding, type Reading } from "../gate.ts";
import type { Channel } from "./channel.ts";
import { isFreezable, withFreeze } from "./freeze.ts";
import { caseOf } from "./judge.ts";
import { type OpenRequest, type RequestsHere, UnreadableRequest } from "./open-request.ts";
import { completeScopes } from "./scopes.ts";
import { endRequest } from "./verdicts.ts";
import { reviewAnswers } from "./withdraw.ts";

/**
 * The requests of one channel during one run. It reads the stale ones (see `markStale`) and the pull request. Others
 * are read only when an input refers to them, so that an event's cost does not depend on what else waits.
 */
export class OpenRequests implements RequestsHere {
  justEnded = 0;
  /** Why some requests could not be read, by id. They keep waiting, and the job fails at its end and is retried. */
  readonly failures = new Map<string, unknown>();
  /** Those that have ended and are yet to be tidied up. */
  readonly ended = new Map<string, Request>();

  readonly #context: GateContext;
  readonly #channel: Channel;
  readonly #loaded = new Map<string, OpenRequest>();
  /** Each request's `stale` count that this run will clear. Whatever is added during the run is left for the next. */
  readonly #staleness: Map<string, number>;
  #statuses: RequestStatus[] = [];

  /** `atStart` must have been listed before the context was read from GitHub. */
  constructor(context: GateContext, channel: Channel, atStart: RequestStatus[]) {
    this.#context = context;
    this.#channel = channel;
    this.#staleness = new Map(atStart.map(({ id, stale }) => [id, stale]));
  }

  get loaded(): OpenRequest[] {
    return this.#statuses.flatMap(({ id }) => this.#loaded.get(id) ?? []);
  }

  get open(): RequestStatus[] {
    return this.#statuses.filter(({ id, state }) => isOpen(state) && !this.ended.has(id));
  }

  /** Reads the stale requests, and judges the loaded ones by the answers that are stored now. */
  async refresh(reread = false): Promise<void> {
    this.#statuses = await unfinishedRequests(this.#context.store.db, this.#context.repo.id, this.#channel.place);
    for (const status of this.#statuses) {
      const { id, stale } = status;
      // A request made during this run starts with a `stale` count of 1. Anything above that is left for the next run.
      if (!this.#staleness.has(id)) this.#staleness.set(id, Math.min(stale, 1));
      const known = this.#loaded.get(id);
      if (known && !reread)
        this.#loaded.set(id, await judge(this.#context, this.#channel, known.request, known.reading));
      else if (known || stale > 0 || gateOf(this.#context, status).pullRequest) await this.#read(id);
    }
  }

  async named(prefix: string): Promise<OpenRequest[]> {
    if (!looksLikeHandle(prefix) || prefix.length < SHORTEST_HANDLE) return this.loaded;
    for (const { id } of this.open) if (id.startsWith(prefix)) await this.#need(id);
    if (withHandle(this.loaded, prefix).length > 0) return this.loaded;
    for (const { id } of this.open) {
      const earlier = (await findRequest(this.#context.store.db, id))?.decision?.earlierHandles;
      if (earlier?.some((handle) => handle.startsWith(prefix))) await this.#need(id);
    }
    return this.loaded;
  }

  async upTo(most: number): Promise<OpenRequest[]> {
    for (const { id } of this.open) if (this.#loaded.size < most) await this.#need(id);
    return this.loaded;
  }

  /** Reads these too. One that cannot be read joins `failures`. */
  async include(ids: string[]): Promise<void> {
    for (const id of ids) if (!this.#loaded.has(id)) await this.#read(id);
  }

  async end(request: Request, ending: Ending): Promise<void> {
    const ended = await endRequest(this.#context, request, ending);
    this.#loaded.delete(request.id);
    this.ended.set(request.id, ended);
    this.#staleness.set(request.id, (this.#staleness.get(request.id) ?? 0) + 1);
  }

  /** Marks a request to be read again by the next run, unless this run gets as far as calling `settle` for it. */
  async keepStale(id: string): Promise<void> {
    if (this.#staleness.get(id)) return;
    await markStale(this.#context.store.db, [id]);
    this.#staleness.set(id, 1);
  }

  /** Notes that a request's verdict has been carried out and shown, so that the next run need not read it. */
  async settle(id: string): Promise<void> {
    const staleness = this.#staleness.get(id);
    if (staleness) await reduceStaleness(this.#context.store.db, this.#channel.place, id, staleness);
  }

  async #need(id: string): Promise<void> {
    await this.include([id]);
    if (this.failures.has(id)) throw new UnreadableRequest(id, { cause: this.failures.get(id) });
  }

  async #read(id: string): Promise<void> {
    const context = this.#context;
    const { db } = context.store;
    const stored = this.failures.has(id) || this.ended.has(id) ? undefined : await findRequest(db, id);
    if (!stored) return;
    if (!isOpen(stored.state)) return void this.ended.set(id, stored);

    const gate = gateOf(context, stored);
    // If this run is cut short, the next must take the request up again.
    if (!gate.pullRequest) await this.keepStale(id);
    const request = gate.requests.check({ ...stored, facts: this.#loaded.get(id)?.reading.facts ?? stored.facts });
    let found: Reading | Ending;
    try {
      found = await this.#channel.read(request, await answersOf(db, id), () => gate.read(context, request));
      if (!isEnding(found) && isFreezable(context, request))
        found = { ...found, question: await withFreeze(context, found.question) };
      if (!isEnding(found)) found = { ...found, question: await completeScopes(context, found.question) };
    } catch (error) {
      if (gate.pullRequest) throw error;
      this.#loaded.delete(id);
      return void this.failures.set(id, error);
    }

    if (isEnding(found)) {
      if (request.state !== "approved") this.justEnded += 1;
      await this.end(request, found);
    } else {
      this.#loaded.set(id, await judge(context, this.#channel, { ...request, facts: stored.facts }, found));
    }
  }
}

async function judge(context: GateContext, channel: Channel, request: Request, reading: Reading): Promise<OpenRequest> {
  const { question } = reading;
  const { content, handle } = question;
  const answers = await answersOf(context.store.db, request.id);
  const revisions = await revisionsOf(context.store.db, request.id);
  const earlier = revisions.filter((revision) => revision.content !== content);
  const replaced = earlier.length > 0 || (question.earlierHandles ?? []).length > 0 || question.followsAnother === true;
  const stored = request.content === content ? revisions.find((revision) => revision.content === content) : undefined;
  const revision: Revision = stored ?? { content, handle, shownAt: null, replaced, listed: {} };
  // If a run crashed between posting the card and storing the time, take the time from the card.
  if (stored && earlier.length === 0) revision.shownAt ??= channel.shownAt(request) ?? null;

  const facts = await caseOf(context, question, answers);
  const open: OpenRequest = { request, reading, question, revision, earlier, answers, facts, state: "waiting" };
  await reviewAnswers(context, open);
  return open;
}
