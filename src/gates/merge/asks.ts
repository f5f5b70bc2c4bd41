import { standingDenials } from "../../core/approval/denials.ts";
import { isOpen, mayPass } from "../../core/approval/request.ts";
import { deniedBy } from "../../core/cards/card.ts";
import { patternsOf } from "../../core/policy/match.ts";
import { code } from "../../core/text.ts";
import { type AskContext, type AskHandler, type AskOf, AskRefused, type NoRequest, runNow } from "../../engine/ask.ts";
import { isObserved } from "../../engine/context.ts";
import { THREAD } from "../../engine/inputs.ts";
import { ofRepo } from "../../engine/subjects.ts";
import { readPullHead } from "../../github/pulls.ts";
import { type MergeRequest, mergeRequestOf } from "../shared/merge-requests.ts";
import { recordAgentWait } from "./agent-wait.ts";
import { havePassed } from "./put-check.ts";

/** A pull request has its request already, so asking only finds it. */
export const mergeAsks: AskHandler<AskOf<"merge">> = {
  isFreezable: () => true,

  ask: (context, { pull }) => currentRequest(context, pull),

  async clearance(context, { pull }) {
    try {
      const found = await currentRequest(context, pull);
      if (!("id" in found)) return { cleared: true, reason: found.reason };
      const [denial] = found.decision ? standingDenials(found.decision.verdict) : [];
      const cleared = found.state === "done" || (mayPass(found.state) && (await havePassed(context, found)));
      return {
        cleared,
        reason: denial
          ? deniedBy(denial)
          : `#${pull} ${cleared ? "has its yes" : "cannot be merged until its check passes"}.`,
      };
    } catch (error) {
      if (error instanceof AskRefused) return { cleared: false, reason: error.message };
      throw error;
    }
  },
};

/** The pull request is judged again first, because the agent may have pushed a moment ago. */
async function currentRequest(context: AskContext, number: number): Promise<MergeRequest | NoRequest> {
  const { api, repo, store, policy } = context;
  const pull = await readPullHead(api, repo, number);
  if (!pull) throw new AskRefused(`This repo has no pull request #${number}. Check the number.`);
  if (pull.isOpen) await recordAgentWait(context, number, pull.head);
  const isJudged = await runNow(context, ofRepo(THREAD, repo, number));
  const request = await mergeRequestOf(store.db, repo, number);
  if (!pull.isOpen) {
    if (request?.state === "done") return request;
    throw new AskRefused(`#${number} is closed or merged, so there is nothing to ask.`);
  }
  if (request && isOpen(request.state)) {
    // A stored yes may be for an earlier head or base, so return it only if freshly judged. Any other state is safe.
    if (!mayPass(request.state) || (isJudged && request.sha === pull.head)) return request;
  } else if (isJudged && (isObserved(context) || patternsOf(policy, repo.defaultBranch, pull.base).length === 0)) {
    const why = isObserved(context)
      ? "`KOTHARO_OBSERVE` has the app only record in this repo"
      : `${code(pull.base)} is not a long-lived branch`;
    return { title: `merge #${number}`, reason: `Kotharo does not hold this merge: ${why}.` };
  }
  throw new AskRefused(`Kotharo is still reading #${number}. Ask again in a moment.`);
}
