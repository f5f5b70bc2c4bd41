import { standingDenials } from "../../core/approval/denials.ts";
import type { Gate, ThreadContext } from "../../engine/gate.ts";
import { enqueue, ofRepo } from "../../engine/subjects.ts";
import { editTicket, readTicket } from "../../github/tickets.ts";
import {
  inOrder,
  planUndo,
  type TicketChange,
  type TicketRequest,
  ticketHistory,
  ticketRequests,
  type Undo,
} from "./changes.ts";
import { TICKET } from "./inputs.ts";
import { describeTicket, KEPT, undoneEnding } from "./view.ts";

export const ticketGate: Gate<TicketRequest, ThreadContext> = {
  requests: ticketRequests,

  async read(context, request) {
    const changes = inOrder(await changesOf(context)).filter(({ agent }) => agent);
    const upTo = changes.reduce((last, { seq }) => Math.max(last, seq), 0);
    const text = "Keep these changes. A denial undoes them, except where someone has since changed the same thing";
    return {
      question: {
        content: `changes up to ${upTo}`,
        handle: request.id,
        items: [{ id: "change-ticket", action: "change-ticket", kind: "plain", text }],
        involved: [...new Set(changes.map(({ by }) => by.id))].map((id) => ({ id, as: "requester" })),
        scope: {
          authorIds: changes.map(({ by }) => by.id),
          byAgent: true,
          notAbout: ["paths", "branches", "environments"],
        },
        dangers: [],
      },
      description: describeTicket(changes),
      facts: { upTo },
      sha: null,
    };
  },

  async carryOut(context, request) {
    const { verdict } = request.decision;
    const [denial] = standingDenials(verdict);
    if (!denial) return verdict.state === "approved" ? KEPT : undefined;

    const { api, repo } = context;
    const ticket = await readTicket(api, repo, request.thread);
    // A change that came after the card was read gets a request of its own, and until then is left alone.
    const changes = (await changesOf(context)).map((change) => ({
      ...change,
      agent: change.agent && change.seq <= request.facts.upTo,
    }));
    const undos: Undo[] = [];
    for (const undo of planUndo(changes, ticket)) {
      const done = !undo.edit || (await editTicket(api, repo, request.thread, undo.edit));
      undos.push(done ? undo : { ...undo, outcome: "impossible" });
    }
    return undoneEnding(denial, undos);
  },

  async tidy(context, request) {
    if (context.thread.exists) await enqueue(context.store, [ofRepo(TICKET, context.repo, request.thread)]);
  },
};

async function changesOf({ store, repo, thread }: ThreadContext): Promise<TicketChange[]> {
  return (await ticketHistory(repo.id, thread.number).get(store.db))?.changes ?? [];
}
