import type { Pull } from "../../github/pull.ts";
import { stackBase } from "../../github/pulls.ts";
import { isObserved, note } from "../../jobs/context.ts";
import { inputsOf, type ThreadJob } from "../../jobs/thread/job.ts";
import { patternsOf } from "../../policy/match.ts";
import { addRequest, saveRequest } from "../../store/requests.ts";
import { code } from "../../views/text.ts";
import { type MergeFacts, mergeRequestOf } from "./facts.ts";

const targets = new WeakMap<Pull, Promise<string>>();

/** The branch whose rules judge a pull request: its base, or in a stack the stack's. */
export function targetOf(job: ThreadJob, pull: Pull): Promise<string> {
  const target = targets.get(pull) ?? readTarget(job, pull);
  targets.set(pull, target);
  return target;
}

/** Gives an open pull request into a long-lived branch its request. One that had ended goes on with its answers. */
export async function openMergeRequest(job: ThreadJob): Promise<void> {
  const { repo, store, thread } = job;
  const { pull } = thread;
  if (pull?.state !== "open") return;
  const base = await targetOf(job, pull);
  if (patternsOf(job.policy, repo.defaultBranch, base).length === 0) return;
  if (isObserved(job)) {
    const detail = `The merge of ${code(pull.branch)} into ${code(base)} would have waited for a yes.`;
    const key = `observed:merge:${repo.id}:${pull.number}:${base}`;
    await note(job, store.db, {
      key,
      event: "observed",
      thread: pull.number,
      action: "merge",
      actor: pull.author,
      sha: pull.head,
      detail,
    });
    return;
  }

  const known = await mergeRequestOf(store.db, repo, pull.number);
  if (known?.view?.ending) {
    await saveRequest(store.db, {
      ...known,
      state: "waiting",
      content: "",
      view: { ...known.view, ending: undefined },
    });
  } else if (!known) {
    const quiet = inputsOf(job, "backfill").length > 0;
    const facts: MergeFacts = { base, patterns: [], heads: [], pushers: [], stops: [], tickets: [], quiet };
    const draft = {
      repoId: repo.id,
      thread: pull.number,
      key: String(pull.number),
      sha: pull.head,
      createdAt: job.api.now(),
    };
    await addRequest(store.db, { ...draft, gate: "merge", facts });
  }
}

async function readTarget(job: ThreadJob, pull: Pull): Promise<string> {
  const told = inputsOf(job, "pull");
  const longLived = patternsOf(job.policy, job.repo.defaultBranch, pull.base).length > 0;
  const known = await mergeRequestOf(job.store.db, job.repo, pull.number);
  const wasStacked = known !== undefined && known.facts.base !== pull.base;
  const mayBeStacked =
    wasStacked || (told.length > 0 ? told.some(({ stacked }) => stacked) : !longLived || job.recheck);
  return (mayBeStacked && (await stackBase(job.api, job.repo, pull.number))) || pull.base;
}
