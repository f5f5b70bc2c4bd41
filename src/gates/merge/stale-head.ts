import { z } from "zod";
import type { ThreadContext } from "../../engine/gate.ts";
import { inputsOf } from "../../engine/inputs.ts";
import { mayLag } from "../../github/read-lag.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { mergeRequestOf } from "../shared/merge-requests.ts";
import { PullInput } from "./inputs.ts";

/** A push to a pull request, from its webhook. */
export const Push = z.object({ earlier: z.string(), head: z.string() });
export type Push = z.infer<typeof Push>;

/**
 * Whether GitHub gave a head that these pushes have replaced. Any other head is that of the last push, or of a later
 * one whose webhook is still to come. `pushes` are in the order they arrived, and `knownHeads` are the heads from before them.
 */
export function isStaleHead(read: string, pushes: Push[], knownHeads: string[]): boolean {
  if (pushes.at(-1)?.head === read) return false;
  if (pushes.some(({ earlier }) => earlier === read)) return true;
  // A head that was known before the pushes is stale too: the webhook of the push that replaced it may be lost.
  return knownHeads.includes(read) && pushes.every(({ head }) => head !== read && !knownHeads.includes(head));
}

/** Recent pushes that ended at a head which the pull request had before them. */
const pushedBack = checkpoints("thread", "pushed-back", z.object({ pushes: z.array(Push), at: z.number() }));

/** Names the head that a webhook has announced, if the pull request as read does not have it yet. */
export async function findMissingHead(context: ThreadContext): Promise<string | undefined> {
  const { api, repo, store } = context;
  const { pull } = context.thread;
  if (pull?.state !== "open") return undefined;
  const last = await pushedBack(repo.id, pull.number).get(store.db);
  const recent = last && mayLag(api, last.at) ? last.pushes : [];
  const pending = inputsOf(context, PullInput).flatMap(({ earlier, head }) => (earlier ? { earlier, head } : []));
  const pushes = [...recent, ...pending];
  const announced = pushes.at(-1)?.head;
  if (!announced) return undefined;

  if (announced !== pull.head) {
    const request = await mergeRequestOf(store.db, repo, pull.number);
    return isStaleHead(pull.head, pushes, request?.facts.heads ?? []) ? `commit ${announced}` : undefined;
  }
  // The branch left this head and came back to it. Remember the pushes, since a later read may still show the head
  // between.
  if (pending.length > 0 && pushes.some(({ earlier }) => earlier === announced)) {
    await pushedBack(repo.id, pull.number).set(store.db, { pushes, at: api.now() });
  }
  return undefined;
}
