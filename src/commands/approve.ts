import { aimBare, aimNamed, looksLikeHandle } from "../approval/target.ts";
import { sayYes } from "../jobs/thread/answer.ts";
import type { Command } from "./command.ts";
import { wordsOf } from "./parse.ts";

export const approve: Command = {
  name: "approve",
  who: "approvers",
  usage: [
    { syntax: "approve [sha or id]", does: "says yes to what the card lists, or to its next stop", who: "approvers" },
    {
      syntax: "approve [sha or id] <item>…",
      does: "says yes to the stops or risk gates that it names",
      who: "approvers",
    },
    { syntax: "approve [sha or id] all", does: "says yes to everything but risk gates", who: "approvers" },
  ],

  run(job, { attempt, rest }) {
    const words = wordsOf(
      rest
        .toLowerCase()
        .replace(/[`,]|[.!]$/g, " ")
        .replace(/risk ?: /g, "risk:"),
    );
    const handle = words.find(looksLikeHandle);
    const names = words.filter((word) => word !== handle);
    const naming = job.live.filter(({ question }) => question.items.some(({ id }) => names.includes(id)));
    const aim = handle
      ? aimNamed(job.live, handle, attempt.at)
      : aimBare(naming.length > 0 ? naming : job.live, attempt.at, job.justEnded);
    return sayYes(job, attempt, aim, names);
  },
};
