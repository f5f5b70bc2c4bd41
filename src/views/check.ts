import { needsPasskey, standingDenials } from "../approval/denials.ts";
import type { Problem } from "../policy/policy.ts";
import { approvers, renderSummary, STATE_LABELS } from "./card.ts";
import { approveCommands } from "./needs.ts";
import { list, paragraphs } from "./text.ts";
import type { View } from "./view.ts";

export type Button = "approve" | "deny" | "recheck";

/** Never `neutral` or `skipped`: GitHub takes both for a pass. */
export interface Check {
  conclusion: "action_required" | "failure" | "success";
  title: string;
  summary: string;
  url: string;
  buttons: Button[];
  annotations?: Problem[];
  /** Comes back with a button press. A fork's check run names no pull request, so this has to. */
  ticket?: CheckTicket;
}

export interface CheckTicket {
  thread: number;
  requestId?: string;
  token?: string;
}

export function checkName(pattern: string): string {
  return `Kotharo / ${pattern}`;
}

/** The check for a pull request. `unapproved` are the other open ones with the same head that have no yes. */
export function mergeCheck(view: View, thread: number, annotations: Problem[], unapproved: number[]): Check {
  const ticket = { thread, requestId: view.requestId, token: view.token };
  const shown = { summary: renderSummary(view), url: view.url, ticket };
  switch (view.verdict.state) {
    case "blocked":
      return { ...shown, conclusion: "failure", title: "A settings file is broken", buttons: ["recheck"], annotations };
    case "denied": {
      const deniers = new Set(standingDenials(view.verdict).map(({ by }) => by.login));
      return { ...shown, conclusion: "failure", title: `Denied by ${list([...deniers], 3)}`, buttons: ["recheck"] };
    }
    case "waiting": {
      const passkey = needsPasskey(view.verdict);
      const title = `${STATE_LABELS.waiting}: ${passkey ? "it needs a passkey" : approveCommands(view)[0]}`;
      const buttons: Button[] = passkey ? ["deny", "recheck"] : ["approve", "deny", "recheck"];
      return { ...shown, conclusion: "action_required", title, buttons };
    }
    case "approved": {
      const title = `Approved by ${list(approvers(view.verdict), 3)}`;
      if (unapproved.length === 0) return { ...shown, conclusion: "success", title, buttons: ["deny", "recheck"] };
      const others = list(unapproved.map((number) => `#${number}`));
      return heldCheck(
        `Waiting for a yes on ${others}`,
        `#${thread} is approved, but ${others} has the same head and is not. A check belongs to a commit, so it would open both.`,
        `Approve or close ${others}.`,
        view.url,
        thread,
      );
    }
  }
}

/** A check that holds for a reason other than a missing answer. */
export function heldCheck(title: string, why: string, next: string, url: string, thread?: number): Check {
  const ticket = thread === undefined ? undefined : { thread };
  const buttons: Button[] = ticket ? ["recheck"] : [];
  return { conclusion: "action_required", title, summary: paragraphs(why, next), url, buttons, ticket };
}
