import { classOf, isTag, type Move, NO_SHA, type RefSwap } from "../../core/refs.ts";
import type { Repo } from "../../core/repo.ts";
import { isObserved, type PolicyContext } from "../../engine/context.ts";
import { callHook } from "../../engine/feature.ts";
import { rememberedPolicy } from "../../engine/policy/load.ts";
import { readAgain } from "../../engine/rejudge.ts";
import { listMoves } from "../../github/ref-history.ts";
import { readObject, readRef } from "../../github/refs.ts";
import { markHandled, type StoredInput } from "../../store/inputs.ts";
import type { Db } from "../../store/store.ts";
import { judgeMove } from "./breaches/moves.ts";
import { requestsOn } from "./facts.ts";
import { unseenSwaps } from "./own-swaps.ts";
import { askForPush } from "./staging.ts";
import { lastRefScan, type PushInput } from "./state.ts";
import { readTip, storeTip, type Tip } from "./tip-table.ts";

// Webhooks come late, out of order or never. So a stored tip follows only a webhook that starts from it; any other
// gap is closed by reading the ref. Each move is judged once, by the webhook or the read, whichever comes first.

const MOVES_KEPT = 20;

/** Stores the tip of a new tag or a short-lived branch's fast-forward, with no job. False for other pushes. */
export async function followPlainPush(db: Db, repo: Repo, { ref, before, after, forced }: PushInput): Promise<boolean> {
  const policy = await rememberedPolicy(db, repo);
  if (!policy || forced || after === NO_SHA || !(await lastRefScan(repo.id).get(db))) return false;
  if (isTag(ref) ? before !== NO_SHA : classOf({ policy, repo }, ref) !== "short-lived") return false;
  const tip = await readTip(db, repo, ref);
  if (tip.sha !== before) return false;
  await saveTip(db, repo, ref, { ...tip, sha: after });
  return true;
}

export async function followPush(context: PolicyContext, input: StoredInput<PushInput>): Promise<void> {
  const { api, repo, store } = context;
  const { ref, after, forced, by } = input.data;
  const tip = await readTip(store.db, repo, ref);
  const move: Move = { ref, from: await oldTip(context, input.data, tip), to: after, forced, by };
  const id = idOf(move);
  const wasFound = tip.found?.includes(id) === true;
  const follows = !wasFound && move.from === tip.sha;

  if (!wasFound) await handleMove(context, move, tip);
  const next = follows
    ? { sha: after }
    : wasFound
      ? { found: without(tip.found, id) }
      : { heard: withLast(tip.heard, id) };
  const current = follows ? after : ((await readRef(api, repo, ref)) ?? NO_SHA);
  await store.transaction(async ({ db }) => {
    await saveTip(db, repo, ref, { ...tip, ...next });
    await markHandled(db, [input]);
  });
  if (!follows) await judgeMissedMoves(context, { ref, from: tip.sha, to: current }, move);
}

/** Judges each move that took a ref from its stored tip to where it is now. `announced` came by webhook. */
export async function judgeMissedMoves(context: PolicyContext, gap: RefSwap, announced?: Move): Promise<void> {
  const { repo, store } = context;
  if (gap.from === gap.to) return;
  for (const move of await movesIn(context, gap, announced)) {
    const tip = await readTip(store.db, repo, gap.ref);
    // A webhook has advanced the stored tip meanwhile, so these moves are out of date.
    if (tip.sha !== move.from) return;
    const id = idOf(move);
    const wasHeard = tip.heard?.includes(id) === true;
    if (!wasHeard) await handleMove(context, move, tip);
    const lists = wasHeard ? { heard: without(tip.heard, id) } : { found: withLast(tip.found, id) };
    await saveTip(store.db, repo, gap.ref, { ...tip, ...lists, sha: move.to });
  }
}

async function handleMove(context: PolicyContext, move: Move, tip: Tip): Promise<void> {
  const { repo, store } = context;
  const key = `${move.ref} ${idOf(move)} ${tip.at}`;
  await callHook(context, "onRefMoved", context, move);
  if (classOf(context, move.ref) !== "staging") await judgeMove(context, move, key);
  else if (!isObserved(context)) await askForPush(context, move, key);
  await readAgain(context, await requestsOn(store.db, repo, move.ref));
}

/** The moves between two tips, oldest first. If GitHub does not list them, one move with no actor. */
async function movesIn(context: PolicyContext, gap: RefSwap, announced?: Move): Promise<Move[]> {
  if (announced && idOf(announced) === idOf(gap)) return [announced];
  if (isTag(gap.ref) && gap.from === NO_SHA) return [gap];
  const log = isTag(gap.ref)
    ? await unseenSwaps(context, gap.ref)
    : await listMoves(context.api, context.repo, gap.ref);
  const steps: Move[] = [];
  let reached = gap.to;
  for (const move of log) {
    if (move.to !== reached) continue;
    steps.unshift(move);
    reached = move.from;
    if (reached === gap.from) return steps;
  }
  return isTag(gap.ref) ? [{ ...gap, to: reached }, ...steps] : [gap];
}

/** GitHub does not say whether `before` is an annotated tag or its commit. The tag is what must be saved. */
async function oldTip({ api, repo }: PolicyContext, { ref, before }: PushInput, tip: Tip): Promise<string> {
  if (!isTag(ref) || [before, NO_SHA].includes(tip.sha) || before === NO_SHA) return before;
  return (await readObject(api, repo, tip.sha))?.commit === before ? tip.sha : before;
}

function saveTip(db: Db, repo: Repo, ref: string, tip: Tip): Promise<void> {
  return storeTip(db, repo, ref, { ...tip, at: Math.max(Date.now(), tip.at + 1) });
}

function idOf({ from, to }: RefSwap): string {
  return `${from}..${to}`;
}

function withLast(ids: string[] | undefined, id: string): string[] {
  return [...(ids ?? []), id].slice(-MOVES_KEPT);
}

function without(ids: string[] | undefined, id: string): string[] | undefined {
  return ids?.toSpliced(ids.indexOf(id), 1);
}
