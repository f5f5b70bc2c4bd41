import { readCommit, writeCommit } from "../git/commits.ts";
import { mergeTrees } from "../git/merge.ts";
import { branchRef, tipOf } from "../git/names.ts";
import { NO_SHA } from "../git/objects.ts";
import { ApiError, found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { type Caller, openPulls, type Pull } from "../model/types.ts";
import { commitTree, signatureOf } from "./commits.ts";
import { announce, record, setState } from "./issues.ts";
import { baseTip, closedIssues, commitsOf, mergedTree, trialChange } from "./pull-facts.ts";
import { leaveAsMerged } from "./queue.ts";
import { applyRefs, changeOf, refusalOf, violationMessage } from "./refs.ts";
import { violations } from "./violations.ts";

export interface MergeOptions {
  merge_method?: "merge" | "squash" | "rebase";
  sha?: string;
  commit_title?: string;
  commit_message?: string;
}

export function mergePull(hub: Hub, pull: Pull, caller: Caller, options: MergeOptions): string {
  if (pull.stack) throw new ApiError(405, "Stacked pull requests must be merged with the asynchronous merge API.");
  return merge(hub, pull, caller, options);
}

/** Merges a pull request and the open ones below it into the stack's base, if the rules allow every one. */
export function mergeStack(hub: Hub, top: Pull, caller: Caller, options: MergeOptions): string {
  const open = top.stack?.pulls.filter(({ state }) => state === "open") ?? [top];
  const [below, next] = [open.slice(0, open.indexOf(top)), open[open.indexOf(top) + 1]];
  const { merge_method } = options;
  const base = top.stack?.base ?? top.base;
  treeToMerge(top, caller, options);
  for (const pull of below) treeToMerge(pull, caller, { merge_method });
  for (const pull of below) merge(hub, Object.assign(pull, { base }), caller, { merge_method });
  const sha = merge(hub, Object.assign(top, { base }), caller, options);
  if (next) moveBase(hub, next, caller, base);
  return sha;
}

/** Throws GitHub's refusal if it may not be merged. */
function treeToMerge(pull: Pull, caller: Caller, options: MergeOptions): string {
  const { merge_method: method = "merge", sha = pull.head } = options;
  const tree = found(pull.state === "open" ? mergedTree(pull) : undefined, "Pull Request is not mergeable", 405);
  if (pull.draft) throw new ApiError(405, "Pull Request is still a draft");
  if (sha !== pull.head) throw new ApiError(409, "Head branch was modified. Review and try the merge again.");
  const broken = violations(pull.repo, caller, trialChange(pull), { pull, method });
  if (broken.length > 0) throw new ApiError(405, violationMessage(broken));
  return tree;
}

function merge(hub: Hub, pull: Pull, caller: Caller, options: MergeOptions): string {
  const { repo } = pull;
  const tree = treeToMerge(pull, caller, options);
  const base = baseTip(pull);
  const message = (title: string, body: string): string =>
    `${options.commit_title ?? title}\n\n${options.commit_message ?? body}`.trimEnd();
  const commit = {
    merge: () => commitTree(hub, repo, caller.account, tree, [base, pull.head], message(mergeTitle(pull), pull.title)),
    squash: () => commitTree(hub, repo, pull.user, tree, [base], message(`${pull.title} (#${pull.number})`, "")),
    rebase: () => rebase(hub, pull, caller),
  }[options.merge_method ?? "merge"]();
  land(hub, pull, caller, commit, "pr_merge");
  return commit;
}

export function mergeTitle(pull: Pull): string {
  return `Merge pull request #${pull.number} from ${pull.headRepo.owner.login}/${pull.branch}`;
}

export function land(hub: Hub, pull: Pull, caller: Caller, sha: string, activityType: string): void {
  pull.baseSha = baseTip(pull);
  // Closed first, so that the push is not taken for a merge by hand.
  pull.state = "closed";
  applyRefs(hub, pull.repo, caller, [changeOf(pull.repo, branchRef(pull.base), sha)], activityType);
  markMerged(hub, pull, caller, sha);
}

export function markMerged(hub: Hub, pull: Pull, caller: Caller, sha: string): void {
  const [by, at] = [caller.account, hub.timestamp()];
  Object.assign(pull, { merged: { by, at, sha }, state: "closed", closedAt: at, closedBy: by });
  hub.lag.merged(pull);
  record(hub, pull, by, "merged");
  announce(hub, pull, by, "closed");
  leaveAsMerged(hub, pull);
  for (const issue of closedIssues(hub, pull)) setState(hub, issue, by, "closed");
  if (pull.repo.deleteBranchOnMerge && pull.headRepo === pull.repo) deleteHead(hub, pull, caller);
}

/** A deletion rule stops this, silently. */
function deleteHead(hub: Hub, { repo, branch, base, head }: Pull, caller: Caller): void {
  const change = changeOf(repo, branchRef(branch), NO_SHA);
  const inUse = openPulls(repo).some((other) => other.headRepo === repo && other.branch === branch);
  if (inUse || tipOf(repo, branch) !== head || refusalOf(repo, caller, change)) return;
  for (const above of openPulls(repo)) if (above.base === branch) moveBase(hub, above, caller, base);
  applyRefs(hub, repo, caller, [change]);
}

/** GitHub's own retargeting, once the pull request below has merged. */
function moveBase(hub: Hub, pull: Pull, { account }: Caller, base: string): void {
  if (pull.base === base) return;
  const changes = { base: { ref: { from: pull.base }, sha: { from: pull.baseSha } } };
  pull.base = base;
  pull.baseSha = baseTip(pull);
  record(hub, pull, account, "automatic_base_change_succeeded");
  announce(hub, pull, account, "edited", { changes });
}

/** Replays the pull request's commits on its base, and gives the last. No ref moves. */
export function rebase(hub: Hub, pull: Pull, caller: Caller): string {
  const { objects } = pull.repo;
  return commitsOf(pull)
    .map((sha) => readCommit(objects, sha))
    .filter(({ parents }) => parents.length === 1)
    .reduce((tip, commit) => {
      const tree = found(mergeTrees(objects, commit.parents[0], tip, commit.sha), "This branch can't be rebased", 405);
      return writeCommit(objects, { ...commit, tree, parents: [tip], committer: signatureOf(hub, caller.account) });
    }, baseTip(pull));
}
