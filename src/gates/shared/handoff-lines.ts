import { z } from "zod";
import { checkpoints } from "../../store/checkpoints.ts";

/** One action that ran unasked, for a ticket's handoff file. */
export const HandoffLine = z.object({
  kind: z.literal("line"),
  ticket: z.string(),
  line: z.string(),
  thread: z.number().optional(),
});
export type HandoffLine = z.infer<typeof HandoffLine>;

/** The job that appends these lines to a repo's handoff branch. */
export const HANDOFF_LOG = { name: "handoff", input: HandoffLine };

/** The latest lines, for cards to quote. A new title can change a ticket's key, so they are kept by pull request too. */
export const linesOfTicket = checkpoints("repo", "ticket-handoff", z.array(HandoffLine));
export const linesOfPull = checkpoints("thread", "pull-handoff", z.array(HandoffLine));
