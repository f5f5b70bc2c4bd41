import type { Comment } from "../github/thread.ts";
import type { CommandInput } from "../jobs/subjects.ts";
import type { Parsed } from "./parse.ts";

export type Written = Pick<Comment, "id" | "nodeId" | "by" | "at">;

/** One input for each command of a comment. Its source is its key, whether a webhook or a later reading finds it. */
export function commandInputs(comment: Written, parsed: Parsed, viaApp: boolean): CommandInput[] {
  const { id, nodeId, by, at } = comment;
  return ("why" in parsed ? [parsed] : parsed).map((typed, line) => ({
    kind: "command",
    order: [id, line],
    attempt: { source: commandSource(id, line), by, via: "comment", viaApp, at, nodeId },
    typed,
  }));
}

export function commandSource(commentId: number, line: number): string {
  return `comment:${commentId}:${line}`;
}
