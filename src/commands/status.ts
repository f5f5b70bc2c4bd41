import { isObserved } from "../jobs/context.ts";
import type { ThreadJob } from "../jobs/thread/job.ts";
import { viewOf } from "../jobs/thread/judge.ts";
import { renderStatus } from "../views/card.ts";
import { code, count, paragraphs } from "../views/text.ts";
import type { Command } from "./command.ts";

const MOST_SHOWN = 5;

export const status: Command = {
  name: "status",
  who: "anyone",
  usage: [{ syntax: "status", does: "says what waits here, and why", who: "anyone" }],

  async run(job) {
    const more = job.live.length - MOST_SHOWN;
    return {
      reply: paragraphs(
        ...job.live.slice(0, MOST_SHOWN).map((live) => renderStatus(viewOf(job, live))),
        more > 0 && `And ${count(more, "more request")}, each with its card above.`,
        job.live.length === 0 && `Nothing waits for an answer here${whyNothing(job)}.`,
      ),
    };
  },
};

function whyNothing(job: ThreadJob): string {
  const { pull } = job.thread;
  if (isObserved(job)) return ": `KOTHARO_OBSERVE` has the app only record in this repo";
  if (!pull) return "";
  return pull.state === "open"
    ? `: ${code(pull.base)} is not a long-lived branch`
    : `: this pull request is ${pull.state}`;
}
