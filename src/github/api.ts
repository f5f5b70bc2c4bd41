import type { Octokit } from "@octokit/rest";
import type { Priority } from "../core/jobs.ts";

/** The errors that a query expects. Any other error in the reply throws, even under HTTP 200. */
export interface GraphqlOptions {
  /** Aliases or field names whose NOT_FOUND means null. */
  mayBeMissing?: string[];
  /** Aliases or field names in which FORBIDDEN means null. A list's item that is partly forbidden is null as a whole. */
  mayBeForbidden?: string[];
}

/** GitHub, as one installation. Calls are paced and never retried: the job that made them is. */
export interface Api {
  rest: Octokit;
  graphql<T>(query: string, variables: Record<string, unknown>, options?: GraphqlOptions): Promise<T>;
  /** GitHub's clock, from the `Date` header of its latest reply. It is never ahead of GitHub. */
  now(): number;
}

/** Enough for calls that need no GraphQL. */
export type RestApi = Pick<Api, "rest">;

export interface AppIdentity {
  id: number;
  slug: string;
}

export interface GitHub {
  /** Such as `https://github.com`. */
  webUrl: string;
  /** Read from GitHub once. */
  identity(): Promise<AppIdentity>;
  /** Signs with the app's key, for the `/app` routes. */
  asApp(): Api;
  asInstallation(installationId: number, priority: Priority): Promise<Api>;
}

/** The login of the app's own bot account, as REST and webhooks spell it. */
export async function ownLogin(github: GitHub): Promise<string> {
  return `${(await github.identity()).slug}[bot]`;
}
