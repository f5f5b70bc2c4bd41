import { branchRef } from "../core/refs.ts";
import type { RepoContext } from "../engine/context.ts";
import { readFirstCommitPushed } from "../github/branch-log.ts";
import type { Commit, CommitGraph } from "../github/commit-graph.ts";
import { compare } from "../github/compare.ts";
import type { Baseline } from "../store/baselines.ts";
import { type Row, rowOf } from "./report.ts";
import { isCreation, type Step, timeOf } from "./timeline.ts";

/** Listing more would cost calls and prove nothing, since all that is older is before-install too. */
const MOST_LISTED = 15_000;

/**
 * Whether a step is from before the app first saw the repo. That goes by the tips stored then and by GitHub's clock, and
 * never by a commit's date, which its author chooses. `isFreshCopy` is as in `verifyBranch`.
 */
export async function isBeforeInstall(
  { api, repo }: RepoContext,
  { at, tips }: Baseline,
  step: Step,
  { branch, isFreshCopy }: { branch: string; isFreshCopy: boolean },
): Promise<boolean> {
  const time = timeOf(step) ?? Number.POSITIVE_INFINITY;
  if (!tips) return time <= at;
  // GitHub's times are whole seconds, so a step in the baseline's own second is judged by the stored tips.
  if (time <= at - 1000) return true;
  const firstTips = [...new Set(Object.values(tips))];
  if (step.kind === "move") {
    // A repo that was empty has to start somewhere.
    if (firstTips.length === 0 && isCreation(step) && !step.deletion)
      return (await readFirstCommitPushed(api, repo)) === step.sha;
    return time <= at && !step.move.forced && tips[step.move.ref] === step.sha;
  }
  if (!isFreshCopy) return [branch, repo.defaultBranch].some((name) => tips[branchRef(name)] === step.sha);
  if (firstTips.includes(step.sha)) return true;
  // The branch may have been made from the middle of the history that the app first saw.
  const trunk = tips[branchRef(repo.defaultBranch)];
  return step.kind === "unknown" && trunk !== undefined && (await compare(api, repo, trunk, step.sha))?.ahead === 0;
}

/** One row for each commit along first parents. They cannot fail the audit, so `since` may trust commit dates here. */
export async function rowsBeforeInstall(graph: CommitGraph, tip: string, since: number): Promise<Row[]> {
  const rows: Row[] = [];
  for (let sha: string | undefined = tip; sha; ) {
    const commit: Commit = await graph.commit(sha);
    if (commit.committedAt < since) break;
    const [merge] = await graph.mergesAs(commit);
    const isLast = rows.length + 1 === MOST_LISTED;
    const note = isLast ? "Older commits are before-install too, and are not listed." : null;
    rows.push(rowOf(sha, merge ? "merge" : "unknown", merge, { verdict: "before-install", pull: merge?.number, note }));
    sha = isLast ? undefined : commit.parents[0];
  }
  return rows;
}
