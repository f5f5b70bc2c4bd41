import { holdingFreeze } from "../approval/decide.ts";
import { needsPasskey, standingDenials } from "../approval/denials.ts";
import { mayPass } from "../approval/request.ts";
import type { Problem } from "../policy/policy.ts";
import { code, list, paragraphs } from "../text.ts";
import { approvers, renderSummary, STATE_LABELS } from "./card.ts";
import { approveCommands } from "./needs.ts";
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
  /** Names the thread and request. GitHub sends it back with a button press, which for a fork names no pull request. */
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

/** One of the open pull requests whose head has this check. It has no view until the app has read it. */
export interface Sharer {
  thread: number;
  view?: View;
  /** The errors in the settings files that the pull request changes. */
  errors: Problem[];
}

/** A check belongs to a commit, so it passes only if every pull request with that head is approved. */
export function sharedCheck(sharers: Sharer[]): Check | undefined {
  const [approved, blocked, denied, waiting] = (["approved", "blocked", "denied", "waiting"] as const).map((state) =>
    sharers.find(({ view }) => view?.verdict.state === state || (state === "approved" && mayPass(view?.verdict.state))),
  );
  const shown = blocked ?? denied ?? approved ?? waiting;
  if (!shown?.view) return undefined;
  const others = sharers
    .filter((other) => other !== shown && !mayPass(other.view?.verdict.state))
    .map(({ thread }) => thread);
  const check = mergeCheck(shown.view, shown.thread, shown.errors);
  if (sharers.length === 1 || (shown === approved && others.length === 0)) return check;
  if (shown !== approved) {
    const all = numbers(sharers.map(({ thread }) => thread));
    const summary = paragraphs(
      `${all} share this head, and each needs its own yes. This is #${shown.thread}.`,
      check.summary,
    );
    return { ...check, summary, buttons: ["recheck"] };
  }
  return heldCheck(
    `Waiting for a yes on ${numbers(others)}`,
    `#${shown.thread} is approved, but its head is also that of ${numbers(others)}. A check belongs to a commit, so a pass would open them all.`,
    `Approve or close ${numbers(others)}.`,
    shown.view.url,
    shown.thread,
  );
}

export function groupCheck(pulls: number[], unapproved: number[], url: string): Check {
  if (unapproved.length === 0) {
    const summary = "Every pull request in this group has a yes.";
    return { conclusion: "success", title: `Approved: ${numbers(pulls)}`, summary, url, buttons: [] };
  }
  const summary = `This group holds ${numbers(pulls)}. Get a yes for ${numbers(unapproved)}, then add it to the queue again.`;
  return { conclusion: "failure", title: `No yes for ${numbers(unapproved)}`, summary, url, buttons: [] };
}

/** `freeze` is Markdown that says who froze the repo. */
export function frozenGroupCheck(held: number[], freeze: string, url: string): Check {
  const summary = `${freeze}. Add ${numbers(held)} to the queue again after the thaw, or after an admin's release.`;
  return { conclusion: "failure", title: "Frozen", summary, url, buttons: [] };
}

export function changedInGroupCheck(pull: number, url: string): Check {
  const summary = paragraphs(
    `Merged at its place in the queue, #${pull} would make changes that its approved diff did not show, such as undoing a pull request ahead of it.`,
    `Once those ahead have merged, update the branch of #${pull} and look at its diff again. Then add it to the queue.`,
  );
  return { conclusion: "failure", title: `#${pull} would change more than was approved`, summary, url, buttons: [] };
}

export function unreadableGroupCheck(url: string): Check {
  const summary = paragraphs(
    "GitHub does not show which pull requests are in this merge group, so their yeses cannot be checked.",
    "Add the pull request to the queue again. It keeps its yes.",
  );
  return { conclusion: "failure", title: "The merge group cannot be read", summary, url, buttons: [] };
}

/** Takes the place of a pass that a pull request left behind. */
export function leftBehindCheck(thread: number, url: string): Check {
  return heldCheck(
    "No open pull request has a yes for this commit",
    `The yes for this commit was given in #${thread}, which has since been closed, retargeted or pushed to.`,
    "Open a pull request to ask again.",
    url,
    thread,
  );
}

export function movingBaseCheck(base: string, url: string, thread: number): Check {
  return heldCheck(
    "Its base branch is being moved",
    `An approved request moves ${code(base)} in a way that may change what this merge would do.`,
    "It is judged again once the branch has moved. If this stays, press Recheck.",
    url,
    thread,
  );
}

function numbers(pulls: number[]): string {
  return list(pulls.map((number) => `#${number}`));
}

function mergeCheck(view: View, thread: number, annotations: Problem[]): Check {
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
      const label = holdingFreeze(view.verdict) ? "Frozen" : STATE_LABELS.waiting;
      const title = `${label}: ${passkey ? "it needs a passkey" : approveCommands(view)[0]}`;
      const buttons: Button[] = passkey ? ["deny", "recheck"] : ["approve", "deny", "recheck"];
      return { ...shown, conclusion: "action_required", title, buttons };
    }
    case "allowed":
      return { ...shown, conclusion: "success", title: STATE_LABELS.allowed, buttons: ["deny", "recheck"] };
    case "approved": {
      const title = `Approved by ${list(approvers(view.verdict), 3)}`;
      return { ...shown, conclusion: "success", title, buttons: ["deny", "recheck"] };
    }
  }
}

/** A check that holds for a reason other than a missing answer. */
export function heldCheck(title: string, why: string, next: string, url: string, thread?: number): Check {
  const ticket = thread === undefined ? undefined : { thread };
  const buttons: Button[] = ticket ? ["recheck"] : [];
  return { conclusion: "action_required", title, summary: paragraphs(why, next), url, buttons, ticket };
}
