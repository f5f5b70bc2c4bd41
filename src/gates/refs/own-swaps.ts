import { isOpen } from "../../approval/request.ts";
import { listMoves, type Move } from "../../github/activity.ts";
import { NO_SHA, type RefSwap } from "../../github/refs.ts";
import type { RepoContext } from "../../jobs/context.ts";
import { ownSwapsOf, rewritersOf } from "../../store/ref-memory.ts";
import { findRequest } from "../../store/requests.ts";
import { askers, type RefRequest } from "./facts.ts";
import { isTag } from "./names.ts";

export function isSameSwap(one: RefSwap, other: RefSwap): boolean {
  return one.ref === other.ref && one.from === other.from && one.to === other.to;
}

/** Notes that the app is about to make a request's change, and for whom. The first such note stands. */
export async function intendSwap({ api, repo, store }: RepoContext, { id, facts }: RefRequest): Promise<void> {
  await ownSwapsOf(repo.id).addAll(store.db, [[id, { ...facts.swap, at: api.now() }]]);
  if (facts.swap.to === NO_SHA || isTag(facts.swap.ref)) return;
  const rewriters = rewritersOf(repo.id, facts.swap.ref);
  await rewriters.set(store.db, [...new Set([...((await rewriters.get(store.db)) ?? []), ...askers(facts)])]);
}

/** Whether an earlier run made a request's change, even if it never learnt so. The ref may have moved on, or back. */
export async function wasSwapped(job: RepoContext, request: RefRequest, tip: string): Promise<boolean> {
  const own = await ownSwapsOf(job.repo.id).slot(request.id).get(job.store.db);
  if (!own) return false;
  if (own.seen || tip === own.to) return true;
  for (const move of await listMoves(job.api, job.repo, own.ref)) {
    if (isSameSwap(move, own) && move.at >= own.at - 1000 && (await isByApp(job, move))) return true;
  }
  return false;
}

/** Whether the app made a move. Where GitHub names nobody, as for a tag, each noted swap accounts for one move. */
export async function isOwnMove(job: RepoContext, move: Move): Promise<boolean> {
  if (move.by && !(await isByApp(job, move))) return false;
  const swaps = ownSwapsOf(job.repo.id);
  const noted = [...(await swaps.all(job.store.db))].find(([, own]) => !own.seen && isSameSwap(own, move));
  if (noted) await swaps.slot(noted[0]).set(job.store.db, { ...noted[1], seen: true });
  return move.by !== undefined || noted !== undefined;
}

/** The app's unseen swaps of a ref, newest first. */
export async function unseenSwaps({ repo, store }: RepoContext, ref: string): Promise<Move[]> {
  const all = [...(await ownSwapsOf(repo.id).all(store.db)).values()];
  return all.filter((own) => own.ref === ref && !own.seen).sort((one, other) => other.at - one.at);
}

/** The ids of the noted swaps whose requests have ended. Once every ref has been looked at, they explain no more. */
export async function endedSwaps({ repo, store }: RepoContext): Promise<string[]> {
  const ended: string[] = [];
  for (const id of (await ownSwapsOf(repo.id).all(store.db)).keys()) {
    const request = await findRequest(store.db, id);
    if (!request || !isOpen(request.state)) ended.push(id);
  }
  return ended;
}

export function forgetSwap({ repo, store }: RepoContext, requestId: string): Promise<void> {
  return ownSwapsOf(repo.id).slot(requestId).clear(store.db);
}

async function isByApp({ github }: RepoContext, { by }: Move): Promise<boolean> {
  return by?.bot === true && by.login === `${(await github.identity()).slug}[bot]`;
}
