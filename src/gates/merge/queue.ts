import { changedInGroupCheck, frozenGroupCheck, groupCheck, unreadableGroupCheck } from "../../core/cards/check.ts";
import { runAllThenThrow } from "../../core/failures.ts";
import { patternsOf } from "../../core/policy/match.ts";
import { isObserved, type PolicyContext, type RepoJob, recordInLedger } from "../../engine/context.ts";
import { type InputOf, THREAD } from "../../engine/inputs.ts";
import { readPolicy } from "../../engine/policy/load.ts";
import { freezeItemOf } from "../../engine/requests/freeze.ts";
import { ofRepo, sendInput, subjectKey } from "../../engine/subjects.ts";
import { type QueuedPull, readGroup } from "../../github/merge-queue.ts";
import { retryWhileLagging } from "../../github/read-lag.ts";
import { readRef } from "../../github/refs.ts";
import { hasInput, isPending, markHandled } from "../../store/inputs.ts";
import { wasMergeApproved } from "../shared/merge-requests.ts";
import { type Group, groupsOf, type MERGE_QUEUE } from "./inputs.ts";
import { isMergedAsApproved } from "./landing.ts";
import { putCheck } from "./put-check.ts";

type QueueContext = PolicyContext & { groups: Group[] };

/** Judges each merge group by all of its pull requests, for as long as it is in the queue. */
export async function runQueue(job: RepoJob<InputOf<typeof MERGE_QUEUE>>): Promise<void> {
  const { repo, store, inputs } = job;
  const known = (await groupsOf(repo.id).get(store.db)) ?? [];
  const announced = inputs.map(({ data: { sha, ref, base } }) => ({ sha, ref, base, round: 0 }));
  const retried = known.map((group) => ({ ...group, round: group.round + Math.min(job.failures, 1) }));
  const groups = [...new Map([...announced, ...retried].map((group) => [group.sha, group])).values()];
  await store.transaction(async ({ db }) => {
    await groupsOf(repo.id).set(db, isObserved(job) ? [] : groups);
    await markHandled(db, inputs);
  });
  if (groups.length === 0 || isObserved(job)) return;

  const context = { ...job, ...(await readPolicy(job)), groups };
  await runAllThenThrow(groups, (group) => judgeGroup(context, group));
}

async function judgeGroup(context: QueueContext, group: Group): Promise<void> {
  const { api, repo, store, policy } = context;
  const { sha, base } = group;
  const places = patternsOf(policy, repo.defaultBranch, base).map((pattern) => ({ sha, pattern }));
  const pulls = await readGroup(api, repo, base, sha);
  if (!pulls) {
    const isLive = (await readRef(api, repo, group.ref)) === sha;
    if (isLive) await waitForQueue(context, group);
    const check = isLive ? unreadableGroupCheck(context.config.publicUrl) : undefined;
    for (const place of places) await putCheck(context, place, async () => ({ check, forget: true }));
    context.groups = context.groups.filter((other) => other !== group);
    return groupsOf(repo.id).set(store.db, context.groups);
  }
  if (group.missingSince !== undefined) {
    group.missingSince = undefined;
    await groupsOf(repo.id).set(store.db, context.groups);
  }

  const fresh = await areFresh(context, group, pulls);
  const unapproved: number[] = [];
  for (const { number, head } of pulls)
    if (!(await wasMergeApproved(store.db, repo, number, head, base))) unapproved.push(number);
  if (!fresh && unapproved.length === 0) return;

  const changed = unapproved.length === 0 ? await firstChanged(context, pulls) : undefined;
  const numbers = pulls.map(({ number }) => number);
  const url = context.config.publicUrl;
  const freeze = unapproved.length > 0 && (await freezeItemOf(context));
  const byYeses = changed ? changedInGroupCheck(changed, url) : groupCheck(numbers, unapproved, url);
  const check = freeze ? frozenGroupCheck(unapproved, freeze.text, url) : byYeses;
  for (const place of places) await putCheck(context, place, async () => ({ check }));
  const key = `group:${repo.id}:${sha}:${check.conclusion}`;
  const detail = `Merge group: ${check.title}.`;
  const thread = numbers.at(-1);
  await recordInLedger(context, store.db, { key, event: "verdict", action: "merge", thread, sha, detail });
}

/** Has the job retried while a group may be missing from the queue only because reads lag. */
async function waitForQueue({ api, repo, store, groups }: QueueContext, group: Group): Promise<void> {
  group.missingSince ??= api.now();
  // Nothing is judged while the job waits, so the pull requests have to be read again afterwards.
  group.round++;
  await groupsOf(repo.id).set(store.db, groups);
  retryWhileLagging(api, `all of merge group ${group.sha}`, group.missingSince);
}

/** The first pull request that, merged after those ahead of it, changes something that its yes did not cover. */
async function firstChanged(context: QueueContext, pulls: QueuedPull[]): Promise<number | undefined> {
  for (const { number, before, after } of pulls) {
    // The queue does not say which merge method it used, so assume a rebase, which is checked most strictly.
    if (!(await isMergedAsApproved(context, { pull: number, before, after, rebased: true }))) return number;
  }
  return undefined;
}

/** Whether each pull request has been read again for this group. Queues the rest; their jobs then queue this one. */
async function areFresh({ repo, store }: QueueContext, { sha, round }: Group, pulls: QueuedPull[]): Promise<boolean> {
  const key = `group:${sha}:${round}`;
  let fresh = true;
  for (const { number } of pulls) {
    const thread = ofRepo(THREAD, repo, number);
    if (!(await hasInput(store.db, subjectKey(thread), key)))
      await store.transaction((session) => sendInput(session, thread, key, { kind: "group" }));
    if (await isPending(store.db, subjectKey(thread), key)) fresh = false;
  }
  return fresh;
}
