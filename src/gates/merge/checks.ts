import { z } from "zod";
import { isOpen, mayPass } from "../../core/approval/request.ts";
import { type Check, leftBehindCheck, movingBaseCheck, type Sharer, sharedCheck } from "../../core/cards/check.ts";
import { digestOf } from "../../core/digest.ts";
import { patternsOf } from "../../core/policy/match.ts";
import type { Decided, ThreadContext } from "../../engine/gate.ts";
import { THREAD } from "../../engine/inputs.ts";
import { enqueueRequests } from "../../engine/rejudge.ts";
import { requestUrl } from "../../engine/requests/judge.ts";
import { enqueue, ofRepo } from "../../engine/subjects.ts";
import type { Twin } from "../../github/pull.ts";
import { listTwins } from "../../github/pulls.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { unfinishedRequests } from "../../store/requests.ts";
import { enqueuePulls, type MergeRequest } from "../shared/merge-requests.ts";
import { isSuspended } from "./base-moves.ts";
import { hasGroups, MERGE_QUEUE } from "./inputs.ts";
import { Place, putCheck, requestsAt } from "./put-check.ts";
import { unlistedPullAt } from "./waiting.ts";

/**
 * Where a pull request has written checks. `told` is a digest of its verdict when the pull requests, merge groups and
 * deploys that depend on it were last queued.
 */
const Published = z.object({ places: z.array(Place), told: z.string().optional() });
type Published = z.infer<typeof Published>;

export const publishedChecks = checkpoints("thread", "published-checks", Published);

/** Writes the check of each pattern at the head, then takes back any pass that the pull request has left behind. */
export async function publishChecks(context: ThreadContext, request: Decided<MergeRequest>): Promise<void> {
  const { api, repo, store } = context;
  const { pull } = context.thread;
  if (!pull) return;
  const checkpoint = publishedChecks(context.repo.id, request.thread);
  const before = (await checkpoint.get(store.db)) ?? { places: [] };
  const places = request.facts.patterns.map((pattern) => ({ sha: pull.head, pattern }));
  const left = before.places.filter(
    (old) => !places.some(({ sha, pattern }) => sha === old.sha && pattern === old.pattern),
  );
  if (before.places.length - left.length < places.length)
    await checkpoint.set(store.db, { ...before, places: [...places, ...left] });

  const twins = pull.twins ?? (mayPass(request.state) ? await listTwins(api, repo, pull) : []);
  for (const place of places) {
    await putCheck(context, place, async () => ({
      check: await checkAt(context, place, twins),
      force: context.recheck,
    }));
  }

  const met = request.decision.verdict.items.map(({ item, met }) => [item.id, met]);
  const told = digestOf([places, request.state, met]);
  // This verdict can pass or hold the check of another pull request with the same head, whose agent may be waiting.
  if (context.recheck || told !== before.told) await enqueuePulls(store, repo, twins);
  if (told !== before.told || left.length > 0 || context.recheck)
    await withdrawAndEnqueue(context, request, left, { places, told });
}

export async function withdrawChecks(context: ThreadContext, request: MergeRequest): Promise<void> {
  const { places = [] } = (await publishedChecks(context.repo.id, request.thread).get(context.store.db)) ?? {};
  await withdrawAndEnqueue(context, request, places, undefined);
}

async function checkAt(context: ThreadContext, place: Place, twins: Twin[]): Promise<Check | undefined> {
  const stored = await requestsAt(context, place);
  const check = sharedCheck(await sharersOf(context, place, stored, twins));
  for (const request of stored) {
    if ((await isSuspended(context, request)) && check?.conclusion === "success")
      return movingBaseCheck(request.facts.base, context.config.publicUrl, request.thread);
  }
  return check;
}

/** Every open pull request that could be merged if this check passed. One that the app has not read yet has no view. */
async function sharersOf(
  context: ThreadContext,
  place: Place,
  stored: MergeRequest[],
  twins: Twin[],
): Promise<Sharer[]> {
  const { policy, repo } = context;
  const sharers = new Map<number, Sharer>();
  for (const { thread, view, decision, facts } of stored) {
    // The view gives only the check's words. Whether it passes comes from the decision.
    const errors = facts.impact?.found.errors ?? [];
    sharers.set(thread, { thread, view: view && decision ? { ...view, ...decision } : undefined, errors });
  }
  const unlisted = await unlistedPullAt(context, place.sha);
  const unread = [...twins, ...(unlisted ? [unlisted] : [])].filter(
    ({ number, base }) =>
      patternsOf(policy, repo.defaultBranch, base).includes(place.pattern) &&
      !stored.some(({ thread, facts }) => thread === number && facts.base === base),
  );
  for (const { number } of unread) sharers.set(number, { thread: number, errors: [] });
  const unknown = unread.filter(({ number }) => !stored.some(({ thread }) => thread === number));
  await enqueuePulls(context.store, repo, unknown);
  return [...sharers.values()].sort((a, b) => a.thread - b.thread);
}

/** Withdraws the checks at `left`, then queues what depends on this verdict: pull requests, groups and deploys. */
async function withdrawAndEnqueue(
  context: ThreadContext,
  request: MergeRequest,
  left: Place[],
  now: Published | undefined,
): Promise<void> {
  const { repo, store } = context;
  const threads = new Set<number>();
  for (const place of left) {
    await putCheck(context, place, async (last) => {
      const others = await requestsAt(context, place);
      for (const { thread } of others) threads.add(thread);
      if (others.length > 0) return {};
      // Withdraw a passing check unless it was merged. Otherwise the next pull request with that head would pass
      // unasked.
      const landed = request.state === "done" && place.sha === context.thread.pull?.head;
      const stale = last?.passes && !landed;
      const check = stale ? leftBehindCheck(request.thread, requestUrl(context, request.id)) : undefined;
      return { check, forget: true };
    });
  }

  threads.delete(request.thread);
  const queue = (await hasGroups(store.db, repo)) ? [ofRepo(MERGE_QUEUE, repo)] : [];
  await store.transaction(async (session) => {
    await enqueue(session, [...queue, ...[...threads].map((thread) => ofRepo(THREAD, repo, thread))]);
    const beside = await unfinishedRequests(session.db, repo.id, { thread: request.thread });
    const others = beside
      .filter(({ id, state }) => id !== request.id && isOpen(state))
      .map(({ id }) => ({ id, repoId: repo.id, thread: request.thread }));
    await enqueueRequests(session, repo.installationId, others);
    const published = publishedChecks(repo.id, request.thread);
    await (now ? published.set(session.db, now) : published.clear(session.db));
  });
}
