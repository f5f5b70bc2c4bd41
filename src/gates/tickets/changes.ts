import { z } from "zod";
import { groupBy } from "../../core/lists.ts";
import type { ThreadRequest } from "../../core/request.ts";
import type { Ticket, TicketEdit } from "../../github/tickets.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { type GateRequests, gateRequests } from "../../store/requests.ts";
import { TicketInput } from "./inputs.ts";

/** One change to an issue. Those of people and of other bots are kept only so that an undo leaves them alone. */
export const TicketChange = TicketInput.omit({ kind: true }).extend({
  /** Counts up within the issue, in the order of arrival. */
  seq: z.number(),
  agent: z.boolean(),
});
export type TicketChange = z.infer<typeof TicketChange>;

/** What has happened to an issue since its last request ended. Only the ticket job writes it. */
const History = z.object({
  lastSeq: z.number(),
  requestId: z.string().optional(),
  changes: z.array(TicketChange),
});

const TicketFacts = z.object({
  /** The last change that the card lists. */
  upTo: z.number(),
});
export type TicketFacts = z.infer<typeof TicketFacts>;

/** What a denial does about one field. */
export interface Undo {
  change: TicketChange;
  /** `kept` means that someone else has changed the field since. `impossible` means that GitHub has no way back. */
  outcome: "undone" | "kept" | "impossible";
  /** Missing when the field needs no write. */
  edit?: TicketEdit;
}

export const ticketHistory = checkpoints("thread", "ticket-history", History);

export type TicketRequest = ThreadRequest<TicketFacts>;

export const ticketRequests: GateRequests<TicketRequest> = gateRequests(
  "ticket",
  z.object({ thread: z.number(), facts: TicketFacts }),
);

/** The field that a change is about. Each assignee counts as its own field, and creating an issue as its state. */
export function subjectOf({ field, before, after }: Pick<TicketChange, "field" | "before" | "after">): string {
  return field === "assignee" ? `assignee:${before ?? after}` : field === "created" ? "state" : field;
}

/** Webhooks come in any order. */
export function inOrder(changes: TicketChange[]): TicketChange[] {
  return changes.toSorted((a, b) => a.at - b.at || a.seq - b.seq);
}

/** For each thing that an agent changed, how to take that back without overwriting what anyone did later. */
export function planUndo(changes: TicketChange[], ticket: Ticket): Undo[] {
  return [...groupBy(inOrder(changes), subjectOf).values()].flatMap((group) => {
    const change = group.findLast(({ agent }) => agent);
    return change ? [undoOne(change, group.slice(group.findLastIndex(({ agent }) => !agent) + 1), ticket)] : [];
  });
}

/** `run` holds the agents' changes that came after everyone else's. */
function undoOne(change: TicketChange, run: TicketChange[], ticket: Ticket): Undo {
  const { field } = change;
  if (field === "transferred" || field === "removed") return { change, outcome: "impossible" };
  const created = run.find((one) => one.field === "created");
  if (created) {
    const edit = ticket.state === "open" ? ({ field: "created", from: "open", to: "closed" } as const) : undefined;
    return { change: created, outcome: "undone", edit };
  }
  if (run.length === 0 || field === "created") return { change, outcome: "kept" };

  const login = change.before ?? change.after ?? "";
  const from = field === "assignee" ? (ticket.assignees.includes(login) ? login : null) : ticket[field];
  // Undo each step whose result matches the current value. A mismatch means an edit whose webhook was lost.
  const to = run.reduceRight((value, step) => (step.after === value ? step.before : value), from);
  if (to !== from) return { change, outcome: "undone", edit: { field, from, to } };
  return { change, outcome: run.some(({ before }) => before === from) ? "undone" : "kept" };
}
