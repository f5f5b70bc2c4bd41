import type { Octokit } from "@octokit/rest";
import type { Priority } from "../store/store.ts";

export interface GraphqlOptions {
  /** Aliases or field names whose NOT_FOUND means null. Any other error throws, even under HTTP 200. */
  mayBeMissing?: string[];
}

/** GitHub, as one installation. Calls are paced and never retried: the job that made them is. */
export interface Api {
  rest: Octokit;
  graphql<T>(query: string, variables: Record<string, unknown>, options?: GraphqlOptions): Promise<T>;
  /** GitHub's clock, from the `Date` header of its latest reply. It is never ahead of GitHub. */
  now(): number;
}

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
