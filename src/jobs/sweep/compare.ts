import { groupsOf } from "../../gates/merge/groups.ts";
import { checkedSlot, protectionFingerprint } from "../../gates/protection/state.ts";
import { describeError } from "../../github/errors.ts";
import { readGroup } from "../../github/merge-queue.ts";
import { listThreadChanges, type Overview, readOverviews } from "../../github/overview.ts";
import { readProfile } from "../../github/profile.ts";
import type { FileContent } from "../../policy/policy.ts";
import { fullName, type Repo } from "../../store/repos.ts";
import { RetryLater } from "../../store/store.ts";
import type { JobContext } from "../context.ts";
import { profileRepoOf, rememberedPolicy } from "../policy.ts";
import { rejudge } from "../rejudge.ts";
import { dirty, ofRepo, send } from "../subjects.ts";
import { sendSweep, sweptOf, sweptSlot } from "./swept.ts";

const BATCH = 20;

export interface SweepJob extends JobContext<"sweep"> {
  profile?: FileContent;
}

/** Marks whatever differs from what was last seen, at one call for twenty repos. */
export async function compareRepos(job: SweepJob, repos: Repo[], rulesets: boolean): Promise<void> {
  for (let start = 0; start < repos.length; start += BATCH) {
    await compareBatch(job, repos.slice(start, start + BATCH), rulesets);
  }
}

/** Leaves a repo that fails to its own job, which is retried apart and shows in the metrics. */
export async function apart(job: SweepJob, repo: Repo, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (error instanceof RetryLater) throw error;
    // If the call that began the sweep now fails too, GitHub is down, and the whole sweep is better tried again later.
    await readProfile(job.api, profileRepoOf(job.config, repo));
    job.log.warn({ repo: fullName(repo), error: describeError(error) }, "A repo could not be swept");
    await dirty(job.store, [ofRepo("repo", repo)], "background");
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
    await apart(job, repo, async () => {
      const overview = (await reading).get(repo.nodeId);
      if (overview) await compareRepo(job, repo, overview, readAt);
    });
  }
}

async function compareRepo(job: SweepJob, repo: Repo, overview: Overview, readAt: number): Promise<void> {
  const { store } = job;
  const policy = await rememberedPolicy(store.db, repo);
  const checked = await checkedSlot(repo.id).get(store.db);
  if (!policy || checked?.fingerprint !== protectionFingerprint({ ...job, repo, policy }, overview)) {
    await rejudge(store, { installationId: repo.installationId, repoId: repo.id }, "with-yes");
    await dirty(store, [ofRepo("repo", repo)], "background");
  }

  const before = await sweptSlot(repo.id).get(store.db);
  if (!before) return;
  const now = sweptOf(overview, readAt);
  const isCutOff = overview.threadsCutAt >= before.since;
  const changes = isCutOff ? await listThreadChanges(job.api, repo, before.since) : overview.threads;
  const threads = changes.filter(({ at }) => at >= before.since);
  const moved = (["refs", "deploys"] as const).filter((kind) => before[kind] !== now[kind]);
  if (threads.length + moved.length === 0) return;
  const groups = moved.includes("refs") ? await missedGroups(job, repo, overview) : [];
  await store.transaction(async (session) => {
    for (const group of groups) await send(session, ofRepo("queue", repo), group.sha, { kind: "group", ...group });
    for (const { number, at } of threads) {
      const thread = ofRepo("thread", repo, number);
      // A change in the very second that the app was installed may be older than it, and must not bring a card.
      if (at === before.since) await dirty(session, [thread], "background");
      else await send(session, thread, `activity:${at}`, { kind: "activity" }, "background");
    }
    for (const kind of moved) await sendSweep(session, ofRepo(kind, repo));
    await sweptSlot(repo.id).set(session.db, now);
  });
}

/** Any writer can make a branch with a group's name, so each is looked up in the queue. */
async function missedGroups({ api, store }: SweepJob, repo: Repo, { queued }: Overview): Promise<Overview["queued"]> {
  const known = new Set((await groupsOf(repo).get(store.db))?.map(({ sha }) => sha));
  const missed: Overview["queued"] = [];
  for (const group of queued) {
    if (!known.has(group.sha) && (await readGroup(api, repo, group.base, group.sha))) missed.push(group);
  }
  return missed;
}
