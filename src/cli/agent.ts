import type { Command } from "commander";
import { LEVEL_ACTIONS } from "../policy/actions.ts";
import { teamOption } from "./config.ts";
import type { CanOptions } from "./local/can.ts";
import type { LogOptions } from "./local/log.ts";
import type { TeamOption } from "./local/team.ts";

/** The commands that a coding agent, or its hooks, run. */
export function addAgentCommands(program: Command): void {
  program
    .command("note")
    .description("print the note that opens a Claude session; nothing at plain balanced")
    .addOption(teamOption())
    .action(async (options: TeamOption) => (await import("./local/note.ts")).note(options));

  program
    .command("can")
    .description("exit 0 if an action may run unasked, 2 if it must ask")
    .argument("<action>", `${LEVEL_ACTIONS.join(", ")}, or one that always asks`)
    .option("--environment <name>", "where deploy-dev would deploy; only a dev environment may run unasked")
    .addOption(teamOption())
    .action(async (action: string, options: CanOptions) => (await import("./local/can.ts")).can(action, options));

  program
    .command("log")
    .description("add a dated line for an unasked action to docs/work/<KEY>/handoff.md")
    .argument("<action>", LEVEL_ACTIONS.join(", "))
    .argument("[detail...]", "what was done")
    .option("--key <key>", "the ticket key; by default the one in the branch's name")
    .addOption(teamOption())
    .action(async (action: string, detail: string[], options: LogOptions) =>
      (await import("./local/log.ts")).log(action, detail.join(" "), options),
    );
}
