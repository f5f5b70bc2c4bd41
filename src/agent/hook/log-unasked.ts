import { describeError } from "../../github/errors.ts";
import { git } from "../git.ts";
import { logHandoff } from "../handoff.ts";
import type { HookEvent, HookReply } from "./event.ts";
import type { Finding } from "./finding.ts";
import { oncePerCall } from "./once.ts";
import { stepsOf } from "./steps.ts";
import { byWorkspace, type Workspace } from "./workspace.ts";

/** A pipe into `tail` hides the exit code, so the output is read too. */
const NOT_DONE: Record<string, RegExp> = {
  commit: /^(nothing (added )?to commit|no changes added to commit|fatal: )/m,
  push: /^(error: failed to push|Everything up-to-date|fatal: )/m,
  "open-pr": /^(pull request create failed|a pull request for branch .* already exists)/m,
  "remove-worktree": /^fatal: /m,
};

/** Adds a handoff line for each action of a finished call that ran unasked. */
export async function logUnasked(
  findings: Finding[],
  event: HookEvent & { phase: "after" },
): Promise<HookReply | undefined> {
  try {
    for (const [workspace, own] of await byWorkspace(findings, event.cwd)) {
      const done = stepsOf(own, workspace).unasked.filter(
        ({ action }) =>
          !NOT_DONE[action]?.test(event.output) && !(action === "commit" && committedOnlyTheLog(workspace)),
      );
      if (done.length === 0) continue;
      await oncePerCall(event, workspace.project.root, async () => {
        for (const { action, text } of done) await logHandoff(workspace.project, { action, detail: text });
        return [];
      });
    }
    return undefined;
  } catch (error) {
    return {
      context: `Kotharo could not write the handoff log. ${describeError(error)} Record what ran unasked with \`kotharo log <action>\`.`,
    };
  }
}

/** True if the last commit holds only handoff files. Logging it would change them again, in an endless loop. */
function committedOnlyTheLog({ project, server }: Workspace): boolean {
  const files = server ? "" : git(project.root, ["show", "--name-only", "--format=", "HEAD"], /(?:)/)?.trim();
  return Boolean(files?.split("\n").every((file) => /^docs\/work\/[^/]+\/handoff\.md$/.test(file)));
}
