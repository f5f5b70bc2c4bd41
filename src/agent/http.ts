import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import type { z } from "zod";
import { ApiError } from "../core/agent-api.ts";
import { jsonOrUndefined } from "../core/json.ts";
import { oneLine } from "../core/text.ts";

export interface ApiCall {
  method: "GET" | "POST" | "DELETE";
  /** Below /api/v1. */
  path: string;
  key?: string;
  body?: unknown;
  timeoutMs: number;
  signal?: AbortSignal;
}

/** The server refused a call, or did not answer it. The message gives the cause and the next step. */
export class ServerError extends Error {
  /** Undefined if no answer came. */
  readonly status?: number;
  readonly retryAfterMs?: number;

  constructor(message: string, status?: number, retryAfterMs?: number) {
    super(message);
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }

  /** True if the same call may work later, as after a restart. */
  get isTemporary(): boolean {
    return this.status === undefined || this.status === 408 || this.status === 429 || this.status >= 500;
  }
}

/** Calls the Kotharo API and checks the answer against `schema`. */
export async function callApi<T>(url: string, call: ApiCall, schema: z.ZodType<T>): Promise<T> {
  const timeout = AbortSignal.timeout(Math.ceil(call.timeoutMs));
  const signal = call.signal ? AbortSignal.any([timeout, call.signal]) : timeout;
  const { response, body } = await send(url, call, signal).catch((error: NodeJS.ErrnoException) => {
    const cause = timeout.aborted ? "no answer in time" : (error.code ?? error.message);
    throw new ServerError(
      `The Kotharo server at ${url} cannot be reached (${cause}). Check that it runs, and try again.`,
    );
  });
  const status = response.statusCode ?? 0;
  if (status >= 300) {
    const retryAfterMs = Number(response.headers["retry-after"]) * 1000 || undefined;
    throw new ServerError(refusal(url, status, body), status, retryAfterMs);
  }
  const answer = schema.safeParse(body);
  if (answer.success) return answer.data;
  throw new ServerError(
    `${url} gave an answer that this kotharo does not understand. Check the address, and that both are the same version.`,
    status,
  );
}

// Not fetch, which takes longer to load than the hook may run. This also never follows a redirect.
async function send(
  url: string,
  call: ApiCall,
  signal: AbortSignal,
): Promise<{ response: IncomingMessage; body: unknown }> {
  const { request } = await (url.startsWith("https:") ? import("node:https") : import("node:http"));
  const headers = {
    accept: "application/json",
    "user-agent": "kotharo",
    ...(call.key && { authorization: `Bearer ${call.key}` }),
    ...(call.body !== undefined && { "content-type": "application/json" }),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) =>
    request(`${url}/api/v1${call.path}`, { method: call.method, headers, signal, agent: false }, resolve)
      .on("error", reject)
      .end(JSON.stringify(call.body)),
  );
  return { response, body: jsonOrUndefined(await text(response)) };
}

function refusal(url: string, status: number, body: unknown): string {
  if (status < 400)
    return `${url} redirects elsewhere, and a key never follows a redirect. Run kotharo login with the server's own address.`;
  if (status === 401)
    return `The agent key is unknown, revoked or expired. Ask the person whom you work for to run: kotharo login ${url}`;
  const message = ApiError.safeParse(body).data?.message;
  if (message) return oneLine(message, 2000);
  return `${url} answered ${status}. ${status >= 500 ? "Try again soon." : "Check that this is the Kotharo server's address."}`;
}
