import { runAllThenThrow } from "../../core/failures.ts";
import { longLivedPatterns } from "../../core/policy/match.ts";
import { classOf, isWatched, NO_SHA } from "../../core/refs.ts";
import { DAY_MS } from "../../core/time.ts";
import type { PolicyContext, RepoContext, RepoJob } from "../../engine/context.ts";
import type { InputOf } from "../../engine/inputs.ts";
import { readPolicy, rememberedPolicy } from "../../engine/policy/load.ts";
import { readAgain } from "../../engine/rejudge.ts";
import { listRefs, type RefList } from "../../github/refs.ts";
import { keepBaseline } from "../../store/baselines.ts";
import { markHandled, type StoredInput } from "../../store/inputs.ts";
import { expireBackups } from "../shared/backups.ts";
import { rewritersOf } from "../shared/on-behalf.ts";
import { sendWaitingReports } from "../shared/reports/record.ts";
import { judgeDefaultBranch } from "./breaches/branches.ts";
import { forgetOldRestWrites } from "./breaches/overwritten.ts";
import { isExpired, refRequests } from "./facts.ts";
import { endedSwaps, forgetSwap } from "./own-swaps.ts";
import { lastRefScan, type PushInput, type REFS, type RefScan } from "./state.ts";
import { addTips, allTips, forgetTips, storeTip, type Tip } from "./tip-table.ts";
import { followPush, judgeMissedMoves } from "./tips.ts";

/** GitHub redelivers no webhook older than this. */
const LATEST_WEBHOOK_MS = 7 * DAY_MS;

type RefsJob = RepoJob<InputOf<typeof REFS>>;

/** Accounts for every move of a repo's branches and tags. */
export function runRefs(job: RefsJob): Promise<void> {
  return followRefs(job).finally(() => sendWaitingReports(job.store, job.repo, "live"));
}

async function followRefs(job: RefsJob): Promise<void> {
  const { store, repo, inputs } = job;
  const remembered = await rememberedPolicy(store.db, repo);
  // One push can change any number of refs, so their reports are sent together.
  const context = { ...job, batchesReports: true, policy: remembered ?? (await readPolicy(job)).policy };
  const scan = await lastRefScan(repo.id).get(store.db);
  if (!scan) await takeBaseline(context);

  const pushes = inputs.filter((input): input is StoredInput<PushInput> => input.data.kind === "push");
  const sweeps = inputs.filter(({ data }) => data.kind === "sweep");
  const steps = pushes.map((push) => () => followPush(context, push));
  if (sweeps.length > 0) {
    steps.push(async () => {
      if (scan) await runAllThenThrow([sweepRefs, expire], (step) => step(context, scan));
      await markHandled(store.db, sweeps);
    });
  }
  await runAllThenThrow(steps, (step) => step());
}

/** What a repo holds when the app first sees it needs no yes. */
async function takeBaseline(context: PolicyContext): Promise<void> {
  const list = (await listRefs(context.api, context.repo)) as RefList;
  const tips = [...list.tips]
    .filter(([ref]) => isWatched(ref))
    .map(([ref, sha]): [string, Tip] => [ref, { sha, at: Date.now() }]);
  const longLived = [...list.tips].filter(([ref]) => classOf(context, ref) === "long-lived");
  await context.store.transaction(async ({ db }) => {
    await addTips(db, context.repo, tips);
    await keepBaseline(db, context.repo.id, { at: context.api.now(), tips: Object.fromEntries(longLived) });
    await lastRefScan(context.repo.id).set(db, scanNow(context, list));
  });
}

/** Finds the moves whose webhooks were lost. */
async function sweepRefs(context: PolicyContext, scan: RefScan): Promise<void> {
  const { api, repo, store } = context;
  // Read both before listing the refs, so that the list cannot be older than they are.
  const known = await allTips(store.db, repo);
  const ended = await endedSwaps(context);
  const isRecent = api.now() - scan.at < DAY_MS && scan.defaultBranch === repo.defaultBranch;
  const list = await listRefs(api, repo, isRecent ? scan.version : undefined);
  if (!list) return;

  const refs = [...new Set([...list.tips.keys(), ...known.keys()])].filter(isWatched);
  await runAllThenThrow(refs, async (ref) => {
    const tip = known.get(ref);
    const gap = { ref, from: tip?.sha ?? NO_SHA, to: list.tips.get(ref) ?? NO_SHA };
    if (gap.from !== gap.to) await judgeMissedMoves(context, gap);
    else if (tip && Date.now() - tip.at > LATEST_WEBHOOK_MS) await pruneTip(context, ref, tip);
  });
  await judgeDefaultBranch(context, scan, list.tips);
  for (const id of ended) await forgetSwap(context, id);
  await lastRefScan(repo.id).set(store.db, scanNow(context, list));
}

async function pruneTip({ repo, store }: RepoContext, ref: string, { sha, at, heard, found }: Tip): Promise<void> {
  if (sha === NO_SHA) {
    await rewritersOf(repo.id, ref).clear(store.db);
    await forgetTips(store.db, repo, ref);
  } else if (heard || found) {
    await storeTip(store.db, repo, ref, { sha, at });
  }
}

async function expire(context: RepoContext): Promise<void> {
  const { api, repo, store } = context;
  const open = await refRequests.open(store.db, repo.id);
  const expired = open.filter((request) => isExpired(request, api.now()));
  await readAgain(context, expired, "background");
  await forgetOldRestWrites(context);
  await expireBackups(context);
}

function scanNow({ api, repo, policy }: PolicyContext, { version }: RefList): RefScan {
  const { defaultBranch } = repo;
  return { version, at: api.now(), defaultBranch, longLived: longLivedPatterns(policy, defaultBranch) };
}
