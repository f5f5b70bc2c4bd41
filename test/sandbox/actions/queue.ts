import { branchRef } from "../git/names.ts";
import { NO_SHA } from "../git/objects.ts";
import { ApiError } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import type { Account, Caller, Pull, QueueEntry, Repo } from "../model/types.ts";
import { simpleCommitShape } from "../shapes/commits.ts";
import { checkState } from "./checks.ts";
import { commitMerge } from "./commits.ts";
import { announce } from "./issues.ts";
import { land, mergeTitle } from "./merging.ts";
import { baseTip, trialChange } from "./pull-facts.ts";
import { applyRefs, changeOf, refusalOf } from "./refs.ts";
import { rulesOn } from "./rulesets.ts";
import { violations } from "./violations.ts";

export function enqueue(hub: Hub, pull: Pull, caller: Caller): QueueEntry {
  const { repo } = pull;
  if (rulesOn(repo, branchRef(pull.base), "merge_queue").length === 0) {
    throw new ApiError(422, `No merge queue found for branch '${pull.base}'`);
  }
  if (pull.state !== "open" || pull.draft) throw new ApiError(422, "Pull request is not ready to be merged");
  if (repo.queue.some((entry) => entry.pull === pull)) throw new ApiError(422, "Pull request is already in the queue");
  const broken = violations(repo, undefined, trialChange(pull), { pull, queued: true });
  if (broken.length > 0) throw new ApiError(422, `Pull request ${broken.join(" ")}`);
  const entry = { id: hub.nextId(), pull, by: caller.account };
  repo.queue.push(entry);
  announce(hub, pull, caller.account, "enqueued");
  advanceQueue(hub, repo);
  return entry;
}

export function dequeue(hub: Hub, pull: Pull, by: Account, reason: string): void {
  const entry = pull.repo.queue.find((one) => one.pull === pull);
  if (!entry) return;
  pull.repo.queue = pull.repo.queue.filter((one) => one !== entry);
  destroyGroup(hub, entry, "dequeued");
  announce(hub, pull, by, "dequeued", { reason });
  advanceQueue(hub, pull.repo);
}

/** A pull request that is merged, by the queue or past it, leaves the queue together with its group's branch. */
export function leaveAsMerged(hub: Hub, pull: Pull): void {
  const entry = pull.repo.queue.find((one) => one.pull === pull);
  if (!entry) return;
  pull.repo.queue = pull.repo.queue.filter((one) => one !== entry);
  destroyGroup(hub, entry, "merged");
}

/** Builds each entry's group on the one ahead, drops those that fail, and merges the first once it passes. */
export function advanceQueue(hub: Hub, repo: Repo): void {
  const tips = new Map<string, string>();
  for (const entry of repo.queue) {
    const { pull, by } = entry;
    const first = !tips.has(pull.base);
    const baseSha = tips.get(pull.base) ?? baseTip(pull);
    const group = entry.group?.baseSha === baseSha ? entry.group : buildGroup(hub, entry, baseSha);
    if (!group) {
      dequeue(hub, pull, by, "MERGE_CONFLICT");
      return;
    }
    tips.set(pull.base, group.sha);
    const states = rulesOn(repo, branchRef(pull.base), "required_status_checks")
      .flatMap(({ parameters }) => parameters?.required_status_checks ?? [])
      .map(({ context, integration_id }) => checkState(repo, group.sha, context, integration_id));
    if (states.includes("failing")) {
      dequeue(hub, pull, by, "CI_FAILURE");
      return;
    }
    if (first && states.every((state) => state === "passing")) {
      land(hub, pull, { account: by }, group.sha, "merge_queue_merge");
      advanceQueue(hub, repo);
      return;
    }
  }
}

function buildGroup(hub: Hub, entry: QueueEntry, baseSha: string): QueueEntry["group"] {
  const { pull, by } = entry;
  destroyGroup(hub, entry, "invalidated");
  const sha = commitMerge(hub, pull.repo, by, baseSha, pull.head, mergeTitle(pull));
  const ref = branchRef(`gh-readonly-queue/${pull.base}/pr-${pull.number}-${baseSha}`);
  if (!sha || !moveGroupRef(hub, pull.repo, ref, sha)) return undefined;
  entry.group = { ref, sha, baseSha };
  announceGroup(hub, entry, { action: "checks_requested" });
  return entry.group;
}

function destroyGroup(hub: Hub, entry: QueueEntry, reason: string): void {
  if (!entry.group) return;
  moveGroupRef(hub, entry.pull.repo, entry.group.ref, NO_SHA);
  announceGroup(hub, entry, { action: "destroyed", reason });
  entry.group = undefined;
}

/** Rulesets bind the queue's own branches too. */
function moveGroupRef(hub: Hub, repo: Repo, ref: string, sha: string): boolean {
  const login = "github-merge-queue[bot]";
  const caller = { account: hub.account(login) ?? hub.addAccount({ login, type: "Bot" }) };
  const change = changeOf(repo, ref, sha);
  if (refusalOf(repo, caller, change)) return false;
  applyRefs(hub, repo, caller, [change]);
  return true;
}

function announceGroup(hub: Hub, { group, pull, by }: QueueEntry, fields: object): void {
  if (!group) return;
  const merge_group = {
    head_sha: group.sha,
    head_ref: group.ref,
    base_sha: group.baseSha,
    base_ref: branchRef(pull.base),
    head_commit: simpleCommitShape(pull.repo, group.sha),
  };
  hub.emit("merge_group", pull.repo, by, { ...fields, merge_group });
}
