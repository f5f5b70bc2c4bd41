import { RetryLater } from "../core/jobs.ts";
import { slices } from "../core/lists.ts";
import type { FileContent } from "../core/policy/policy.ts";
import { fullName, type Repo } from "../core/repo.ts";
import type { Job } from "../engine/context.ts";
import { REPO, sendSweep, THREAD } from "../engine/inputs.ts";
import { profileRepoOf, rememberedPolicy } from "../engine/policy/load.ts";
import { rejudge } from "../engine/rejudge.ts";
import { enqueue, ofRepo, sendInput } from "../engine/subjects.ts";
import { DEPLOYS } from "../gates/deploys/facts.ts";
import { groupsOf, MERGE_QUEUE } from "../gates/merge/inputs.ts";
import { protectionFingerprint, protectionState } from "../gates/protection/state.ts";
import { REFS } from "../gates/refs/state.ts";
import { grantsInForce } from "../gates/shared/grants/in-force.ts";
import { checkpointOf, lastSweep } from "../gates/shared/sweep-checkpoint.ts";
import { describeError } from "../github/errors.ts";
import { readGroup } from "../github/merge-queue.ts";
import { listThreadChanges, type Overview, readOverviews } from "../github/overview.ts";
import { readProfile } from "../github/profile.ts";

const BATCH = 20;

export interface SweepJob extends Job<never> {
  profile?: FileContent;
}

/** Queues jobs for whatever has changed in these repos since the last sweep. One call covers twenty repos. */
export async function compareRepos(job: SweepJob, repos: Repo[], rulesets: boolean): Promise<void> {
  for (const batch of slices(repos, BATCH)) await compareBatch(job, batch, rulesets);
}

/** Runs `work` for one repo. If it fails, the sweep goes on and queues the repo's own job, which is retried. */
export async function isolateFailure(job: SweepJob, repo: Repo, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof RetryLater) throw error;
    // If the call that began the sweep now fails too, GitHub is down, and the whole sweep is better tried again later.
    await readProfile(job.api, profileRepoOf(job.config, repo));
    job.log.warn({ repo: fullName(repo), error: describeError(error) }, "A repo could not be swept");
    await enqueue(job.store, [ofRepo(REPO, repo)], "background");
  }
}

// One repo can fail the call for all, so a batch that fails is halved until that repo stands alone.
async function compareBatch(job: SweepJob, repos: Repo[], rulesets: boolean): Promise<void> {
  const readAt = job.api.now();
  const reading = readOverviews(job.api, repos, rulesets);
  const failed = await reading.then(
    () => false,
    (error: unknown) => !(error instanceof RetryLater),
  );
  if (failed && repos.length > 1) {
    const half = Math.ceil(repos.length / 2);
    for (const part of [repos.slice(0, half), repos.slice(half)]) await compareBatch(job, part, rulesets);
    return;
  }
  for (const repo of repos) {
    await isolateFailure(job, repo, async () => {
      const overview = (await reading).get(repo.nodeId);
      if (overview) await compareRepo(job, repo, overview, readAt);
    });
  }
}

async function compareRepo(job: SweepJob, repo: Repo, overview: Overview, readAt: number): Promise<void> {
  const { store } = job;
  const policy = await rememberedPolicy(store.db, repo);
  const checked = await protectionState(repo.id).get(store.db);
  const grants = policy && (await grantsInForce(store.db, { repo, policy }, job.api.now()));
  if (!policy || checked?.fingerprint !== protectionFingerprint({ ...job, repo, policy, grants }, overview)) {
    await store.transaction((session) =>
      rejudge(session, { installationId: repo.installationId, repoId: repo.id }, "with-yes"),
    );
    await enqueue(store, [ofRepo(REPO, repo)], "background");
  }

  const before = await lastSweep(repo.id).get(store.db);
  if (!before) return;
  const now = checkpointOf(overview, readAt);
  const isCutOff = overview.threadsCutAt >= before.since;
  const changes = isCutOff ? await listThreadChanges(job.api, repo, before.since) : overview.threads;
  const threads = changes.filter(({ at }) => at >= before.since);
  const moved = (["refs", "deploys"] as const).filter((kind) => before[kind] !== now[kind]);
  if (threads.length + moved.length === 0) return;
  const groups = moved.includes("refs") ? await missedGroups(job, repo, overview) : [];
  await store.transaction(async (session) => {
    for (const group of groups)
      await sendInput(session, ofRepo(MERGE_QUEUE, repo), group.sha, { kind: "group", ...group });
    for (const { number, at } of threads) {
      const thread = ofRepo(THREAD, repo, number);
      // A change in the same second as the install may predate it, so send no activity input, which would post a card.
      if (at === before.since) await enqueue(session, [thread], "background");
      else await sendInput(session, thread, `activity:${at}`, { kind: "activity" }, "background");
    }
    for (const kind of moved) await sendSweep(session, ofRepo<unknown>({ refs: REFS, deploys: DEPLOYS }[kind], repo));
    await lastSweep(repo.id).set(session.db, now);
  });
}

/** Any writer can make a branch with a group's name, so each is looked up in the queue. */
async function missedGroups({ api, store }: SweepJob, repo: Repo, { queued }: Overview): Promise<Overview["queued"]> {
  const known = new Set((await groupsOf(repo.id).get(store.db))?.map(({ sha }) => sha));
  const missed: Overview["queued"] = [];
  for (const group of queued) {
    if (!known.has(group.sha) && (await readGroup(api, repo, group.base, group.sha))) missed.push(group);
  }
  return missed;
}
