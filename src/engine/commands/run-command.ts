import { atLeast } from "../../core/approval/person.ts";
import type { Attempt } from "../../core/approval/request.ts";
import { code, codeBlock, nameOf, paragraphs } from "../../core/text.ts";
import { describeError, isRefusal } from "../../github/errors.ts";
import { commandsOf } from "../feature.ts";
import type { CommandInput } from "../inputs.ts";
import { whyNotAPerson } from "../requests/answer.ts";
import type { Effect } from "../requests/open-request.ts";
import { type CommandContext, findCommand } from "./command.ts";
import { type NotRead, wordsOf } from "./parse.ts";

/** Runs one command for someone who may use it, or says why not. */
export async function runCommand(context: CommandContext, { attempt, typed }: CommandInput): Promise<Effect> {
  const who = nameOf(attempt.by);
  if ("why" in typed) return explainNotRead(context, attempt, typed);

  const command = findCommand(context, typed.name || "help");
  if (!command) return { reply: `🚫 There is no command ${code(typed.name, 40)}. ${suggestion(context, typed.name)}` };
  const name = code(`/kotharo ${command.name}`);
  if (command.who === "writers" && !attempt.by.bot && !atLeast(await context.people.role(attempt.by), "write")) {
    return { reply: `🚫 ${name} needs write access to this repo, which ${who} does not have. Ask someone who has it.` };
  }

  try {
    return await command.run(context, { attempt, words: wordsOf(typed.rest), rest: typed.rest });
  } catch (error) {
    // Retrying what GitHub refuses for good would keep every later answer in the thread waiting.
    if (command.who === "approvers" || !isRefusal(error)) throw error;
    return { reply: `🚫 GitHub refused ${name}: ${code(describeError(error))}. Put that right, then write it again.` };
  }
}

async function explainNotRead(context: CommandContext, attempt: Attempt, { why, meant }: NotRead): Promise<Effect> {
  const refusal = `🚫 The command from ${nameOf(attempt.by)} does not count: ${why}.`;
  if (!meant) return { reply: `${refusal} Write it in a new comment.` };
  // No reply to an agent, which could answer with another mistyped command, or to someone without write access.
  if (await whyNotAPerson(context, attempt)) return {};
  const advice = "If you meant it, write this on a line of its own at the top of a new comment:";
  return { reply: paragraphs(`${refusal} ${advice}`, codeBlock([meant])) };
}

function suggestion(context: CommandContext, typed: string): string {
  const near = commandsOf(context).filter(({ name }) => typed.length > 2 && name.startsWith(typed.slice(0, 2)));
  const guess = near.length === 1 && near[0] ? `Did you mean ${code(`/kotharo ${near[0].name}`)}? ` : "";
  return `${guess}\`/kotharo help\` lists them all.`;
}
