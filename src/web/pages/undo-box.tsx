import { atLeast } from "../../core/approval/person.ts";
import type { Ending } from "../../core/cards/view.ts";
import { DAY_MS } from "../../core/time.ts";
import { Button, Form } from "./controls.tsx";
import { type Html, Panel } from "./parts.tsx";
import type { RequestProps } from "./request.tsx";

/** Offered to writers for as long as the request's backup is kept. */
export function UndoBox(props: RequestProps & { ending: Ending }): Html | null {
  const { visitor, request, repo, standing, now, ending } = props;
  const until = ending.undo && request.changedAt + ending.undo.days * DAY_MS;
  if (!until || now >= until || !repo.active || !atLeast(standing.role, "write")) return null;
  return (
    <Panel title="Changed your mind?">
      <Form visitor={visitor} action={`/requests/${request.id}/undo`}>
        <Button class="btn-block" label="Undo" />
        <p class="muted small">
          Unless a grant covers going back, you see what it would lose before you approve it. Possible until{" "}
          <span class="nowrap">{new Date(until).toISOString().slice(0, 10)}</span>.
        </p>
      </Form>
    </Panel>
  );
}
