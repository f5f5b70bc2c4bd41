import { askToMove, malformed, operands } from "../gates/refs/ask.ts";
import { branchRef } from "../gates/refs/names.ts";
import type { Command } from "./command.ts";

export const forcePush: Command = {
  name: "force-push",
  who: "writers",
  usage: [
    { syntax: "force-push <branch> <sha> [--no-backup]", does: "asks to move a branch to any commit", who: "writers" },
  ],
  async run(job, said) {
    const [branch, to, ...extra] = operands(said);
    if (!branch || !to || extra.length > 0) return malformed(forcePush);
    return askToMove(job, said, { kind: "force-push", ref: branchRef(branch), to });
  },
};
