import { describeError } from "../../github/errors.ts";
import { sessionNote } from "../../policy/levels.ts";
import { loadPolicy } from "./layers.ts";
import type { TeamOption } from "./team.ts";

/** Always exits 0: Claude Code gives a `SessionStart` hook's output to Claude only then. */
export async function note(options: TeamOption): Promise<void> {
  const text = await loadPolicy(options).then(
    ({ policy }) => sessionNote(policy),
    (error: unknown) => `Kotharo could not read its settings, so ask before every action. ${describeError(error)}`,
  );
  if (text) console.log(text);
}
