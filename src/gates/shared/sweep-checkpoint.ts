import { z } from "zod";
import { digestOf } from "../../core/digest.ts";
import type { Overview } from "../../github/overview.ts";
import { checkpoints } from "../../store/checkpoints.ts";

/** What the last sweep saw of a repo. It is in the database, so a restart costs no extra call. */
const SweepCheckpoint = z.object({
  /** Threads that changed at this time or later may not have been read. */
  since: z.number(),
  /** `refs` and `deploys` are fingerprints, which change when the repo's refs or deployments do. */
  refs: z.string(),
  deploys: z.string(),
});
export type SweepCheckpoint = z.infer<typeof SweepCheckpoint>;

export const lastSweep = checkpoints("repo", "last-sweep", SweepCheckpoint);

/** `readAt` is a time before the overview was read. GitHub's times are whole seconds. */
export function checkpointOf({ refs, deployments }: Overview, readAt: number): SweepCheckpoint {
  return { since: readAt - (readAt % 1000), refs: digestOf(refs), deploys: digestOf(deployments) };
}
