import { z } from "zod";
import { Person } from "../../core/approval/person.ts";

export const TicketInput = z.object({
  kind: z.literal("ticket"),
  by: Person,
  /** The slug of the app that acted with the person's token. GitHub tells it only of a new issue. */
  viaApp: z.string().optional(),
  /** The issue's own field, and its value on either side. An assignee or a milestone is named by its login or number. */
  field: z.enum(["created", "title", "body", "state", "assignee", "milestone", "transferred", "removed"]),
  before: z.string().nullable(),
  after: z.string().nullable(),
  at: z.number(),
});
export type TicketInput = z.infer<typeof TicketInput>;

/** The job that records the edits of one issue, and asks about those that an agent made. */
export const TICKET = { name: "ticket", input: TicketInput };
