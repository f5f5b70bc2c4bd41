import { createHmac } from "node:crypto";
import { z } from "zod";
import {
  AgentRequest,
  API_LIMITS,
  type AskBody,
  Clearance,
  type HandoffBody,
  RepoPolicy,
  RequestList,
} from "../core/agent-api.ts";
import type { RepoName } from "../core/repo.ts";
import { oneLine } from "../core/text.ts";
import type { Server } from "./credentials.ts";
import { type ApiCall, callApi } from "./http.ts";
import { maskSecrets } from "./mask.ts";

export interface AgentClientOptions {
  /** For one call, on top of the time that it asks the server to wait. */
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** The Kotharo API, as one agent key sees it. Every failure is a `ServerError`. */
export class AgentClient {
  readonly #server: Server;
  readonly #timeoutMs: number;
  readonly #signal?: AbortSignal;

  constructor(server: Server, { timeoutMs = 30_000, signal }: AgentClientOptions = {}) {
    this.#server = server;
    this.#timeoutMs = timeoutMs;
    this.#signal = signal;
  }

  policy(repo: RepoName): Promise<RepoPolicy> {
    return this.#call({ method: "GET", path: `${repoPath(repo)}/policy` }, RepoPolicy);
  }

  /** Makes a request, or joins the open one for the same thing. */
  ask(repo: RepoName, body: AskBody): Promise<AgentRequest> {
    return this.#call({ method: "POST", path: `${repoPath(repo)}/requests`, body: this.#masked(body) }, AgentRequest);
  }

  /** Whether this may be done now. Uses up the yes for a local action. */
  clear(repo: RepoName, body: AskBody): Promise<Clearance> {
    return this.#call({ method: "POST", path: `${repoPath(repo)}/clearances`, body: this.#masked(body) }, Clearance);
  }

  async handoff(repo: RepoName, entry: HandoffBody): Promise<void> {
    const body = { ...entry, detail: oneLine(this.#mask(entry.detail), 450) };
    await this.#call({ method: "POST", path: `${repoPath(repo)}/handoff`, body }, z.unknown());
  }

  /** Returns as soon as the request has an outcome, or after `waitSeconds`. */
  request(id: string, waitSeconds = 0): Promise<AgentRequest> {
    const path = `${requestPath(id)}?wait=${waitSeconds}`;
    const timeoutMs = Math.min(this.#timeoutMs, 10_000) + waitSeconds * 1000;
    return this.#call({ method: "GET", path, timeoutMs }, AgentRequest);
  }

  /** The repo's open requests. */
  list(repo: RepoName): Promise<RequestList> {
    return this.#call({ method: "GET", path: `${repoPath(repo)}/requests` }, RequestList);
  }

  withdraw(id: string): Promise<AgentRequest> {
    return this.#call({ method: "DELETE", path: requestPath(id) }, AgentRequest);
  }

  async revokeKey(): Promise<void> {
    await this.#call({ method: "DELETE", path: "/key" }, z.unknown());
  }

  #call<T>(call: Omit<ApiCall, "timeoutMs"> & Partial<ApiCall>, schema: z.ZodType<T>): Promise<T> {
    const { url, key } = this.#server;
    return callApi(url, { key, timeoutMs: this.#timeoutMs, signal: this.#signal, ...call }, schema);
  }

  #masked({ ask, why }: AskBody): AskBody {
    const masked = { ...ask };
    if (masked.kind === "local") masked.detail = this.#maskDetail(masked.detail);
    if (masked.kind === "grant") masked.terms = this.#mask(masked.terms);
    return { ask: masked, why: why && this.#mask(why) };
  }

  /** Each mask carries a keyed fingerprint, so that a yes for one password is no yes for another. */
  #maskDetail(detail: string): string {
    const fingerprint = (secret: string): string =>
      createHmac("sha256", this.#server.key).update(secret).digest("hex").slice(0, 8);
    const masked = this.#mask(detail.trim(), (secret) => `[hidden:${fingerprint(secret)}]`);
    if (masked.length <= API_LIMITS.detailCharacters) return masked;
    throw new Error(
      `A person approves the whole text, so it can have at most ${API_LIMITS.detailCharacters} characters. Split the command.`,
    );
  }

  #mask(text: string, placeholder?: (secret: string) => string): string {
    return maskSecrets(text, placeholder).replaceAll(this.#server.key, "[hidden]");
  }
}

function repoPath({ owner, name }: RepoName): string {
  return `/repos/${encodeURIComponent(owner)}/${encodeURIComponent(name)}`;
}

function requestPath(id: string): string {
  if (/^[\w-]{1,100}$/.test(id)) return `/requests/${id}`;
  throw new Error("That is not a request's id. To list this repo's open requests, run: kotharo status");
}
