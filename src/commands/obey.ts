import { atLeast } from "../approval/person.ts";
import { describeError, isRefusal } from "../github/errors.ts";
import type { CommandInput } from "../jobs/subjects.ts";
import type { Effect, ThreadJob } from "../jobs/thread/job.ts";
import { code, nameOf } from "../views/text.ts";
import { COMMANDS } from "./index.ts";
import { wordsOf } from "./parse.ts";

/** Runs one command for someone who may use it, or says why not. */
export async function obey(job: ThreadJob, { attempt, typed }: CommandInput): Promise<Effect> {
  const who = nameOf(attempt.by);
  if ("why" in typed)
    return { reply: `🚫 The command from ${who} does not count: ${typed.why}. Write it in a new comment.` };

  const command = COMMANDS.find(({ name }) => name === (typed.name || "help"));
  if (!command) return { reply: `🚫 There is no command ${code(typed.name, 40)}. ${suggestion(typed.name)}` };
  const name = code(`/kotharo ${command.name}`);
  if (command.who === "writers" && !attempt.by.bot && !atLeast(await job.people.role(attempt.by), "write")) {
    return { reply: `🚫 ${name} needs write access to this repo, which ${who} does not have. Ask someone who has it.` };
  }

  try {
    return await command.run(job, { attempt, words: wordsOf(typed.rest), rest: typed.rest });
  } catch (error) {
    // Retrying what GitHub refuses for good would keep every later answer in the thread waiting.
    if (command.who === "approvers" || !isRefusal(error)) throw error;
    return { reply: `🚫 GitHub refused ${name}: ${code(describeError(error))}. Put that right, then write it again.` };
  }
}

function suggestion(typed: string): string {
  const near = COMMANDS.filter(({ name }) => typed.length > 2 && name.startsWith(typed.slice(0, 2)));
  const guess = near.length === 1 && near[0] ? `Did you mean ${code(`/kotharo ${near[0].name}`)}? ` : "";
  return `${guess}\`/kotharo help\` lists them all.`;
}
