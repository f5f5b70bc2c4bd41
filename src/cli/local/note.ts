import { loadLocalPolicy } from "../../agent/layers.ts";
import type { TeamOption } from "../../agent/team.ts";
import { unaskedActions } from "../../core/policy/describe.ts";
import { sessionNote } from "../../core/policy/levels.ts";
import { describeError } from "../../github/errors.ts";
import { plain } from "./print.ts";

/** Always exits 0: Claude Code gives a `SessionStart` hook's output to Claude only then. */
export async function note(options: TeamOption): Promise<void> {
  const text = await loadLocalPolicy(options).then(
    ({ policy, notice }) =>
      // A profile can only tighten, so a missing one matters only if some action runs unasked.
      [sessionNote(policy), unaskedActions(policy).length > 0 && notice && plain(notice)].filter(Boolean).join("\n"),
    (error: unknown) => `Kotharo could not read its settings, so ask before every action. ${describeError(error)}`,
  );
  if (text) console.log(text);
}
