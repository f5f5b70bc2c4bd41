import { renderStatus } from "../../core/cards/card.ts";
import { code, count, paragraphs } from "../../core/text.ts";
import { isObserved } from "../context.ts";
import type { ThreadContext } from "../gate.ts";
import { freezeItemOf } from "../requests/freeze.ts";
import { viewOf } from "../requests/judge.ts";
import { FEW_REQUESTS } from "../requests/open-request.ts";
import type { Command } from "./command.ts";

export const status: Command = {
  name: "status",
  who: "anyone",
  usage: [{ syntax: "status", does: "says what waits here, and why" }],

  async run(job) {
    const shown = (await job.requests.upTo(FEW_REQUESTS)).slice(0, FEW_REQUESTS);
    const more = job.requests.open.length - shown.length;
    const freeze = await freezeItemOf(job);
    return {
      reply: paragraphs(
        freeze && `❄️ ${freeze.text}.`,
        ...shown.map((open) => renderStatus(viewOf(job, open))),
        more > 0 && `And ${count(more, "more request")}, each with its card above.`,
        shown.length === 0 && `Nothing waits for an answer here${whyNothing(job)}.`,
      ),
    };
  },
};

function whyNothing(context: ThreadContext): string {
  const { pull } = context.thread;
  if (isObserved(context)) return ": `KOTHARO_OBSERVE` has the app only record in this repo";
  if (!pull) return "";
  return pull.state === "open"
    ? `: ${code(pull.base)} is not a long-lived branch`
    : `: this pull request is ${pull.state}`;
}
