import type { RepoName } from "../core/repo.ts";

/** The parameters that name a repo in every REST call. */
export function at({ owner, name }: RepoName): { owner: string; repo: string } {
  return { owner, repo: name };
}
