import type { Octokit } from "@octokit/rest";
import type { Priority } from "../store/store.ts";
import { describeError, statusOf } from "./errors.ts";
import type { Call, Pacer } from "./pacing.ts";

interface Reply {
  headers: Record<string, string | number | undefined>;
  data?: { message?: string; errors?: { type?: string }[] };
}

/** Sends every call of `rest` through the pacer, and turns GitHub's rate limit refusals into `RetryLater`. */
export function paceCalls(rest: Octokit, pacer: Pacer, priority: Priority): void {
  rest.hook.wrap("request", async (request, options) => {
    const call = { ...classify(options.method, options.url, options.query), priority };
    const send = async (): Promise<Awaited<ReturnType<typeof request>>> => {
      try {
        const reply = await request(options);
        pacer.observe(call.resource, reply.headers);
        // GraphQL reports its limit under HTTP 200.
        const errors: { type?: string }[] = (call.resource === "graphql" && reply.data?.errors) || [];
        if (errors.some(({ type }) => type?.startsWith("RATE_LIMIT")))
          throw pacer.refused(call.resource, reply.headers);
        return reply;
      } catch (error) {
        const { response } = error as { response?: Reply };
        if (response) pacer.observe(call.resource, response.headers);
        if (response && isRateLimit(statusOf(error), response)) throw pacer.refused(call.resource, response.headers);
        throw error;
      }
    };
    // A token is fetched from inside the call that needs it, whose turn it shares.
    return options.url.endsWith("/access_tokens") ? orNoToken(async () => request(options)) : pacer.run(call, send);
  });
}

function classify(method: string, url: string, query: unknown): Omit<Call, "priority"> {
  if (method === "POST" && url.endsWith("/graphql")) {
    return { resource: "graphql", kind: /^\s*mutation\b/.test(String(query)) ? "write" : "read" };
  }
  if (method === "GET" || method === "HEAD") return { resource: "core", kind: "read" };
  if (/\/(check-runs|deployment_protection_rule)(\/|$)/.test(url)) return { resource: "core", kind: "check" };
  return { resource: "core", kind: method === "POST" && /\/(comments|issues|pulls)$/.test(url) ? "content" : "write" };
}

function isRateLimit(status: number | undefined, { headers, data }: Reply): boolean {
  const saysSo = headers["retry-after"] !== undefined || /rate limit|abuse/i.test(data?.message ?? "");
  return status === 429 || (status === 403 && (saysSo || String(headers["x-ratelimit-remaining"]) === "0"));
}

/** Drops the status, or the 404 of an installation that is gone would read as "no such file". */
async function orNoToken<T>(fetchToken: () => Promise<T>): Promise<T> {
  try {
    return await fetchToken();
  } catch (cause) {
    throw new Error(`No token for the installation. ${describeError(cause)}`, { cause });
  }
}
