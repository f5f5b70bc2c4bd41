import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { isOpen } from "../../../core/approval/request.ts";
import type { Request } from "../../../core/request.ts";
import type { GateContext } from "../../../engine/gate.ts";
import { type Checkpoint, checkpoints } from "../../../store/checkpoints.ts";
import { mergeRequestOf } from "../merge-requests.ts";
import { enqueueInheriting } from "./enqueue.ts";
import { knownObjections, standingObjections } from "./objections.ts";
import { setWaivers, standingWaivers } from "./waivers.ts";

/** By thread, then by pull request: the keys of the waivers that stood when the thread's job last ran. */
const knownWaivers = checkpoints("thread", "known-waivers", z.record(z.string(), z.array(z.string())));

/** Stores the waivers that these verdicts give, and queues the other requests that bring the same commits. */
export async function shareObjections(context: GateContext, requests: Request[]): Promise<void> {
  for (const request of requests) await storeWaivers(context, request);
  await announceWaivers(context, requests);
  await announceObjections(context);
}

/** Whether a yes that waived an objection here was withdrawn. If so, requests must be re-read to get its item back. */
export async function hasLostWaiver(context: GateContext): Promise<boolean> {
  for (const [pull, before] of Object.entries((await waiversSeenBy(context).get(context.store.db)) ?? {})) {
    const now = await waiverKeys(context, Number(pull));
    if (before.some((key) => !now.includes(key))) return true;
  }
  return false;
}

async function storeWaivers({ store, repo }: GateContext, request: Request): Promise<void> {
  const { items = [], answers = [] } = request.decision?.verdict ?? {};
  const counted = answers.filter(({ whyNot }) => !whyNot).map(({ answer }) => answer);
  const place = { requestId: request.id, content: request.content };
  for (const pull of waivedPulls([request])) {
    const waivers = items
      .filter(({ met }) => met)
      .flatMap(({ item }) => {
        const yeses = counted.filter(({ covers }) => covers.includes(item.id)).map(({ source }) => source);
        return (item.waives ?? [])
          .filter((one) => one.pull === pull)
          .map(({ id, commits }) => ({ ...place, id, commits, yeses }));
      });
    await setWaivers(store.db, { repoId: repo.id, pull }, place, waivers);
  }
}

/** A waiver also ends when its yes is revoked after a push, so every pull request that was waived here is checked. */
async function announceWaivers(context: GateContext, requests: Request[]): Promise<void> {
  const { store, repo } = context;
  const known = (await waiversSeenBy(context).get(store.db)) ?? {};
  for (const pull of new Set([...Object.keys(known).map(Number), ...waivedPulls(requests)])) {
    const now = await waiverKeys(context, pull);
    if (isDeepStrictEqual(now, known[pull] ?? [])) continue;
    known[pull] = now;
    await store.transaction(async (session) => {
      await waiversSeenBy(context).set(session.db, known);
      const justRead = requests.map(({ id }) => id);
      await enqueueInheriting(context, session, repo, pull, justRead);
    });
  }
}

async function announceObjections(context: GateContext): Promise<void> {
  const { store, repo, thread } = context;
  const merge = thread?.pull && (await mergeRequestOf(store.db, repo, thread.number));
  if (!merge) return;
  const ids = (await standingObjections(context, merge)).map(({ id }) => id);
  const now = ids.length > 0 ? [isOpen(merge.state) ? "open" : merge.state, ...ids] : undefined;
  const known = knownObjections(repo.id, merge.thread);
  if (isDeepStrictEqual(now, await known.get(store.db))) return;
  await store.transaction(async (session) => {
    await (now ? known.set(session.db, now) : known.clear(session.db));
    await enqueueInheriting(context, session, repo, merge.thread);
  });
}

/** The waivers that this thread last saw. Requests without a thread share the thread number 0. */
function waiversSeenBy({ repo, thread }: GateContext): Checkpoint<Record<string, string[]>> {
  return knownWaivers(repo.id, thread?.number ?? 0);
}

async function waiverKeys({ store, repo }: GateContext, pull: number): Promise<string[]> {
  const waivers = await standingWaivers(store.db, repo.id, pull);
  return waivers.map(({ id, requestId, content }) => `${id} ${requestId} ${content}`).sort();
}

function waivedPulls(requests: Request[]): Set<number> {
  const items = requests.flatMap(({ decision }) => decision?.verdict.items ?? []);
  return new Set(items.flatMap(({ item }) => item.waives ?? []).map(({ pull }) => pull));
}
