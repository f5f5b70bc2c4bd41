import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { MAX_SETTINGS_BYTES, REPO_PATHS, SETTINGS_FOLDER } from "../core/policy/files.ts";
import { FOLDER, followLinks, type TreeEntry } from "../core/policy/links.ts";
import type { FileContent } from "../core/policy/policy.ts";
import { parseRepoName, type RepoName } from "../core/repo.ts";
import { readInRepo } from "./disk.ts";

/** Where the command runs: the top of the git work tree, else the current folder. */
export interface Project {
  root: string;
  isRepo: boolean;
}

/** Git's output. Undefined when it fails in the `expected` way; any other failure throws, so that it never reads as "no settings". */
export function git(cwd: string, args: string[], expected?: RegExp): string | undefined {
  const { status, stdout, stderr, error } = spawnSync("git", args, {
    cwd,
    encoding: "utf8",
    // A pre-push hook can print a whole test run.
    maxBuffer: 256 * 1024 * 1024,
    env: { ...process.env, LC_ALL: "C" },
  });
  if (error) throw new Error(`git could not be run (${error.message}). Install it, and put it on PATH.`);
  if (status === 0) return stdout;
  if (expected?.test(stderr)) return undefined;
  throw new Error(`git ${args[0]} failed: ${stderr.trim()}`);
}

export function findProject(cwd = process.cwd()): Project {
  const top = git(cwd, ["rev-parse", "--show-toplevel"], /not a git repository/);
  return { root: top?.replace(/\n$/, "") ?? cwd, isRepo: top !== undefined };
}

export function currentBranch({ root, isRepo }: Project): string | undefined {
  return isRepo ? git(root, ["branch", "--show-current"])?.trim() : undefined;
}

export function headCommit({ root, isRepo }: Project): string | undefined {
  return isRepo ? git(root, ["rev-parse", "--verify", "--quiet", "HEAD"], /^$/)?.trim() : undefined;
}

/** The files that match a pathspec and are not yet committed or staged. */
export function untrackedFiles({ root }: Project, pathspec: string): string[] {
  return (git(root, ["ls-files", "--others", "--", pathspec]) ?? "").split("\n").filter(Boolean);
}

export function isIgnored({ root }: Project, path: string): boolean {
  return git(root, ["check-ignore", "--", path], /^$/) !== undefined;
}

/** The repo's `origin`, as `owner/name`. */
export function remoteRepo({ root, isRepo }: Project): string | undefined {
  const url = isRepo ? git(root, ["remote", "get-url", "origin"], /No such remote/) : undefined;
  return /^(?:(?:https?|ssh|git):\/\/[^/]+\/|[^/:]{2,}:\/?)([\w-]+\/[^/]+?)(?:\.git)?\/?$/.exec(url?.trim() ?? "")?.[1];
}

/** The repo that `origin` points at. */
export function originRepo(project: Project): RepoName | undefined {
  return parseRepoName(remoteRepo(project));
}

/** The settings files at a commit, by path. The hook waits for this, so it usually runs git only once. */
export function committedFiles(project: Project, commit = "HEAD"): Map<string, FileContent> {
  const usual = [SETTINGS_FOLDER, ...REPO_PATHS];
  const listing = listAt(project, commit, usual);
  const entryAt = (path: string): TreeEntry => {
    const lines = usual.includes(path) ? listing : listAt(project, commit, [path]);
    const [mode, type, id = "", size] = lines.find((line) => line.endsWith(`\t${path}`))?.split(/\s+/) ?? [];
    if (!type) return { kind: "absent" };
    if (type !== "blob") return type === "commit" ? { kind: "unusable", why: "submodule" } : FOLDER;
    if (Number(size) > MAX_SETTINGS_BYTES) return { kind: "unusable", why: "too-large" };
    const text = blobText(project, id, path);
    return mode === "120000" ? { kind: "link", target: text } : { kind: "text", text };
  };
  return new Map(REPO_PATHS.map((path) => [path, followLinks(path, entryAt)]));
}

/** `git ls-tree`'s lines for these paths. There are none before the first commit. */
function listAt(project: Project, commit: string, paths: string[]): string[] {
  const args = ["--literal-pathspecs", "ls-tree", "-t", "-z", "--long", commit, "--", ...paths];
  try {
    return project.isRepo ? (git(project.root, args) ?? "").split("\0") : [];
  } catch (error) {
    if (headCommit(project)) throw error;
    return [];
  }
}

/** Read from the work tree if the file there is this very blob. */
function blobText({ root }: Project, id: string, path: string): string {
  const onDisk = readInRepo(root, path);
  const text = onDisk.kind === "text" ? onDisk.text : "";
  const idOnDisk = createHash("sha1")
    .update(`blob ${Buffer.byteLength(text)}\0${text}`)
    .digest("hex");
  return idOnDisk === id ? text : (git(root, ["cat-file", "blob", id]) ?? "");
}

/** The commit that a branch, tag or other revision stands for in this clone. */
export function commitOf({ root }: Project, revision: string): string | undefined {
  return git(root, ["rev-parse", "--verify", "--quiet", "--end-of-options", `${revision}^{commit}`], /^$/)?.trim();
}

export function trackingRef(branch: string): string {
  return `refs/remotes/origin/${branch}`;
}
