import type { Verdict } from "../approval/decide.ts";
import type { Person } from "../approval/person.ts";
import type { EndState, Involved } from "../approval/request.ts";
import type { Policy } from "../policy/policy.ts";

/** Both parts are Markdown. A section is folded unless it is `open`. */
export interface Section {
  title: string;
  body: string;
  open?: boolean;
}

/** What a gate has to say about a request. All text is Markdown. */
export interface Description {
  /** Starts with a verb in lower case: "merge `a` into `b`". */
  title: string;
  /** One line for the web pages, where the thread is not around it. */
  summary?: string;
  requester?: Person;
  notes: string[];
  sections: Section[];
}

export interface Ending {
  state: EndState;
  /** One word or two for the card's heading, such as "Merged" or "Expired". */
  label: string;
  /** Markdown: what happened and, if anything can be done, what. */
  text: string;
}

/** All that is shown of a request. The card, the check, `status` and the web pages are all drawn from it. */
export interface View extends Description {
  requestId: string;
  url: string;
  handle: string;
  /** Changes whenever a plain yes would cover something else. Buttons and pages send it back with their answer. */
  token: string;
  verdict: Verdict;
  involved: Involved[];
  blocker?: string;
  level: Policy["level"];
  policy: string;
  /** It has no card yet. */
  quiet?: boolean;
  ending?: Ending;
}
