import { standingDenials } from "../../approval/denials.ts";
import { editTicket, readTicket } from "../../github/tickets.ts";
import { dirty, ofRepo } from "../../jobs/subjects.ts";
import type { ThreadJob } from "../../jobs/thread/job.ts";
import { describeTicket, KEPT, undoneEnding } from "../../views/ticket.ts";
import type { Gate } from "../gate.ts";
import { type Change, historySlot, inOrder, planUndo, type TicketFacts, type Undo } from "./changes.ts";

export const ticketGate: Gate<TicketFacts> = {
  async read(job, request) {
    const changes = inOrder(await changesOf(job)).filter(({ agent }) => agent);
    const upTo = changes.reduce((last, { seq }) => Math.max(last, seq), 0);
    const text = "Keep these changes. A denial undoes them, except where someone has since changed the same thing";
    return {
      question: {
        content: `changes up to ${upTo}`,
        handle: request.id,
        items: [{ id: "change-ticket", action: "change-ticket", kind: "plain", text }],
        involved: [...new Set(changes.map(({ by }) => by.id))].map((id) => ({ id, as: "requester" })),
      },
      description: describeTicket(changes),
      facts: { upTo },
      sha: null,
    };
  },

  async carryOut(job, request, verdict) {
    const [denial] = standingDenials(verdict);
    if (!denial) return verdict.state === "approved" ? KEPT : undefined;

    const { api, repo } = job;
    const ticket = await readTicket(api, repo, request.thread);
    // A change that came after the card was read gets a request of its own, and until then is left alone.
    const changes = (await changesOf(job)).map((change) => ({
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

  async tidy(job, request) {
    if (job.thread.exists) await dirty(job.store, [ofRepo("ticket", job.repo, request.thread)]);
  },
};

async function changesOf({ store, repo, thread }: ThreadJob): Promise<Change[]> {
  return (await historySlot(repo.id, thread.number).get(store.db))?.changes ?? [];
}
