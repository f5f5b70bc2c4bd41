import { ancestry, mergeBase } from "../git/history.ts";
import { branchRef, shortName } from "../git/names.ts";
import { NO_SHA } from "../git/objects.ts";
import type { Hub } from "../model/hub.ts";
import { type Caller, openPulls, type Pull, type RefChange, type Repo } from "../model/types.ts";
import { announce, record, setState } from "./issues.ts";
import { markMerged } from "./merging.ts";
import { baseTip, fingerprint } from "./pull-facts.ts";
import { advanceQueue, dequeue } from "./queue.ts";
import { dismissReview } from "./reviews.ts";
import { rulesOn } from "./rulesets.ts";
import { isFastForward } from "./violations.ts";

/** What a change to a branch does to the pull requests from it and into it. */
export function followBranch(hub: Hub, repo: Repo, caller: Caller, change: RefChange): void {
  const branch = shortName(change.ref);
  const network = [...hub.repos.values()].filter(({ objects }) => objects === repo.objects);
  const from = network.flatMap(openPulls).filter((pull) => pull.headRepo === repo && pull.branch === branch);
  const into = openPulls(repo).filter(({ base }) => base === branch);
  if (change.after === NO_SHA) {
    for (const pull of [...from, ...into]) setState(hub, pull, caller.account, "closed");
    return;
  }
  for (const pull of from) moveHead(hub, pull, caller, change);
  // A pull request counts as merged once its commits reach the base, whatever the rules say.
  const reached = into.length > 0 ? ancestry(repo.objects, change.after) : new Set();
  const queued = repo.queue.length;
  for (const pull of into.filter(({ head }) => reached.has(head))) {
    if (change.before !== NO_SHA) pull.baseSha = change.before;
    markMerged(hub, pull, caller, change.after);
  }
  // The groups behind one that left are built anew. A closed entry is one that the queue is landing, and it does so itself.
  if (repo.queue.length < queued && repo.queue.every(({ pull }) => pull.state === "open")) advanceQueue(hub, repo);
}

function moveHead(hub: Hub, pull: Pull, { account }: Caller, change: RefChange): void {
  const { repo } = pull;
  if (!mergeBase(repo.objects, baseTip(pull), change.after)) {
    setState(hub, pull, account, "closed");
    return;
  }
  const approvals = pull.reviews.filter(({ state }) => state === "APPROVED");
  const approved = approvals.length > 0 && fingerprint(pull);
  hub.lag.pushing(pull);
  Object.assign(pull, { head: change.after, baseSha: baseTip(pull), updatedAt: hub.timestamp() });
  repo.refs.set(`refs/pull/${pull.number}/head`, pull.head);
  if (!isFastForward(repo, change)) record(hub, pull, account, "head_ref_force_pushed");
  dequeue(hub, pull, account, "MANUAL");
  announce(hub, pull, account, "synchronize", { before: change.before, after: change.after });
  const rules = rulesOn(repo, branchRef(pull.base), "pull_request");
  const dismisses = rules.some(({ parameters }) => parameters?.dismiss_stale_reviews_on_push);
  for (const review of approvals) {
    // GitHub moves a review to the new head when the change stayed the same.
    if (fingerprint(pull) === approved) review.sha = review.sha === change.before ? pull.head : review.sha;
    else if (dismisses) dismissReview(hub, review, account);
  }
}
