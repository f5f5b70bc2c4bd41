import type { Action } from "../../../core/policy/actions.ts";
import { isTag, type Move, NO_SHA } from "../../../core/refs.ts";
import { code, nameOf, short } from "../../../core/text.ts";
import { refText } from "../view.ts";

/** Who did what to a ref. The ledger keeps this, so it gives the old tip in full. */
export function moveText({ ref, from, to, by }: Move, action: Action): string {
  const who = by ? nameOf(by) : "Someone whom GitHub does not name";
  const target = code(short(to));
  if (to === NO_SHA) return `${who} deleted ${refText(ref)}, which was at ${code(from)}.`;
  if (from === NO_SHA) {
    const why = action === "merge" ? ", a commit that was on no other long-lived branch" : "";
    return `${who} made ${refText(ref)} at ${target}${why}.`;
  }
  const verb = action === "force-push" && !isTag(ref) ? "force-pushed" : "moved";
  const why = action === "merge" ? ", with commits that no yes covered" : "";
  return `${who} ${verb} ${refText(ref)} from ${code(from)} to ${target}${why}.`;
}
