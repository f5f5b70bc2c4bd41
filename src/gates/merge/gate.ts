import { isBranchInUse } from "../../github/pulls.ts";
import { clearBranch, readRef } from "../../github/refs.ts";
import { note } from "../../jobs/context.ts";
import { dirty, ofRepo } from "../../jobs/subjects.ts";
import type { ThreadJob } from "../../jobs/thread/job.ts";
import { patternsOf } from "../../policy/match.ts";
import { openRequests, type Request } from "../../store/requests.ts";
import { code, short } from "../../views/text.ts";
import type { Gate } from "../gate.ts";
import { publishChecks, withdrawChecks } from "./checks.ts";
import { carries } from "./content.ts";
import type { MergeFacts } from "./facts.ts";
import { readMerge } from "./read.ts";

/** GitHub does the merging, so carrying out a verdict is writing the check that its ruleset requires. */
export const mergeGate: Gate<MergeFacts> = {
  read: readMerge,
  carries,

  async carryOut(job, request) {
    await publishChecks(job, request);
    return undefined;
  },

  async tidy(job, request) {
    await withdrawChecks(job, request);
    await wakeOverlapping(job, request);
    await deleteMergedBranch(job, request);
  },
};

/** A merge may take in some commits of another pull request, which is then not the change that was approved. */
async function wakeOverlapping({ repo, store, thread }: ThreadJob, merged: Request<MergeFacts>): Promise<void> {
  if (thread.pull?.state !== "merged") return;
  const approved = await openRequests<MergeFacts>(store.db, repo.id, "merge", ["approved"]);
  const others = approved.filter(({ facts }) => facts.base === merged.facts.base && !facts.oneCommit);
  await dirty(
    store,
    others.map((other) => ofRepo("thread", repo, other.thread)),
  );
}

/** The app's ruleset stops GitHub from deleting the branch, so the app does it, as the card said. */
async function deleteMergedBranch(job: ThreadJob, { id, state, facts }: Request<MergeFacts>): Promise<void> {
  const { api, repo } = job;
  const { pull } = job.thread;
  if (state !== "done" || !pull || !facts.deletesBranch || !job.deletesMergedBranches) return;
  const ref = `refs/heads/${pull.branch}`;
  if (patternsOf(job.policy, repo.defaultBranch, pull.branch).length > 0) return;
  if ((await readRef(api, repo, ref)) !== pull.head || (await isBranchInUse(api, repo, pull.branch))) return;

  if (!(await clearBranch(api, repo, ref, pull.head))) return;
  const detail = `Deleted the merged branch ${code(pull.branch)} at ${code(short(pull.head))}.`;
  await note(job, job.store.db, {
    event: "done",
    action: "delete-ref",
    thread: pull.number,
    requestId: id,
    sha: pull.head,
    detail,
  });
}
