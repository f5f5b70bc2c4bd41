import { z } from "zod";
import { Person } from "../../core/approval/person.ts";
import { approvers } from "../../core/cards/card.ts";
import type { Ending } from "../../core/cards/view.ts";
import type { Request } from "../../core/request.ts";
import { code, nameOf, oneLine } from "../../core/text.ts";
import { AskRefused } from "../../engine/ask.ts";
import type { Command } from "../../engine/commands/command.ts";
import type { RepoContext } from "../../engine/context.ts";
import type { Gate } from "../../engine/gate.ts";
import { type RequestLimit, whyTooMany } from "../../engine/requests/limits.ts";
import { type Proposal, requestInThread } from "../../engine/requests/make.ts";
import { findBreach } from "../../store/breaches.ts";
import { type GateRequests, gateRequests } from "../../store/requests.ts";
import { breachUrl } from "../shared/reports/breach.ts";
import { readMissingYes } from "./missing-yes.ts";
import { settle } from "./settle.ts";

const AckFacts = z.object({ breachId: z.string(), reason: z.string(), requester: Person });
type AckRequest = Request<z.infer<typeof AckFacts>>;

export const ackRequests: GateRequests<AckRequest> = gateRequests("ack", z.object({ facts: AckFacts }));

const LIMIT: RequestLimit = { noun: "requests to acknowledge a breach", person: 50, repo: 200 };
const ACKNOWLEDGED: Ending = {
  state: "done",
  label: "Acknowledged",
  text: "The breach is accepted as it is, and stays in the ledger.",
};

export const ackGate: Gate<AckRequest> = {
  requests: ackRequests,
  askerOf: ({ facts }) => facts.requester,

  async read(context, { id, facts }) {
    const breach = await findBreach(context.store.db, facts.breachId);
    if (breach?.settled?.requestId === id) return ACKNOWLEDGED;
    if (breach?.state !== "open")
      return { state: "closed", label: "Settled", text: `The breach is ${breach?.state ?? "gone"} already.` };
    const text = `Accept it after the fact, for the reason ${code(facts.reason)}`;
    const { action, otherItems, scope } = await readMissingYes(context, breach);
    return {
      facts,
      sha: null,
      question: {
        content: breach.id,
        handle: id,
        // The rules of the yes that was missing apply too, so that going round them and accepting it is no shortcut.
        items: [{ id: "acknowledge", action, kind: "plain", role: "admin", text }, ...otherItems],
        involved: [{ id: facts.requester.id, as: "requester" }],
        scope,
      },
      description: {
        title: `acknowledge breach ${code(breach.id)}`,
        requester: facts.requester,
        notes: [`Asked by ${nameOf(facts.requester)}. Nothing is undone.`],
        sections: [
          {
            title: "What happened",
            open: true,
            body: `${breach.text} [See the breach](${breachUrl(context, breach.id)}).`,
          },
        ],
      },
    };
  },

  async carryOut(context, { id, state, facts, decision: { verdict } }) {
    if (state !== "approved") return undefined;
    const actor = verdict.items[0]?.needs.find(({ rule }) => rule.role === "admin")?.by[0];
    const settlement = { by: approvers(verdict), reason: facts.reason, requestId: id };
    await settle(context, facts.breachId, "acknowledged", settlement, actor);
    return ACKNOWLEDGED;
  },
};

export const ack: Command = {
  name: "ack",
  who: "writers",
  usage: [{ syntax: "ack <id> <reason>", does: "asks an admin to accept a breach as it is" }],

  run: (context, { attempt: { source, by, at }, words: [id = "", ...reason] }) =>
    requestInThread(context, ackRequests, source, () =>
      proposeAck(context, { breachId: id.toLowerCase().replace(/[`:,]/g, ""), reason: reason.join(" "), by, at }),
    ),
};

/** Throws `AskRefused` if there is nothing to ask. */
export async function proposeAck(
  { repo, store }: RepoContext,
  { breachId, reason, by, at }: { breachId: string; reason: string; by: Person; at: number },
): Promise<Proposal<AckRequest>> {
  const breach = /^[\da-f]{12}$/.test(breachId) ? await findBreach(store.db, breachId) : undefined;
  if (breach?.repoId !== repo.id)
    throw new AskRefused(
      `this repo has no breach ${code(breachId, 40)}. Copy the whole id from its report or its page.`,
    );
  if (breach.state !== "open") throw new AskRefused(`that breach is ${breach.state} already.`);
  if (!oneLine(reason)) throw new AskRefused("it needs a reason, which the ledger keeps. Say why it can stay.");

  const open = await ackRequests.open(store.db, repo.id);
  // A yes accepts the reason too. Another reason is another request, so that a poor one blocks nobody.
  const same = open.find(({ facts }) => facts.breachId === breachId && facts.reason === oneLine(reason));
  if (same) return same;
  const tooMany = whyTooMany(LIMIT, open, ({ facts }) => facts.requester.id === by.id);
  if (tooMany) throw new AskRefused(tooMany);
  return { repoId: repo.id, sha: null, facts: { breachId, reason: oneLine(reason), requester: by }, createdAt: at };
}
