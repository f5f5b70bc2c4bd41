import { branchRef, NO_SHA } from "../../core/refs.ts";
import type { ThreadContext } from "../../engine/gate.ts";
import { CommandInput, inputsOf, ReviewInput } from "../../engine/inputs.ts";
import { compare } from "../../github/compare.ts";
import { READ_LAG_MS } from "../../github/read-lag.ts";
import { listMoves } from "../../github/ref-history.ts";
import type { MergeFacts } from "../shared/merge-requests.ts";
import { PullInput } from "./inputs.ts";

/**
 * A yes can be older than the app's first reading of the head that it names. If the base has taken in some of the
 * pull request's commits since, that yes was for another change. Gives the time of the base's last move if so.
 */
export async function mergeBaseChangedAt(
  context: ThreadContext,
  base: string,
  { head, mergeBase, baseSha }: NonNullable<MergeFacts["compared"]>,
  before: MergeFacts,
): Promise<number | undefined> {
  if (before.compared?.head === head) return before.mergeBaseChangedAt;
  const comments = inputsOf(context, CommandInput).filter(({ typed }) => "name" in typed && typed.name === "approve");
  const reviews = [...context.thread.reviews, ...inputsOf(context, ReviewInput).map(({ review }) => review)];
  const yeses = [
    ...comments.map(({ attempt }) => attempt),
    ...reviews.filter(({ state, sha }) => state === "approved" && sha === head),
  ];
  const seen = inputsOf(context, PullInput).find((input) => input.head === head)?.baseSha;
  // GitHub may not show a new yes yet. That matters only if the base has just moved and the merge base is a new one.
  const earlierBase = seen ?? before.compared?.baseSha ?? baseSha;
  const mayMissYes = earlierBase !== baseSha && mergeBase !== earlierBase && mergeBase !== before.compared?.mergeBase;
  if (yeses.length === 0 && !mayMissYes) return undefined;

  const { api, repo } = context;
  const firstYesAt = yeses.length > 0 ? Math.min(...yeses.map(({ at }) => at)) : api.now() - READ_LAG_MS;
  const all = await listMoves(api, repo, branchRef(base));
  // GitHub's times are whole seconds. A move that the head's own webhook had seen is surely older than the yes.
  const firstOlder = all.findIndex(({ at, from, to }) => at < firstYesAt || to === seen || from === NO_SHA);
  const moves = firstOlder < 0 ? all : all.slice(0, firstOlder);
  const oldest = moves.at(-1);
  if (!oldest) return undefined;
  return (await compare(api, repo, oldest.from, head))?.mergeBase === mergeBase ? undefined : moves[0]?.at;
}
