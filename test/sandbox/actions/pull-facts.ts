import { changedPaths, diff, type FileDiff } from "../git/diff.ts";
import { commitsBetween, mergeBase } from "../git/history.ts";
import { mergeTrees } from "../git/merge.ts";
import { branchRef, tipOf } from "../git/names.ts";
import type { Hub } from "../model/hub.ts";
import { type Issue, isPull, type Pull, pullsOf, type RefChange, type Repo } from "../model/types.ts";

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+([\w.-]+\/[\w.-]+)?#(\d+)/gi;

export function baseTip(pull: Pull): string {
  return (pull.state === "open" && tipOf(pull.repo, pull.base)) || pull.baseSha;
}

export function commitsOf(pull: Pull): string[] {
  return commitsBetween(pull.repo.objects, baseTip(pull), pull.head);
}

export function diffOf(pull: Pull): FileDiff[] {
  return diff(pull.repo.objects, forkPoint(pull), pull.head);
}

/** The same for two heads that make the same change. */
export function fingerprint(pull: Pull): string {
  return JSON.stringify(changedPaths(pull.repo.objects, forkPoint(pull), pull.head));
}

/** Undefined on a conflict. */
export function mergedTree(pull: Pull): string | undefined {
  return mergeTrees(pull.repo.objects, forkPoint(pull), baseTip(pull), pull.head);
}

/** Stands for the merge when rules are asked about it before there is a merge commit. */
export function trialChange(pull: Pull): RefChange {
  return { ref: branchRef(pull.base), before: baseTip(pull), after: pull.head };
}

/** Closing keywords work only in a pull request into the default branch. */
export function closedIssues(hub: Hub, pull: Pull): Issue[] {
  if (pull.base !== pull.repo.defaultBranch) return [];
  const named = [...(pull.body ?? "").matchAll(CLOSING)].flatMap(
    ([, name, number]) => (name ? hub.repo(name) : pull.repo)?.issues.get(Number(number)) ?? [],
  );
  return [...new Set(named)].filter((issue) => !isPull(issue));
}

/** The pull request that merged a commit, and the open ones that hold it. */
export function pullsWithCommit(repo: Repo, sha: string): Pull[] {
  return pullsOf(repo)
    .filter((pull) => pull.state === "open" || pull.merged)
    .filter((pull) => pull.merged?.sha === sha || commitsOf(pull).includes(sha));
}

export function forkPoint(pull: Pull): string | undefined {
  return mergeBase(pull.repo.objects, baseTip(pull), pull.head);
}
