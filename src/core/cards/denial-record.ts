import { z } from "zod";
import type { Verdict } from "../approval/decide.ts";
import { standingDenials } from "../approval/denials.ts";
import { Answer } from "../approval/request.ts";
import { oneLine } from "../text.ts";

// A denial from the web page or a check's button leaves no comment. So the card ends with a hidden record of it, from
// which a database that is restored from an older backup gets it back.

const ClickedDenial = Answer.pick({ source: true, by: true, via: true, at: true, reason: true });
type ClickedDenial = z.infer<typeof ClickedDenial>;

/** These two keep the record within the room that `fitComment` leaves. */
const MOST_DENIALS = 5;
const LONGEST_REASON = 100;

/** It counts only at the very end of a card, where no user's text can stand. */
const RECORD = /<!-- kotharo:denials ([\w+/=]+) -->$/;

/** The text that goes right after an open card's footer. Empty if no such denial stands. */
export function renderDenialRecord(verdict: Verdict): string {
  const denials = standingDenials(verdict)
    .filter(({ nodeId }) => !nodeId)
    .slice(0, MOST_DENIALS)
    .map(({ reason, ...denial }) =>
      ClickedDenial.parse({ ...denial, reason: reason && oneLine(reason, LONGEST_REASON) }),
    );
  if (denials.length === 0) return "";
  return `<!-- kotharo:denials ${Buffer.from(JSON.stringify(denials)).toString("base64")} -->`;
}

export function denialRecordOn(card: string): string | undefined {
  return RECORD.exec(card)?.[0];
}

/** Pass only a record that the app wrote itself: one that someone has edited throws. */
export function parseDenialRecord(record: string): ClickedDenial[] {
  return z.array(ClickedDenial).parse(JSON.parse(Buffer.from(RECORD.exec(record)?.[1] ?? "", "base64").toString()));
}
