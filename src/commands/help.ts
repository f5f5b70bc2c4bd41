import { code, paragraphs } from "../views/text.ts";
import type { Audience, Command } from "./command.ts";

const AUDIENCES: Record<Audience, string> = {
  anyone: "Anyone",
  writers: "Writers, agents too",
  approvers: "People with write access",
};

export function helpFor(others: Command[]): Command {
  const help: Command = {
    name: "help",
    who: "anyone",
    usage: [{ syntax: "help", does: "shows this table", who: "anyone" }],
    run: async () => ({
      reply: paragraphs(
        "### Kotharo's commands",
        "A command starts a line of a new comment, outside code and quotes.",
        usageTable([...others, help]),
      ),
    }),
  };
  return help;
}

/** docs/commands.md holds this table too, and a test keeps the two the same. */
export function usageTable(commands: Command[]): string {
  const rows = commands
    .flatMap(({ usage }) => usage)
    .map(
      ({ syntax, does, who }) =>
        `| ${code(`/kotharo ${syntax}`).replaceAll("|", "\\|")} | ${does} | ${AUDIENCES[who]} |`,
    );
  return ["| Command | What it does | Who |", "|---|---|---|", ...rows].join("\n");
}
