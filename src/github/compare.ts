import type { ChangedFile } from "../changes/changed-file.ts";
import type { PackageChange } from "../changes/dependencies.ts";
import type { Repo } from "../store/repos.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { describeError, statusOf } from "./errors.ts";

/** GitHub lists this many files of a comparison at most, and does not say when there are more. */
const MOST_FILES = 300;

export interface Comparison {
  baseSha: string;
  mergeBase: string;
  /** How many commits the head has that the base lacks. */
  ahead: number;
  /** How many commits the base has that the head lacks. */
  behind: number;
  /** What the head changes against the merge base. Missing when the list may be cut off. */
  files?: ChangedFile[];
}

type Compared = Awaited<ReturnType<Api["rest"]["repos"]["compareCommitsWithBasehead"]>>["data"];

/** GitHub's own comparison. Without `perPage` it holds up to 250 commits. An unknown commit counts as `unrelated`. */
export async function readComparison(
  api: Api,
  repo: Repo,
  base: string,
  head: string,
  perPage?: number,
): Promise<Compared | "unrelated" | "too-large"> {
  const parameters = { ...at(repo), basehead: `${base}...${head}`, per_page: perPage };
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
  const compared = await readComparison(api, repo, base, head, 1);
  if (typeof compared === "string") return undefined;
  const { base_commit, merge_base_commit, ahead_by, behind_by, files } = compared;
  return {
    baseSha: base_commit.sha,
    mergeBase: merge_base_commit.sha,
    ahead: ahead_by,
    behind: behind_by,
    files:
      files && files.length < MOST_FILES
        ? files.map(({ filename, previous_filename, status }) => ({
            path: filename,
            previousPath: status === "renamed" ? previous_filename : undefined,
            status: status === "added" || status === "removed" || status === "renamed" ? status : "modified",
          }))
        : undefined,
  };
}

export interface ReviewedPackage extends PackageChange {
  file: string;
}

/** GitHub's dependency review. Undefined where the repo or its plan does not have it. */
export async function reviewDependencies(
  api: Api,
  repo: Repo,
  base: string,
  head: string,
): Promise<ReviewedPackage[] | undefined> {
  try {
    const { data } = await api.rest.dependencyGraph.diffRange({ ...at(repo), basehead: `${base}...${head}` });
    const removed = new Map(
      data.filter((row) => row.change_type === "removed").map((row) => [`${row.manifest}\n${row.name}`, row.version]),
    );
    return data
      .filter(({ change_type }) => change_type === "added")
      .map(({ name, version, manifest }) => ({
        name,
        from: removed.get(`${manifest}\n${name}`),
        to: version,
        file: manifest,
      }));
  } catch (error) {
    if ([400, 403, 404].includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}
