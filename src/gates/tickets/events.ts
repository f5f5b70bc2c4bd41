import type { EventHandlers, Payload } from "../../engine/events/handlers.ts";
import { ofRepo, sendInput } from "../../engine/subjects.ts";
import { personOf } from "../../github/actors.ts";
import { findRepo } from "../../store/repos.ts";
import { TICKET, type TicketInput } from "./inputs.ts";

type FieldEdit = Pick<TicketInput, "field" | "before" | "after" | "viaApp">;

/** People's edits are passed on too, so that an undo can leave them alone. */
export const ticketEvents: EventHandlers = {
  async issues(payload, arrival) {
    const { issue, sender } = payload;
    if (issue.pull_request) return;

    // If the app is also in the issue's new repo, that repo gets its own webhook and asks there.
    if (payload.action === "transferred" && (await findRepo(arrival.db, payload.changes.new_repository.id))?.active)
      return;

    const origin = { kind: "ticket", by: personOf(sender), at: Date.parse(issue.updated_at) } as const;
    for (const edit of editsOf(payload)) {
      const key = `${arrival.deliveryId}:${edit.field}`;
      await sendInput(arrival, ofRepo(TICKET, arrival.repo, issue.number), key, { ...origin, ...edit });
    }
  },
};

function editsOf(payload: Payload<"issues">): FieldEdit[] {
  const { issue } = payload;
  switch (payload.action) {
    case "opened": {
      const from = payload.changes?.old_repository?.full_name;
      if (from) return [{ field: "transferred", before: from, after: payload.repository.full_name }];
      return [{ field: "created", before: null, after: issue.title, viaApp: issue.performed_via_github_app?.slug }];
    }
    case "edited":
      return (["title", "body"] as const).flatMap((field) => {
        const change = payload.changes?.[field];
        return change ? [{ field, before: change.from ?? "", after: issue[field] ?? "" }] : [];
      });
    case "closed":
      return [{ field: "state", before: "open", after: "closed" }];
    case "reopened":
      return [{ field: "state", before: "closed", after: "open" }];
    case "assigned":
      return payload.assignee ? [{ field: "assignee", before: null, after: payload.assignee.login }] : [];
    case "unassigned":
      return payload.assignee ? [{ field: "assignee", before: payload.assignee.login, after: null }] : [];
    case "milestoned":
      return [{ field: "milestone", before: null, after: String(payload.milestone.number) }];
    case "demilestoned":
      return payload.milestone ? [{ field: "milestone", before: String(payload.milestone.number), after: null }] : [];
    case "transferred":
      return [{ field: "removed", before: issue.title, after: payload.changes.new_repository.full_name }];
    case "deleted":
      return [{ field: "removed", before: issue.title, after: null }];
    default:
      return [];
  }
}
