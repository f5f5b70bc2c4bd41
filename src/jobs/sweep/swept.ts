import { randomUUID } from "node:crypto";
import { digestOf } from "../../digest.ts";
import type { Overview } from "../../github/overview.ts";
import { repoSlot, type Slot } from "../../store/memory.ts";
import type { Repo } from "../../store/repos.ts";
import type { Session } from "../../store/store.ts";
import { ofRepo, type Subject, send } from "../subjects.ts";

/** What the last sweep saw of a repo. It is in the database, so a restart costs no extra call. */
export interface Swept {
  /** Threads that changed at this time or later may not have been read. */
  since: number;
  /** Fingerprints. */
  refs: string;
  deploys: string;
}

export function sweptSlot(repoId: number): Slot<Swept> {
  return repoSlot(repoId, "swept");
}

/** `readAt` is a time before the overview was read. GitHub's times are whole seconds. */
export function sweptOf({ refs, deployments }: Overview, readAt: number): Swept {
  return { since: readAt - (readAt % 1000), refs: digestOf(refs), deploys: digestOf(deployments) };
}

export function sendSweep(session: Session, subject: Subject<"installation" | "refs" | "deploys">): Promise<void> {
  return send(session, subject, `sweep:${randomUUID()}`, { kind: "sweep" }, "background");
}

export async function sweepWatchers(session: Session, repo: Repo): Promise<void> {
  await sendSweep(session, ofRepo("refs", repo));
  await sendSweep(session, ofRepo("deploys", repo));
}
