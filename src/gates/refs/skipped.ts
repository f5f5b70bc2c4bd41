import { allDenials } from "../../core/approval/denials.ts";
import type { Involved, Item } from "../../core/approval/request.ts";
import { STOPS } from "../../core/policy/actions.ts";
import type { RepoContext } from "../../engine/context.ts";
import type { GateContext } from "../../engine/gate.ts";
import { readAgain } from "../../engine/rejudge.ts";
import { mergeRequestOf } from "../shared/merge-requests.ts";
import { type RefChange, type RefRequest, refRequests } from "./facts.ts";

/** What the merge cards of pull requests ask, which a force-push of their commits must not get round. */
export interface Skipped {
  stops: Item[];
  involved: Involved[];
  /** A pull request whose merge was denied. */
  deniedPull?: number;
  /** Markdown. */
  blocker?: string;
}

export async function readSkipped(
  { store, repo }: RepoContext,
  { facts }: RefRequest,
  { brings }: RefChange,
): Promise<Skipped> {
  // A restore brings back old commits, which GitHub links to every pull request that was branched from them.
  const pulls = facts.kind === "restore" ? [] : (brings?.pulls ?? []);
  const found = await Promise.all(pulls.map(({ number }) => mergeRequestOf(store.db, repo, number)));
  const merges = found.filter((merge) => merge !== undefined).filter(({ state }) => state !== "done");
  const stops = merges
    .flatMap(({ decision }) => decision?.verdict.items ?? [])
    .filter(({ item, met }) => item.kind === "stop" && !met)
    .map(({ item }) => item);
  const denied = merges.find(({ state }) => state === "denied");
  return {
    stops: STOPS.flatMap((stop) => stops.find(({ id }) => id === stop) ?? []),
    involved: merges.flatMap(({ decision }) => decision?.involved ?? []),
    deniedPull: denied?.thread,
    blocker:
      denied &&
      `It brings commits of #${denied.thread}, whose merge was denied. It can be answered once that denial is lifted.`,
  };
}

/** Once this pull request is no longer denied, has the requests that its denial blocked read again. */
export async function enqueueUnblocked(context: GateContext): Promise<void> {
  const { store, repo, thread } = context;
  const merge = thread?.pull && (await mergeRequestOf(store.db, repo, thread.number));
  if (!merge?.decision || merge.state === "denied" || allDenials(merge.decision.verdict).length === 0) return;
  const blocked = (await refRequests.openWith(store.db, repo.id, merge.thread))
    .filter(({ facts }) => facts.changes.some(({ deniedPull }) => deniedPull === merge.thread))
    // If one in this thread cannot be read, the job's retries read it. Queueing it each time would loop.
    .filter((request) => context.failures === 0 || request.thread !== merge.thread);
  await readAgain(context, blocked);
}
