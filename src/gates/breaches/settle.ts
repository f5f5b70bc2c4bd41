import { z } from "zod";
import type { Person } from "../../core/approval/person.ts";
import { approvers } from "../../core/cards/card.ts";
import { type RefSwap, shortName } from "../../core/refs.ts";
import { code, list, nameOf } from "../../core/text.ts";
import type { RepoContext } from "../../engine/context.ts";
import { enqueueRequests } from "../../engine/rejudge.ts";
import { ofRepo, sendInput } from "../../engine/subjects.ts";
import { type Breach, breachesOfRef, findBreach, type Settlement, settleBreach } from "../../store/breaches.ts";
import { record } from "../../store/ledger.ts";
import { openRequestsOf } from "../../store/open-requests.ts";
import { findRequest } from "../../store/requests.ts";

/** The job that edits a breach's report once the breach is restored or acknowledged. */
export const SETTLED = { name: "settled-breaches", input: z.object({ kind: z.literal("settled"), id: z.string() }) };

/** Stores that a breach is restored or acknowledged, once. */
export async function settle(
  { api, repo, store }: RepoContext,
  id: string,
  state: "restored" | "acknowledged",
  settlement: Omit<Settlement, "at">,
  actor?: Person,
): Promise<void> {
  await store.transaction(async (session) => {
    const { db } = session;
    const at = api.now();
    const breach = (await settleBreach(db, id, state, { ...settlement, at })) && (await findBreach(db, id));
    if (!breach) return;
    const { action, sha, pull, move } = breach;
    await record(db, {
      ...{ at, event: state, repo, action, sha, actor, thread: pull, requestId: settlement.requestId },
      names: move && [shortName(move.ref)],
      detail: `Breach ${code(id)} was ${settledText(breach)}.`,
    });
    await sendInput(session, ofRepo(SETTLED, repo), `${id}:${state}`, { kind: "settled", id });
    // A request to acknowledge it has nothing left to ask.
    const asking = (await openRequestsOf(db, repo.installationId, repo.id)).filter(({ gate }) => gate === "ack");
    await enqueueRequests(session, repo.installationId, asking, "background");
  });
}

/** Such as "acknowledged after a yes from **ana**: `reason`". */
export function settledText({ state, settled }: Breach): string {
  const people = list((settled?.by ?? []).map((login) => nameOf({ login })));
  return `${state}${people && ` after a yes from ${people}`}${settled?.reason ? `: ${code(settled.reason)}` : ""}`;
}

/** A request that puts a ref back where it was before a breach restores that breach, and those that built on it. */
export async function noteRestored(context: RepoContext, requestId: string, swap: RefSwap): Promise<void> {
  const { db } = context.store;
  const request = await findRequest(db, requestId);
  if (request?.state !== "done") return;
  const verdict = request.decision?.verdict;
  const actor = verdict?.items[0]?.needs[0]?.by[0];
  const earlier = (await breachesOfRef(db, context.repo.id, swap.ref)).filter(({ at }) => at <= request.changedAt);
  for (const { id } of undoneBy(swap, earlier))
    await settle(context, id, "restored", { by: verdict ? approvers(verdict) : [], requestId }, actor);
}

/** `breaches` are those of the swap's ref, newest first. */
function undoneBy({ to }: Pick<RefSwap, "to">, breaches: Breach[]): Breach[] {
  const unrestored = breaches.filter(({ state }) => state !== "restored");
  const first = unrestored.find(({ move }) => move?.from === to);
  if (!first) return [];
  const undone = new Set([first, ...unrestored.filter(({ at }) => at > first.at)]);
  // Times are whole seconds, so within one second follow the moves themselves. The loop also visits what it adds.
  for (const { sha } of undone) {
    for (const next of unrestored) if (next.at === first.at && next.move?.from === sha) undone.add(next);
  }
  return [...undone];
}
