import { changeIdOf } from "../core/changes/change-id.ts";
import type { ChangedFile } from "../core/changes/changed-file.ts";
import type { PackageChange } from "../core/changes/dependencies.ts";
import type { FilePatch } from "../core/changes/patches.ts";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { describeError, statusOf, tolerate } from "./errors.ts";

/** GitHub lists this many files of a comparison at most, and does not say when there are more. */
export const MOST_FILES = 300;
const MOST_COMMITS = 100;
/** A comparison gives no file modes, so a submodule shows only in its patch. */
const SUBMODULE_LINE = /^[+-]Subproject commit [0-9a-f]{40,64}$/m;

export interface Comparison {
  baseSha: string;
  mergeBase: string;
  /** How many commits the head has that the base lacks. */
  ahead: number;
  /** Those commits. Missing when there are too many to list. */
  commits?: string[];
  /** They are all listed, and none is a merge commit. */
  linear: boolean;
  /** How many commits the base has that the head lacks. */
  behind: number;
  /** What the head changes against the merge base. Missing when the list may be cut off. */
  files?: ChangedFile[];
  /** See `changeIdOf`. Missing when the list of files may be cut off. */
  changeId?: string;
  /** The paths of files that came without a patch, and change few enough lines to be submodules. */
  maybeSubmodules?: string[];
}

type Compared = Awaited<ReturnType<Api["rest"]["repos"]["compareCommitsWithBasehead"]>>["data"];

/** GitHub's own comparison. Without `perPage` it holds up to 250 commits. An unknown commit counts as `unrelated`. */
export async function readComparison(
  api: Api,
  repo: Repo,
  base: string,
  head: string,
  perPage?: number,
  page?: number,
): Promise<Compared | "unrelated" | "too-large"> {
  const parameters = { ...at(repo), basehead: `${base}...${head}`, per_page: perPage, page };
  try {
    return (await api.rest.repos.compareCommitsWithBasehead(parameters)).data;
  } catch (error) {
    if (statusOf(error) === 404) return "unrelated";
    // GitHub gives up on a large diff every time, with a 422 or a 500.
    if (statusOf(error) === 422 || /diff is taking too long/i.test(describeError(error))) return "too-large";
    throw error;
  }
}

/** Undefined when either side is unknown, the two share no history, or GitHub gives up on their diff. */
export async function compare(api: Api, repo: Repo, base: string, head: string): Promise<Comparison | undefined> {
  const compared = await readComparison(api, repo, base, head, MOST_COMMITS);
  if (typeof compared === "string") return undefined;
  const { base_commit, merge_base_commit, ahead_by, behind_by, commits, files } = compared;
  const allListed = commits.length === ahead_by;
  const allFiles = files && files.length < MOST_FILES ? files : undefined;
  return {
    baseSha: base_commit.sha,
    mergeBase: merge_base_commit.sha,
    ahead: ahead_by,
    commits: allListed ? commits.map(({ sha }) => sha) : undefined,
    linear: allListed && commits.every(({ parents }) => parents.length === 1),
    behind: behind_by,
    changeId: allFiles && changeIdOf(allFiles.map((file) => ({ ...patchOf(file), blob: file.sha }))),
    maybeSubmodules: files?.filter(({ patch, changes }) => !patch && changes <= 2).map(({ filename }) => filename),
    files: allFiles?.map(({ filename, previous_filename, status, patch }) => ({
      path: filename,
      previousPath: status === "renamed" ? previous_filename : undefined,
      status: status === "added" || status === "removed" || status === "renamed" ? status : "modified",
      ...(SUBMODULE_LINE.test(patch ?? "") && { isSubmodule: true as const }),
    })),
  };
}

/** The patches of a comparison by path, a renamed file under both names. GitHub may leave files out. */
export async function readPatches(api: Api, repo: Repo, base: string, head: string): Promise<Map<string, FilePatch>> {
  const compared = await readComparison(api, repo, base, head, 1);
  const patches = new Map<string, FilePatch>();
  for (const file of ((typeof compared !== "string" && compared.files) || []).map(patchOf)) {
    if (file.previousPath && !patches.has(file.previousPath)) patches.set(file.previousPath, file);
    patches.set(file.path, file);
  }
  return patches;
}

function patchOf({ filename, previous_filename, status, patch }: NonNullable<Compared["files"]>[number]): FilePatch {
  return { path: filename, previousPath: status === "renamed" ? previous_filename : undefined, patch };
}

/** GitHub's dependency review. Undefined where the repo or its plan does not have it. */
export async function reviewDependencies(
  api: Api,
  repo: Repo,
  base: string,
  head: string,
): Promise<(PackageChange & { file: string })[] | undefined> {
  const reading = api.rest.dependencyGraph.diffRange({ ...at(repo), basehead: `${base}...${head}` });
  const rows = (await tolerate(reading, [400, 403, 404]))?.data;
  const removed = new Map(
    rows?.filter((row) => row.change_type === "removed").map((row) => [`${row.manifest}\n${row.name}`, row.version]),
  );
  return rows
    ?.filter(({ change_type }) => change_type === "added")
    .map(({ name, version, manifest: file }) => ({ name, from: removed.get(`${file}\n${name}`), to: version, file }));
}
