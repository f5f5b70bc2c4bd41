import type { Feature } from "../../engine/feature.ts";
import { sendSweep } from "../../engine/inputs.ts";
import { repoJob } from "../../engine/jobs/run.ts";
import { ofRepo } from "../../engine/subjects.ts";
import { askToRestoreRefs, refAsks } from "./asks.ts";
import { deleteRef, forcePush, moveTag, restore } from "./commands.ts";
import { refEvents } from "./events.ts";
import { refGate } from "./gate.ts";
import { runRefs } from "./reconcile.ts";
import { enqueueUnblocked } from "./skipped.ts";
import { lastRefScan, REFS } from "./state.ts";
import { forgetTips } from "./tip-table.ts";

export const refsFeature: Feature = {
  gate: refGate,
  commands: [forcePush, deleteRef, moveTag, restore],
  asks: { "force-push": refAsks, "delete-branch": refAsks, "delete-tag": refAsks, "move-tag": refAsks },
  askToRestore: askToRestoreRefs,
  events: refEvents,
  jobs: [repoJob(REFS, runRefs, "branches and tags")],
  afterVerdicts: enqueueUnblocked,
  rescan: (session, repo) => sendSweep(session, ofRepo(REFS, repo)),

  // Forget the tips, so that moves made while the app is not installed are not reported as breaches.
  async onRepoRemoved(db, repo) {
    await lastRefScan(repo.id).clear(db);
    await forgetTips(db, repo);
  },
};
