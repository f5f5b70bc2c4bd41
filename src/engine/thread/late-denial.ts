import type { Answer, Attempt } from "../../core/approval/request.ts";
import { code, nameOf, oneLine } from "../../core/text.ts";
import { answersOf, saveAnswer } from "../../store/answers.ts";
import { recordInLedger } from "../context.ts";
import type { ThreadContext } from "../gate.ts";
import { whyNotAPerson } from "../requests/answer.ts";
import type { Effect } from "../requests/open-request.ts";
import { pullRequestOf } from "./pull-request.ts";

/** Keeps a denial whose pull request was closed or retargeted before the app read it. Undefined for any other denial. */
export async function keepLateDenial(
  context: ThreadContext,
  attempt: Attempt,
  reason?: string,
): Promise<Effect | undefined> {
  const { store, thread } = context;
  const pull = await pullRequestOf(context, thread.number);
  if (pull?.state !== "closed" || attempt.at > pull.changedAt) return undefined;
  // A denial counts even if an app wrote it with their token.
  if (await whyNotAPerson(context, { ...attempt, viaApp: false })) return undefined;
  const known = await answersOf(store.db, pull.id);
  if (attempt.via === "review" && known.some(({ nodeId }) => nodeId === attempt.nodeId)) return undefined;

  const { id, content, sha } = pull;
  const said = { says: "no", content, handle: sha ?? "", reason: reason && oneLine(reason) } as const;
  const denial: Answer = { ...attempt, ...said, covers: [], teams: [] };
  const detail = `Denied just before its request closed${reason ? `: ${code(reason)}` : ""}.`;
  return {
    reply: `⛔ The denial from ${nameOf(attempt.by)} is noted. It holds any request that brings these commits.`,
    async write({ db }) {
      await saveAnswer(db, id, denial);
      const entry = { event: "denied", action: "merge", actor: attempt.by, detail } as const;
      await recordInLedger(context, db, { ...entry, thread: thread.number, requestId: id, sha });
    },
  };
}
