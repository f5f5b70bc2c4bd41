import { sessionNote } from "../../core/policy/levels.ts";
import { describeError } from "../../github/errors.ts";
import { findServer } from "../credentials.ts";
import { findProject } from "../git.ts";
import { loadLocalPolicy } from "../layers.ts";

const HOW_TO_ASK = [
  "To ask, run one of these. Each prints a link for the person, then waits:",
  "- `kotharo ask force-push <branch>`, `ask delete-branch <name>`, `ask delete-tag <name>`, `ask move-tag <name> <sha>`: Kotharo makes the change after the yes.",
  "- `kotharo ask merge <number>`: after the yes, merge it yourself.",
  "- `kotharo ask grant rewrite <branch> to me`: one yes for a feature branch that you will amend or rebase more than once. Plain `git push --force` then works until its pull request ends.",
  "Add `--why <text>`. Exit code 0 is a yes, 2 a no with its reason, and 3 no answer yet: go on with `kotharo wait <id>`.",
  "For anything else, just run the command. The hook has the person asked, and tells you if you must wait.",
];

/** The note that opens a session with hooks. Unlike `kotharo note`, it teaches how to ask, at every level. */
export async function hookNote(cwd: string): Promise<string> {
  const lines = await loadLocalPolicy({}, findProject(cwd)).then(
    ({ policy }) => [
      sessionNote(policy, { hasHooks: true }),
      ...(findServer(process.env)
        ? HOW_TO_ASK
        : ["Kotharo's hook stops a command that needs a yes, and says what to do next."]),
    ],
    (error: unknown) => [`Kotharo could not read its settings, so ask before every action. ${describeError(error)}`],
  );
  return [...lines, "Never answer a request yourself: no `/kotharo approve`, and no approving review."].join("\n");
}
