import type { Feature } from "../../engine/feature.ts";
import { repoJob } from "../../engine/jobs/run.ts";
import { isApprovedMerge } from "./approved-landing.ts";
import { mergeAsks } from "./asks.ts";
import { enqueueAffected, resumePasses, suspendPasses } from "./base-moves.ts";
import { mergeEvents } from "./events.ts";
import { mergeGate } from "./gate.ts";
import { MERGE_QUEUE } from "./inputs.ts";
import { backfillChecks } from "./open.ts";
import { runQueue } from "./queue.ts";

export const mergeFeature: Feature = {
  gate: mergeGate,
  asks: { merge: mergeAsks },
  events: mergeEvents,
  jobs: [repoJob(MERGE_QUEUE, runQueue, "the merge queue")],
  onHeldBranchesChanged: backfillChecks,
  onRefMoved: enqueueAffected,
  beforeOwnMove: suspendPasses,
  afterOwnMove: resumePasses,
  coversMove: isApprovedMerge,
};
