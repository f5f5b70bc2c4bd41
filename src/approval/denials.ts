import type { Verdict } from "./decide.ts";
import type { Answer, Attempt } from "./request.ts";

export function needsPasskey({ items }: Verdict): boolean {
  return items.some(({ needs }) => needs.some(({ rule }) => rule.proof === "passkey"));
}

export function standingDenials({ answers }: Verdict): Answer[] {
  return answers.map(({ answer }) => answer).filter(({ says, withdrawn }) => says === "no" && !withdrawn);
}

/** The denials that a human with write access can lift in this way: their own, and for an admin everyone's. */
export function liftable(verdict: Verdict, attempt: Attempt, admin: boolean): Answer[] {
  const passkey = needsPasskey(verdict);
  if (passkey && attempt.via !== "passkey") return [];
  // A denied check has no Approve button, so this one was pressed before the denial showed.
  if (attempt.via === "button") return [];
  return standingDenials(verdict).filter((denial) => {
    // A review's webhook may come after a newer denial has been read.
    if (attempt.via === "review" && denial.at > attempt.at) return false;
    // A review is lifted where it was made, by replacing or dismissing it. That shows no passkey, though.
    if (denial.via === "review" && !passkey) return false;
    return denial.by.id === attempt.by.id || (admin && attempt.via !== "review");
  });
}
