import type { Answer } from "../../core/approval/request.ts";
import type { Ending, View } from "../../core/cards/view.ts";
import type { Request } from "../../core/request.ts";
import type { RequestPlace } from "../../store/requests.ts";
import type { Reading } from "../gate.ts";

/** Where requests are shown and answered. Every request has its web page; a thread adds a card and comments. */
export interface Channel {
  place: RequestPlace;
  /** Fetches the comments that hold a request's card and answers, then calls `readByGate` unless it has ended. */
  read(request: Request, answers: Answer[], readByGate: () => Promise<Reading | Ending>): Promise<Reading | Ending>;
  /** When it first showed the request, if it has. */
  shownAt(request: Request): number | undefined;
  /** Says whether the view is now on show. It may change the request's `card` and `thread`. */
  show(request: Request, view: View): Promise<boolean>;
}

/** The channel of a request without a thread. Its page is drawn from the database, so there is nothing to post. */
export function pageOnly(id: string): Channel {
  return {
    place: { id },
    read: (_request, _answers, readByGate) => readByGate(),
    shownAt: () => undefined,
    show: async () => true,
  };
}
