import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Repo } from "../model/types.ts";
import { refsUnder } from "./names.ts";
import { Objects } from "./objects.ts";

const CONFIG = `[core]
  repositoryformatversion = 0
  bare = true
[http]
  receivepack = true
[uploadpack]
  allowAnySHA1InWant = true
  allowFilter = true
`;

/** A fork shares its parent's objects, as on GitHub. */
export function initBare(dir: string, shared?: Objects): Objects {
  mkdirSync(join(dir, "refs"), { recursive: true });
  writeFileSync(join(dir, "config"), CONFIG);
  writeFileSync(join(dir, "HEAD"), "ref: refs/heads/main\n");
  if (shared) symlinkSync(join(shared.gitDir, "objects"), join(dir, "objects"), "junction");
  else mkdirSync(join(dir, "objects"));
  return shared ?? new Objects(dir);
}

/** Refs live in memory, and go to disk when git is about to read them. */
export function flushRefs(repo: Repo): void {
  const lines = refsUnder(repo, "refs/").map(([ref, sha]) => `${sha} ${ref}\n`);
  writeFileSync(join(repo.dir, "packed-refs"), lines.join(""));
  writeFileSync(join(repo.dir, "HEAD"), `ref: refs/heads/${repo.defaultBranch}\n`);
}
