import { type AgentRequest, API_LIMITS, type Ask, type AskBody, type RequestList } from "../core/agent-api.ts";
import { isLevelAction } from "../core/policy/names.ts";
import type { RepoName } from "../core/repo.ts";
import { oneLine } from "../core/text.ts";
import { describeError } from "../github/errors.ts";
import { readAsk, type TypedAsk } from "./ask-forms.ts";
import { type AskRecord, readAskRecord, writeAskRecord } from "./asked.ts";
import { AgentClient } from "./client.ts";
import { findServer } from "./credentials.ts";
import { findProject, originRepo, type Project } from "./git.ts";
import { permissionFor } from "./permission.ts";
import { pollWhileWaiting } from "./poll.ts";
import { updateTrackingRefs } from "./tracking-refs.ts";
import { removeUploads, uploadCommits } from "./upload.ts";

export interface RequestsOptions {
  cwd?: string;
  signal?: AbortSignal;
  /** Hears what happens on the way: the request's link, an outage, a ref that is not as asked. */
  onProgress: (line: string) => void;
}

export interface AskOptions {
  why?: string;
  /** 0 does not wait. */
  timeoutMs: number;
  /** Uses up a local action's yes, which the hook otherwise does when the command runs. */
  use?: boolean;
}

/** Asking and waiting from one folder. The CLI and the MCP server only present what this returns. */
export class Requests {
  readonly #client: AgentClient;
  readonly #project: Project;
  readonly #options: RequestsOptions;

  constructor(options: RequestsOptions) {
    const server = findServer(process.env);
    if (!server) {
      throw new Error(
        "This machine has no agent key. Ask the person whom you work for to run: kotharo login <url>\nIn CI, set KOTHARO_URL and KOTHARO_KEY.",
      );
    }
    this.#client = new AgentClient(server, { signal: options.signal });
    this.#project = findProject(options.cwd);
    this.#options = options;
  }

  async ask(typed: TypedAsk, { why, timeoutMs, use }: AskOptions): Promise<AgentRequest> {
    const repo = this.#repo();
    const ask = readAsk(typed, this.#project);
    if (why && why.length > API_LIMITS.whyCharacters)
      throw new Error(`Say why in at most ${API_LIMITS.whyCharacters} characters.`);
    if (use && ask.kind !== "local") throw new Error("--use is only for an action on this machine, with --detail.");

    // The server knows nothing of this machine's own settings, which may be stricter than the repo's.
    if (ask.kind === "local" && isLevelAction(ask.action))
      ask.mustAsk = !(await permissionFor(ask.action, { environment: ask.environment }, this.#project)).unasked;

    let request = await this.#open(repo, { ask, why });
    if (request.id && request.state === "waiting") {
      this.#remember(request.id, { ask: ask.kind === "local" ? undefined : ask });
      this.#options.onProgress(`Asked: ${request.title}`);
      if (request.reason && timeoutMs > 0) this.#options.onProgress(oneLine(request.reason, 2000));
      this.#options.onProgress(`Answer at ${request.url}`);
      if (timeoutMs > 0) request = await this.#poll(request.id, timeoutMs);
    }
    if (use && request.id && request.state === "approved" && !(await this.#client.clear(repo, { ask })).cleared)
      return { ...request, state: "closed", reason: "Its yes has already been used. Ask again." };
    return this.#finish(request, ask);
  }

  async wait(id: string, timeoutMs: number): Promise<AgentRequest> {
    const request = await this.#poll(id, timeoutMs);
    return this.#finish(request, request.state === "approved" ? readAskRecord(this.#project, id)?.ask : undefined);
  }

  list(): Promise<RequestList> {
    return this.#client.list(this.#repo());
  }

  withdraw(id: string): Promise<AgentRequest> {
    return this.#client.withdraw(id);
  }

  async #open(repo: RepoName, body: AskBody): Promise<AgentRequest> {
    const uploads = uploadCommits(this.#project, body.ask);
    let request: AgentRequest | undefined;
    try {
      request = await this.#client.ask(repo, body);
    } finally {
      if (request?.state !== "waiting") removeUploads(this.#project, uploads);
    }
    const isOldYes = request.id && request.state === "approved" && readAskRecord(this.#project, request.id)?.reported;
    if (body.ask.kind !== "local" || !isOldYes) return request;
    // No hook used this yes, but the caller had it and has presumably run the command. A second run needs its own.
    await this.#client.clear(repo, body);
    return this.#client.ask(repo, body);
  }

  async #poll(id: string, timeoutMs: number): Promise<AgentRequest> {
    const { signal, onProgress } = this.#options;
    const onOutage = (message: string): void => onProgress(`Still trying. ${message}`);
    return pollWhileWaiting((seconds) => this.#client.request(id, seconds), { timeoutMs, signal, onOutage }).catch(
      (error: Error & { isTemporary?: boolean }) => {
        throw error.isTemporary ? new Error(`${error.message}\nTo go on waiting, run: kotharo wait ${id}`) : error;
      },
    );
  }

  #finish(request: AgentRequest, ask: Ask | undefined): AgentRequest {
    if (request.state !== "approved") return request;
    try {
      for (const line of ask ? updateTrackingRefs(this.#project, ask) : []) this.#options.onProgress(line);
    } catch (error) {
      this.#options.onProgress(`This clone is not up to date, so run git fetch --prune. ${describeError(error)}`);
    }
    if (request.id) this.#remember(request.id, { reported: true });
    return request;
  }

  /** Some agents' sandboxes make the git folder read-only. That must not hide an outcome. */
  #remember(id: string, record: AskRecord): void {
    try {
      writeAskRecord(this.#project, id, record);
    } catch (error) {
      this.#options.onProgress(`The request could not be noted in this clone. ${describeError(error)}`);
    }
  }

  #repo(): RepoName {
    const repo = originRepo(this.#project);
    if (repo) return repo;
    throw new Error("Run this in a clone whose remote named origin is the repo on GitHub.");
  }
}

const OUTCOMES = { approved: "Approved", denied: "Denied", closed: "Closed without a yes", waiting: "Still waiting" };

/** A request's state in a sentence or two, with the server's reason. */
export function describeOutcome({ state, title, reason }: AgentRequest): string {
  return oneLine(`${OUTCOMES[state]}: ${title.replace(/\.$/, "")}. ${reason ?? ""}`, 5000);
}
