import type { Attempt } from "../../core/approval/request.ts";
import type { Thread } from "../../github/thread.ts";
import { commandsOf } from "../feature.ts";
import type { ThreadContext } from "../gate.ts";
import type { AnswerContext, Effect } from "../requests/open-request.ts";
import type { Services } from "../services.ts";

/** One `/kotharo` line of a comment. */
export interface CommandLine {
  /** `attempt.source` is unique to the line, so it serves as the key of whatever the command makes. */
  attempt: Attempt;
  /** What follows the command's name, split at spaces, in the case it was typed. */
  words: string[];
  /** What follows the command's name, as one string. */
  rest: string;
}

export interface CommandContext extends ThreadContext, AnswerContext {
  readonly thread: Thread;
  /** The command was written between a backup and its restore, and is being run again. */
  readonly isReplay?: boolean;
}

export interface Command {
  name: string;
  /** Each way to type it, after `/kotharo `, for `/kotharo help` and the manual. `who` defaults to the command's. */
  usage: { syntax: string; does: string; who?: Audience | "maintainers" }[];
  /** Who may use it. The engine enforces `writers`. A command for `approvers` must check the person itself. */
  who: Audience;
  /** True if it can only stop something. No check passes while it is pending, and it is run again after a restore. */
  tightens?: boolean;
  /** May read from GitHub. If it writes there, it must be safe to run twice. */
  run(context: CommandContext, said: CommandLine): Promise<Effect>;
}

/** `writers` includes bots, which can only comment where they were given access. */
export type Audience = "anyone" | "writers" | "approvers";

export function findCommand(services: Services, name: string): Command | undefined {
  return commandsOf(services).find((command) => command.name === name);
}
