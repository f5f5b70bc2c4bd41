import { type Ending, endingTexts, type Note } from "../../core/cards/view.ts";
import { NO_SHA, shortName } from "../../core/refs.ts";
import { code, list, short } from "../../core/text.ts";
import { BACKUP_DAYS } from "../shared/backups.ts";
import { allowanceOf } from "./allowance.ts";
import { partsOf, REQUEST_DAYS, type RefFacts, type RefRequest } from "./facts.ts";
import { refText } from "./view.ts";

const NO_BACKUP = "No backup was kept.";
const PARTLY_DONE = "Partly done";
const DONE = { "force-push": "Force-pushed", delete: "Deleted", "move-tag": "Moved", restore: "Restored" };

/** Each way that a ref request can end. The ledger keeps the text, so `done` gives the old tip in full. */
export const endings = {
  done({ id, thread, facts }: Pick<RefRequest, "id" | "thread" | "facts">, more: Note[] = []): Ending {
    const parts = partsOf(id, facts);
    const allowance = allowanceOf(facts);
    const where = thread === undefined ? " in any issue or pull request" : "";
    const orOne = parts.length > 1 ? ", or give a backup's id to undo one" : "";
    const undo = `To undo this within ${BACKUP_DAYS} days, comment ${code(`/kotharo restore ${id}`)}${where}${orOne}.`;
    const texts = endingTexts([
      changedText(parts, facts),
      ...(allowance ? [`No yes was needed: ${allowance.reason}.`] : []),
      facts.backup ? { card: undo, page: "" } : NO_BACKUP,
      ...more,
    ]);
    return { state: "done", label: DONE[facts.kind], ...texts, ...undoOf(id, facts) };
  },

  /** The refs were being changed one at a time, and only the first `written` were. */
  partly({ id, facts }: Pick<RefRequest, "id" | "facts">, written: number, why: string): Ending {
    const parts = partsOf(id, facts);
    const kept = list(
      parts.slice(written).map(({ swap }) => `the ${refText(swap.ref)}`),
      parts.length,
    );
    const undo = `To undo a change within ${BACKUP_DAYS} days, comment ${code("/kotharo restore")} with its backup's id.`;
    const texts = endingTexts([
      `GitHub would only change these refs one at a time. ${changedText(parts.slice(0, written), facts)} ${why} So nothing was written to ${kept}. If the rest is still wanted, ask for it again.`,
      facts.backup ? { card: undo, page: "" } : NO_BACKUP,
    ]);
    return { state: "closed", label: PARTLY_DONE, ...texts, ...undoOf(id, facts) };
  },

  moved(facts: RefFacts, ref: string, tip: string): Ending {
    return closed("Out of date", `${movedText(ref, tip)} Nothing was written. ${askAgain(facts)}`);
  },

  expired(facts: RefFacts): Ending {
    return closed("Expired", `It got no yes in ${REQUEST_DAYS} days, so nothing was written. ${askAgain(facts)}`);
  },

  refused(facts: RefFacts, why: string): Ending {
    const remedy = "If another ruleset or branch protection is in the way, an admin can let this app bypass it.";
    return closed("Refused by GitHub", `Nothing was written: ${code(why)}. ${remedy} ${askAgain(facts)}`);
  },

  unsaved(why: string): Ending {
    const text = `The old tip could not be saved, so nothing was written: ${code(why)}. Put that right and ask again`;
    return {
      ...closed("Refused by GitHub", `${text}, or ask in a comment with \`--no-backup\`.`),
      pageText: `${text}.`,
    };
  },

  withdrawn(staging: string): Ending {
    return closed("Withdrawn", `${code(shortName(staging))} was deleted, so nothing was written.`);
  },

  replaced(staging: string): Ending {
    return closed("Replaced", `${code(shortName(staging))} was pushed to again. That push needs a yes of its own.`);
  },
};

/** How a request ends when `ref` is no longer where it was, and the app has changed its first `written` refs. */
export function movedEnding(request: RefRequest, written: number, ref: string, tip = NO_SHA): Ending {
  return written === 0 ? endings.moved(request.facts, ref, tip) : endings.partly(request, written, movedText(ref, tip));
}

function movedText(ref: string, tip: string): string {
  return `The ${refText(ref)} has changed since this was asked, and ${whereNow(tip)}.`;
}

export function changedText(parts: ReturnType<typeof partsOf>, facts: RefFacts): string {
  const sentences = parts.flatMap(({ id, swap }) => [
    `${refNowText(swap.ref, swap.to)}.`,
    swap.from !== NO_SHA && refWasText(swap.from),
    facts.changes.length > 1 && facts.backup && `Its backup is ${code(id)}.`,
  ]);
  return sentences.filter(Boolean).join(" ");
}

/** How the ending of a ref change starts. Without `tip`, only as far as the ref's name. */
export function refNowText(ref: string, tip?: string): string {
  return `The ${refText(ref)} ${tip ? whereNow(tip) : ""}`;
}

export function refWasText(sha: string): string {
  return `It was at ${code(sha)}.`;
}

/** The part of an ending that is about one ref. Empty if the ending does not say that the ref was changed. */
export function textAbout({ state, label, text }: Ending, ref: string): string {
  const parts = state === "done" || label === PARTLY_DONE ? text.split(/(?=The (?:branch|tag) `)/) : [];
  return parts.find((part) => part.startsWith(refNowText(ref))) ?? "";
}

function undoOf(id: string, { backup }: RefFacts): Pick<Ending, "undo"> {
  return backup ? { undo: { backup: id, days: BACKUP_DAYS } } : {};
}

function closed(label: string, text: string): Ending {
  return { state: "closed", label, text };
}

function whereNow(tip: string): string {
  return tip === NO_SHA ? "is gone" : `is now at ${code(short(tip))}`;
}

function askAgain({ staged }: RefFacts): string {
  return `If it is still wanted, ${staged ? `push to ${code(shortName(staged.ref))}` : "ask"} again.`;
}
