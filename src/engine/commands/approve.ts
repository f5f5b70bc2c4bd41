import type { Attempt } from "../../core/approval/request.ts";
import { aimBare, aimNamed, BEFORE_THE_CARD, looksLikeHandle, withHandle } from "../../core/approval/target.ts";
import { findComment } from "../../github/thread.ts";
import { gateOf } from "../feature.ts";
import { sayYes } from "../requests/answer.ts";
import { FEW_REQUESTS, type OpenRequest } from "../requests/open-request.ts";
import { findCard } from "../thread/cards.ts";
import type { Command, CommandContext } from "./command.ts";
import { wordsOf } from "./parse.ts";

export const approve: Command = {
  name: "approve",
  who: "approvers",
  usage: [
    { syntax: "approve [sha or id]", does: "says yes to what the card lists, or to its next stop" },
    { syntax: "approve [sha or id] <item>…", does: "says yes to the stops or risk gates that it names" },
    { syntax: "approve [sha or id] all", does: "says yes to everything but risk gates" },
  ],

  async run(context, { attempt, rest }) {
    const unpunctuated = rest.toLowerCase().replace(/[`,]|[.!]$/g, " ");
    const words = wordsOf(unpunctuated.replace(/risk ?: /g, "risk:"));
    const handle = words.find(looksLikeHandle);
    const names = words.filter((word) => word !== handle);
    const { requests } = context;
    const isNamed = handle && withHandle(await requests.named(handle), handle).length > 0;
    const open = isNamed ? requests.loaded : await requests.upTo(FEW_REQUESTS);
    const naming = open.filter(({ question }) => question.items.some(({ id }) => names.includes(id)));
    const rivals = requests.justEnded + requests.open.length - open.length;
    const aim = handle
      ? aimNamed(open, handle, attempt.at)
      : aimBare(naming.length > 0 ? naming : open, attempt.at, rivals);
    if (!handle && "revision" in aim && !answersCard(context, attempt, aim.candidate))
      return sayYes(context, attempt, { candidate: aim.candidate, why: BEFORE_THE_CARD }, names);
    return sayYes(context, attempt, aim, names);
  },
};

/**
 * A bare approve names no request, so it has to stand below that request's card. A pull request is exempt: the thread
 * itself is what the yes is about, and its check shows the items before its card does.
 */
function answersCard(context: CommandContext, { nodeId }: Attempt, { request }: OpenRequest): boolean {
  if (gateOf(context, request).pullRequest) return true;
  const [card, yes] = [findCard(context, request), findComment(context.thread, nodeId)];
  return card !== undefined && yes !== undefined && card.id < yes.id;
}
