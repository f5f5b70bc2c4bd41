import type { Ending } from "../../core/cards/view.ts";
import { code } from "../../core/text.ts";
import type { RepoContext } from "../../engine/context.ts";
import { readTipByRest } from "../../github/rest-refs.ts";
import { restSwapsOf, swapByRest } from "../shared/rest-swaps.ts";
import { endings, movedEnding } from "./endings.ts";
import { partsOf, type RefRequest } from "./facts.ts";
import { wasListed } from "./own-swaps.ts";

/**
 * How many of a request's refs the app has changed by REST. It takes them in order, so they are the first ones.
 * Undefined if the request has not gone that way.
 */
export async function countWritten(context: RepoContext, { id, facts }: RefRequest): Promise<number | undefined> {
  const { api, repo, store } = context;
  const parts = partsOf(id, facts);
  for (const [index, part] of parts.entries()) {
    const swap = await restSwapsOf(repo.id, part.id).get(store.db);
    if (!swap) return index === 0 ? undefined : index;
    // After a crash the write may have taken effect unrecorded, and the ref may since have moved on, or back.
    const wasWritten =
      swap.written ||
      swap.checked ||
      (await readTipByRest(api, repo, swap.ref)) === swap.to ||
      (await wasListed(context, swap));
    if (!wasWritten) return index;
  }
  return parts.length;
}

/** Changes the refs after the first `written`, one at a time. Gives an ending only if it has to stop short. */
export async function swapOneByOne(
  context: RepoContext,
  request: RefRequest,
  written: number,
): Promise<Ending | undefined> {
  const { id, facts } = request;
  for (const [index, { id: key, swap }] of [...partsOf(id, facts).entries()].slice(written)) {
    const outcome = await swapByRest(context, key, swap);
    if (outcome.kind === "moved") return movedEnding(request, index, swap.ref, outcome.tip);
    if (outcome.kind === "refused") {
      return index === 0
        ? endings.refused(facts, outcome.why)
        : endings.partly(request, index, `GitHub refused the next change: ${code(outcome.why)}.`);
    }
  }
  return undefined;
}
