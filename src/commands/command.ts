import type { Attempt } from "../approval/request.ts";
import type { Effect, ThreadJob } from "../jobs/thread/job.ts";

/** One `/kotharo` line of a comment. */
export interface Said {
  /** `attempt.source` is unique to the line, so it serves as the key of whatever the command makes. */
  attempt: Attempt;
  /** What follows the command's name, split at spaces, in the case it was typed. */
  words: string[];
  /** The same, unsplit. */
  rest: string;
}

export interface Command {
  name: string;
  /** Each way to type it, after `/kotharo `, with what it does. `/kotharo help` and the manual are made from these. */
  usage: { syntax: string; does: string; who: Audience }[];
  /** The thread's job turns away those without write access, unless the command is open to `anyone` or judges `approvers` itself. */
  who: Audience;
  /** May read from GitHub. If it writes there, it must be safe to run twice. */
  run(job: ThreadJob, said: Said): Promise<Effect>;
}

/** `writers` includes bots, which can only comment where they were given access. */
export type Audience = "anyone" | "writers" | "approvers";
