import type { Verdict } from "../../core/approval/decide.ts";
import type { Item } from "../../core/approval/request.ts";
import { approvers } from "../../core/cards/card.ts";
import { problemLine } from "../../core/cards/settings.ts";
import type { Description, Ending, Note, Section } from "../../core/cards/view.ts";
import type { Lane, Stop } from "../../core/policy/actions.ts";
import type { Problem } from "../../core/policy/policy.ts";
import { bullets, code, count, list, nameOf, paragraphs, short } from "../../core/text.ts";
import type { Pull } from "../../github/pull.ts";
import type { ChangeImpact } from "../shared/impact/impact.ts";

const STOP_QUESTIONS: Record<Stop, string> = {
  scope: "Is this the right scope?",
  design: "Is this the right design?",
  plan: "Is this the right plan?",
  ship: "Ship it?",
};

export function stopItem(stop: Stop): Item {
  return { id: stop, action: "merge", kind: "stop", text: STOP_QUESTIONS[stop], survives: stop !== "ship" };
}

export function mergeItem(pull: Pull, base: string, deletesBranch: boolean): Item {
  const size =
    base === pull.base
      ? `${count(pull.commits, "commit")} and ${count(pull.changedFiles, "file")}`
      : "with the stack below it";
  const then = deletesBranch ? `, then delete ${code(pull.branch)}` : "";
  return { id: "merge", action: "merge", kind: "plain", text: `Merge ${code(short(pull.head))} (${size})${then}` };
}

/** `lane` is set only if the pull request's lane has stops. */
export function describeMerge(
  pull: Pull,
  base: string,
  lane: Lane | undefined,
  found: ChangeImpact,
  handoff: Section | undefined,
  mentionsDeletion: boolean,
): Description {
  const branch = pull.fork ? `${pull.fork.owner}:${pull.branch}` : pull.branch;
  return {
    title: `merge ${code(branch, 100)} into ${code(base, 100)}`,
    names: [branch, base],
    requester: pull.author,
    notes: [
      ...found.notes,
      ...(lane ? [stopsNote(lane)] : []),
      ...(mentionsDeletion ? [`A yes also covers deleting ${code(pull.branch, 100)} once it is merged.`] : []),
      ...(pull.draft ? ["This is a draft. A yes stands for as long as the change stays the same."] : []),
    ],
    sections: [...found.sections, ...(handoff ? [handoff] : [])],
    summary: `${code(pull.title)}, opened by ${nameOf(pull.author)}`,
  };
}

function stopsNote(lane: Lane): Note {
  const stops = `The ${lane} lane has stops. Each yes passes the next one`;
  return { card: `${stops}; add \`all\` to pass them at once.`, page: `${stops}.` };
}

export function brokenSettings(errors: Problem[]): string | undefined {
  if (errors.length === 0) return undefined;
  return paragraphs(
    "It would break the settings, so no answer can release it. Push a fix for this:",
    bullets(errors.map(problemLine), 10),
  );
}

export function mergeEnding(pull: Pull | undefined, approved: boolean, verdict: Verdict | undefined): Ending {
  if (pull?.state !== "merged")
    return { state: "closed", label: "Closed", text: "It was closed without a merge. Reopen it to ask again." };
  const merged = `Merged${pull.mergedBy ? ` by ${nameOf(pull.mergedBy)}` : ""} at ${code(short(pull.head))}`;
  const landing = { landed: pull.mergeCommit, mergedBy: pull.mergedBy };
  const withoutYes = `${merged}, which had no yes of its own.`;
  if (!approved || !verdict) return { ...landing, state: "closed", label: "Merged without a yes", text: withoutYes };
  const text = verdict.allowance
    ? `${merged}. No yes was needed: ${verdict.allowance.reason}.`
    : `${merged}, after a yes from ${list(approvers(verdict).map((login) => nameOf({ login })))}.`;
  return { ...landing, state: "done", label: "Merged", text };
}
