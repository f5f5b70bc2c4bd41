import { repoSlot, type Slot } from "./memory.ts";

export const PROPOSAL_PREFIX = "kotharo/settings/";

/** The id of the person for whom the app made a settings branch. GitHub names only the app as its author. */
export function proposer(repoId: number, branch: string): Slot<number> {
  return repoSlot(repoId, `proposer:${branch}`);
}
