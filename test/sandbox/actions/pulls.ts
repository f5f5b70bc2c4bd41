import { commitsBetween, mergeBase } from "../git/history.ts";
import { tipOf } from "../git/names.ts";
import { invalid, refused } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { type Account, type Caller, openPulls, type Pull, type Repo, type Stack } from "../model/types.ts";
import { announce, newIssue, record, setState } from "./issues.ts";
import { dequeue } from "./queue.ts";

type Ends = Pick<Pull, "repo" | "base" | "headRepo" | "branch">;

export function openPull(
  hub: Hub,
  caller: Caller,
  ends: Ends,
  { title, body, draft = false }: { title: string; body?: string | null; draft?: boolean },
): Pull {
  const tips = tipsOf(ends);
  const issue = newIssue(hub, ends.repo, caller, title, body);
  const pull: Pull = Object.assign(issue, ends, tips, {
    pullId: hub.nextId(),
    draft,
    reviews: [],
    reviewers: new Set<never>(),
  });
  pull.repo.refs.set(`refs/pull/${pull.number}/head`, pull.head);
  announce(hub, pull, caller.account, "opened");
  return pull;
}

export function retarget(hub: Hub, pull: Pull, by: Account, base: string): void {
  if (base === pull.base) return;
  if (pull.state !== "open") throw refused("PullRequest", "Cannot change the base branch of a closed pull request.");
  const changes = { base: { ref: { from: pull.base }, sha: { from: pull.baseSha } } };
  Object.assign(pull, tipsOf({ ...pull, base }), { base });
  dequeue(hub, pull, by, "MANUAL");
  record(hub, pull, by, "base_ref_changed");
  announce(hub, pull, by, "edited", { changes });
}

export function setPullState(hub: Hub, pull: Pull, by: Account, state: Pull["state"]): void {
  if (state === "open" && pull.state === "closed") {
    if (pull.merged) throw refused("PullRequest", "state cannot be changed. The pull request has been merged.");
    Object.assign(pull, tipsOf(pull));
    pull.repo.refs.set(`refs/pull/${pull.number}/head`, pull.head);
  }
  setState(hub, pull, by, state);
}

export function setDraft(hub: Hub, pull: Pull, by: Account, draft: boolean): void {
  if (pull.draft === draft) return;
  pull.draft = draft;
  announce(hub, pull, by, draft ? "converted_to_draft" : "ready_for_review");
}

/** Bottom first. Each is then judged by the rules of the bottom one's base. */
export function stackPulls(hub: Hub, repo: Repo, by: Account, pulls: Pull[]): Stack {
  if (pulls.slice(1).some(({ base }, below) => base !== pulls[below]?.branch)) {
    throw refused("PullRequestStack", "Each pull request's base must be the head of the one below.");
  }
  const stack = { id: hub.nextId(), number: ++repo.lastNumber, base: pulls[0]?.base ?? repo.defaultBranch, pulls };
  for (const pull of pulls) pull.stack = stack;
  for (const pull of pulls) announce(hub, pull, by, "stacked");
  return stack;
}

function tipsOf({ repo, base, headRepo, branch }: Ends): { baseSha: string; head: string } {
  const [baseSha, head] = [tipOf(repo, base), tipOf(headRepo, branch)];
  if (!baseSha) throw invalid("PullRequest", "base");
  if (!head) throw invalid("PullRequest", "head");
  if (openPulls(repo).some((other) => other.base === base && other.headRepo === headRepo && other.branch === branch)) {
    throw refused("PullRequest", `A pull request already exists for ${headRepo.owner.login}:${branch}.`);
  }
  if (!mergeBase(repo.objects, baseSha, head)) {
    throw refused("PullRequest", `The ${branch} branch has no history in common with ${base}`);
  }
  if (commitsBetween(repo.objects, baseSha, head).length === 0) {
    throw refused("PullRequest", `No commits between ${base} and ${branch}`);
  }
  return { baseSha, head };
}
