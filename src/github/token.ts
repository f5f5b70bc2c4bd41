import { Octokit } from "@octokit/rest";
import type { Api } from "./api.ts";
import { NO_LOG } from "./errors.ts";
import { graphql } from "./graphql.ts";

type Env = Record<string, string | undefined>;

/** Actions sets `GITHUB_API_URL`; people who use `gh` with GitHub Enterprise set `GH_HOST`. */
export function apiUrlOf(env: Env = process.env): string {
  const url = env.GITHUB_API_URL?.trim().replace(/\/+$/, "");
  if (url && !/^https?:\/\/./.test(url)) throw new Error("GITHUB_API_URL must start with https://.");
  if (url) return url;
  const host = env.GH_HOST?.trim().replace(/^https:\/\/|\/+$/g, "") || "github.com";
  return host === "github.com" || host.endsWith(".ghe.com") ? `https://api.${host}` : `https://${host}/api/v3`;
}

/** GitHub with a person's or a workflow's token. Throws a message for the terminal when there is none. */
export function tokenApi(env: Env = process.env, timeoutMs = 15_000): Api {
  const auth = env.GH_TOKEN?.trim() || env.GITHUB_TOKEN?.trim();
  if (!auth) throw new Error("No GitHub token. Set GH_TOKEN, for example with: export GH_TOKEN=$(gh auth token)");
  let now: number | undefined;
  const timedFetch: typeof fetch = async (url, init) => {
    const response = await fetch(url, { ...init, signal: AbortSignal.timeout(timeoutMs) });
    now = Date.parse(response.headers.get("date") ?? "") || now;
    return response;
  };
  const request = { fetch: timedFetch };
  const rest = new Octokit({ auth, baseUrl: apiUrlOf(env), userAgent: "kotharo", request, log: NO_LOG });
  return { rest, graphql: (...call) => graphql(rest, ...call), now: () => now ?? Date.now() };
}
