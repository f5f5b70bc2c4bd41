import { standingYeses } from "../../core/approval/request.ts";
import { takeBack } from "../requests/answer.ts";
import type { Command } from "./command.ts";
import { namedRequests } from "./named.ts";

export const revoke: Command = {
  name: "revoke",
  who: "approvers",
  tightens: true,
  usage: [
    { syntax: "revoke [sha or id]", does: "takes back your own yes or denial" },
    { syntax: "revoke [sha or id] <login>", does: "lifts someone else's denial, if you are an admin" },
  ],

  async run(context, line) {
    const { requests, others } = await namedRequests(context, line);
    const word = others[0]?.replace(/^@/, "").toLowerCase();
    // The word names a person only if they have answered. Any other word is a remark, which must not stop the revoke.
    const answered = requests.some(({ answers }) => answers.some(({ by }) => by.login.toLowerCase() === word));
    const ownYes = requests.some(({ answers }) =>
      standingYeses(answers).some(({ by }) => by.id === line.attempt.by.id),
    );
    return takeBack(context, line.attempt, requests, answered || !ownYes ? word : undefined);
  },
};
