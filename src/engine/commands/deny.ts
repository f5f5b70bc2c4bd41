import { sayNo } from "../requests/answer.ts";
import { keepLateDenial } from "../thread/late-denial.ts";
import type { Command } from "./command.ts";
import { namedRequests } from "./named.ts";

export const deny: Command = {
  name: "deny",
  who: "approvers",
  tightens: true,
  usage: [{ syntax: "deny [sha or id] [reason]", does: "says no to one request, or to all in the thread" }],

  async run(context, line) {
    const { requests, others } = await namedRequests(context, line);
    const reason = others.join(" ") || undefined;
    const late = requests.length === 0 ? await keepLateDenial(context, line.attempt, reason) : undefined;
    return late ?? sayNo(context, line.attempt, requests, reason);
  },
};
