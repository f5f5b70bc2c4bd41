import { CODEOWNERS_PATHS } from "../core/codeowners/ownership.ts";
import { repoFilesOf } from "../core/policy/files.ts";
import type { FileContent, SettingsFile } from "../core/policy/policy.ts";
import { findServer } from "./credentials.ts";
import { commitOf, committedFiles, git, originRepo, type Project, trackingRef } from "./git.ts";
import { readTeam, type TeamOption } from "./team.ts";

// What the server would see of a pull request from the current branch, read from this clone.

export interface Branch {
  name: string;
  commit: string;
}

/** The settings that the server judges by: the default branch's files and the team profile, and none of this machine. */
export async function settingsInForce(
  project: Project,
  options: TeamOption,
): Promise<{ files: SettingsFile[]; defaultBranch: string; notice?: string }> {
  const server = options.team === undefined ? findServer(process.env) : undefined;
  const origin = originRepo(project);
  if (server && origin) return new (await import("./client.ts")).AgentClient(server).policy(origin);

  const { files, notice } = await readTeam(project, options);
  const { name, commit } = branchNamed(project, guessDefaultBranch(project));
  const own = repoFilesOf(committedFiles(project, commit));
  return { files: [...own, ...files], defaultBranch: name, notice };
}

/** As `origin` last had it, or else the local branch. */
export function branchNamed(project: Project, typed: string): Branch {
  const name = typed.replace(/^origin\//, "");
  const commit = tipOf(project, name);
  if (!commit) throw new Error(`This clone has no branch ${JSON.stringify(name)}. Check the name, or run git fetch.`);
  return { name, commit };
}

/** What the commits of HEAD change against a base. A rename counts under both names. */
export function pathsChangedSince({ root }: Project, base: Branch): string[] {
  const options = ["--name-only", "--no-renames", "--ignore-submodules=none", "-z"];
  const listed = git(root, ["diff", ...options, `${base.commit}...HEAD`], /no merge base/);
  if (listed === undefined)
    throw new Error(`This branch shares no history with ${base.name}. In a shallow clone, run git fetch --unshallow.`);
  return listed.split("\0").filter(Boolean);
}

export function hasUncommittedChanges({ root }: Project): boolean {
  return git(root, ["status", "--porcelain"]) !== "";
}

export function codeownersOf({ root }: Project, { commit }: Branch): FileContent {
  for (const path of CODEOWNERS_PATHS) {
    const [mode] = (git(root, ["ls-tree", commit, "--", path]) ?? "").split(" ");
    if (!mode) continue;
    if (!mode.startsWith("100")) return { kind: "unusable", why: mode === "120000" ? "symlink" : "directory" };
    return { kind: "text", text: git(root, ["cat-file", "blob", `${commit}:${path}`]) ?? "" };
  }
  return ABSENT;
}

const ABSENT: FileContent = { kind: "absent" };

function guessDefaultBranch(project: Project): string {
  const head = git(project.root, ["symbolic-ref", "--quiet", "--short", trackingRef("HEAD")], /^$/)?.trim();
  const name = head ?? ["main", "master"].find((usual) => tipOf(project, usual));
  if (!name)
    throw new Error("The default branch is not known. Run git remote set-head origin --auto, or kotharo login.");
  return name;
}

function tipOf(project: Project, branch: string): string | undefined {
  return commitOf(project, trackingRef(branch)) ?? commitOf(project, `refs/heads/${branch}`);
}
