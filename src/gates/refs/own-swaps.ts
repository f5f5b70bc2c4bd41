import { isOpen } from "../../core/approval/request.ts";
import { isSameSwap, isTag, type Move, NO_SHA, type RefSwap } from "../../core/refs.ts";
import { REQUEST_ID_LENGTH } from "../../core/request.ts";
import type { RepoContext } from "../../engine/context.ts";
import { ownLogin } from "../../github/api.ts";
import { listMoves } from "../../github/ref-history.ts";
import { findRequest } from "../../store/requests.ts";
import { rewritersOf } from "../shared/on-behalf.ts";
import { askers, partsOf, type RefRequest } from "./facts.ts";
import { type OwnSwap, ownSwapsOf } from "./state.ts";

/** Records that the app is about to move a request's refs, and for whom. A retry keeps the first record. */
export async function recordOwnSwaps({ api, repo, store }: RepoContext, { id, facts }: RefRequest): Promise<void> {
  for (const { id: partId, swap } of partsOf(id, facts)) {
    const noted = ownSwapsOf(repo.id, partId);
    if (!(await noted.get(store.db))) await noted.set(store.db, { ...swap, at: api.now() });
    if (swap.to === NO_SHA || isTag(swap.ref)) continue;
    const rewriters = rewritersOf(repo.id, swap.ref);
    await rewriters.set(store.db, [...new Set([...((await rewriters.get(store.db)) ?? []), ...askers(facts)])]);
  }
}

/**
 * Whether an earlier run already changed this request's refs, even if it died before storing that. The refs may have
 * moved again since. `tips` are where they are now, in the request's order.
 */
export async function wasSwapped(context: RepoContext, { id, facts }: RefRequest, tips: string[]): Promise<boolean> {
  const { repo, store } = context;
  const owns: OwnSwap[] = [];
  for (const part of partsOf(id, facts)) {
    const own = await ownSwapsOf(repo.id, part.id).get(store.db);
    if (!own) return false;
    owns.push(own);
  }
  // The refs move together or not at all, so one at its target proves the swap, unless another is still at its start.
  const hasArrived =
    owns.some(({ to }, index) => tips[index] === to) && owns.every(({ from }, index) => tips[index] !== from);
  if (hasArrived || owns.some(({ seen }) => seen)) return true;
  for (const own of owns) if (await wasListed(context, own)) return true;
  return false;
}

/** Whether GitHub's log of a branch shows that the app made this swap, at `at` or later. */
export async function wasListed(context: RepoContext, own: RefSwap & { at: number }): Promise<boolean> {
  for (const move of await listMoves(context.api, context.repo, own.ref)) {
    if (isSameSwap(move, own) && move.at >= own.at - 1000 && (await isByApp(context, move))) return true;
  }
  return false;
}

/** Whether the app made a move. If GitHub names no actor, as for tags, each stored swap excuses one move only. */
export async function isOwnMove(context: RepoContext, move: Move): Promise<boolean> {
  if (move.by && !(await isByApp(context, move))) return false;

  const noted = [...(await ownSwapsOf.all(context.store.db, context.repo.id))].find(
    ([, own]) => !own.seen && isSameSwap(own, move),
  );
  if (noted) await ownSwapsOf(context.repo.id, noted[0]).set(context.store.db, { ...noted[1], seen: true });
  return move.by !== undefined || noted !== undefined;
}

/** The app's own swaps of a ref that no webhook or scan has confirmed yet, newest first. */
export async function unseenSwaps({ repo, store }: RepoContext, ref: string): Promise<Move[]> {
  const all = [...(await ownSwapsOf.all(store.db, repo.id)).values()];
  return all.filter((own) => own.ref === ref && !own.seen).sort((one, other) => other.at - one.at);
}

/** The keys of the stored swaps whose requests have ended. A full scan forgets these, so that they cannot excuse a later push. */
export async function endedSwaps({ repo, store }: RepoContext): Promise<string[]> {
  const ended: string[] = [];
  for (const id of (await ownSwapsOf.all(store.db, repo.id)).keys()) {
    const request = await findRequest(store.db, id.slice(0, REQUEST_ID_LENGTH));
    if (!request || !isOpen(request.state)) ended.push(id);
  }
  return ended;
}

export function forgetSwap({ repo, store }: RepoContext, key: string): Promise<void> {
  return ownSwapsOf(repo.id, key).clear(store.db);
}

async function isByApp({ github }: RepoContext, { by }: Move): Promise<boolean> {
  return by?.bot === true && by.login === (await ownLogin(github));
}
