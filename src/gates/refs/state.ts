import { z } from "zod";
import { Person } from "../../core/approval/person.ts";
import { RefSwap } from "../../core/refs.ts";
import { SweepInput } from "../../engine/inputs.ts";
import { checkpoints } from "../../store/checkpoints.ts";

/** Stored just before the app swaps a ref, so that it can later recognise the move as its own. */
export const OwnSwap = RefSwap.extend({
  at: z.number(),
  /** A webhook or a scan has confirmed the move. */
  seen: z.boolean().optional(),
});
export type OwnSwap = z.infer<typeof OwnSwap>;

/** The last time that every ref was listed. Until there is one, no tip is known. */
export const RefScan = z.object({
  version: z.string(),
  at: z.number(),
  defaultBranch: z.string(),
  /** The long-lived patterns at that time. A new default branch is judged by these, not by its own settings. */
  longLived: z.array(z.string()),
});
export type RefScan = z.infer<typeof RefScan>;

/** By the id of the change's backup, which `partsOf` gives. */
export const ownSwapsOf = checkpoints("repo", "own-swap", OwnSwap);

export const lastRefScan = checkpoints("repo", "last-ref-scan", RefScan);

export const PushInput = z.object({
  kind: z.literal("push"),
  ref: z.string(),
  before: z.string(),
  after: z.string(),
  forced: z.boolean(),
  by: Person,
});
export type PushInput = z.infer<typeof PushInput>;

/** The job that judges every move of one repo's branches and tags. */
export const REFS = { name: "refs", input: z.discriminatedUnion("kind", [PushInput, SweepInput]) };
