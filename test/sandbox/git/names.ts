import type { Repo } from "../model/types.ts";
import { peel } from "./commits.ts";

export function branchRef(branch: string): string {
  return `refs/heads/${branch}`;
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|tags)\//, "");
}

export function tipOf(repo: Repo, branch: string): string | undefined {
  return repo.refs.get(branchRef(branch));
}

/** Sorted by name. */
export function refsUnder(repo: Repo, prefix: string): [string, string][] {
  return [...repo.refs].filter(([ref]) => ref.startsWith(prefix)).sort(([one], [other]) => (one < other ? -1 : 1));
}

/** A full SHA, a ref or a SHA prefix. As in git, a tag wins over a branch of the same name. */
export function resolveObject(repo: Repo, name: string): string | undefined {
  if (repo.objects.has(name)) return name;
  if (name === "HEAD") return tipOf(repo, repo.defaultBranch);
  const ref = ["", "refs/", "refs/tags/", "refs/heads/"].map((prefix) => repo.refs.get(prefix + name)).find(Boolean);
  return ref ?? repo.objects.expand(name);
}

export function resolveCommit(repo: Repo, name: string): string | undefined {
  const object = resolveObject(repo, name);
  const sha = object && peel(repo.objects, object);
  return sha && repo.objects.read(sha).type === "commit" ? sha : undefined;
}

/** The rules of `git check-ref-format`, and GitHub's own against names that look like a SHA. */
export function isValidRef(ref: string): boolean {
  const forbidden = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|\/\.|\.lock(\/|$)|[/.]$|^refs\/(heads|tags)\/[0-9a-f]{40}$/u;
  return /^refs\/[^/]+\/./.test(ref) && !forbidden.test(ref);
}
