import type { RepoName } from "../core/repo.ts";

/** Reads an `<owner/repo>` argument. */
export function parseRepoName(typed: string): RepoName {
  const [, owner, name] = /^([\w-]+)\/([\w.-]+?)(?:\.git)?$/.exec(typed.trim()) ?? [];
  if (!owner || !name || /^\.+$/.test(name)) throw new Error("Name the repo as owner/repo, such as acme/shop.");
  return { owner, name };
}
