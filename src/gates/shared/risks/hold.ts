import { parseCard } from "../../../core/cards/parse-card.ts";
import { code, nameOf, paragraphs } from "../../../core/text.ts";
import type { Command } from "../../../engine/commands/command.ts";
import { recordInLedger } from "../../../engine/context.ts";
import { gateOf } from "../../../engine/feature.ts";
import { enqueueInheriting } from "../inherited/enqueue.ts";
import { isHold, nextHoldId } from "./risks.ts";
import { addRisks, risksOf } from "./table.ts";

const MOST_HOLDS = 20;

export const hold: Command = {
  name: "hold",
  who: "writers",
  tightens: true,
  usage: [
    { syntax: "hold <reason>", does: "adds a risk gate, which holds merges and deploys until it is approved by name" },
  ],

  async run(context, { attempt, rest }) {
    const { repo, thread } = context;
    const gates = context.requests.open.map((request) => gateOf(context, request));
    // A deployment that waited here during a restore's gap may have ended since.
    const hadDeploy =
      context.isReplay &&
      [...thread.comments, ...thread.watched.values()].some(
        ({ ours, body }) => ours && parseCard(body)?.title.startsWith("deploy "),
      );
    if (!thread.pull && !hadDeploy && !gates.some(({ requests }) => requests.gate === "deploy")) {
      return {
        reply:
          "🚫 There is no merge or deploy to hold here. To hold a ticket's pull requests, give it a label such as `risk:billing`.",
      };
    }
    const holds = (await risksOf(context.store.db, repo.id, thread.number)).filter(({ id }) => isHold(id));
    if (thread.pull && holds.length >= MOST_HOLDS) {
      return { reply: `🚫 A pull request can have at most ${MOST_HOLDS} holds. Use \`/kotharo deny\` to stop it.` };
    }

    const id = nextHoldId(holds);
    const text = `${nameOf(attempt.by)} put it on hold${rest ? `: ${code(rest)}` : ""}`;
    const isUnheld = thread.pull?.state === "open" && !gates.some(({ pullRequest }) => pullRequest);
    return {
      rereads: true,
      reply: paragraphs(
        `✋ ${text}. Only ${code(`/kotharo approve ${id}`)} releases it.`,
        isUnheld &&
          `⚠️ That does not stop this merge: Kotharo holds none into ${code(thread.pull?.base ?? "")}. To stop it, make the pull request a draft.`,
      ),
      async write(session) {
        const { db } = session;
        await enqueueInheriting(context, session, repo, thread.number);
        await addRisks(db, repo.id, thread.number, [{ id, text }]);
        await recordInLedger(context, db, {
          event: "held",
          thread: thread.number,
          action: "pass-risk-gate",
          actor: attempt.by,
          sha: thread.pull?.head,
          detail: `${text}.`,
        });
      },
    };
  },
};
