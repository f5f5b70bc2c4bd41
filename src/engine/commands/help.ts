import { code, paragraphs } from "../../core/text.ts";
import { commandsOf } from "../feature.ts";
import type { Audience, Command } from "./command.ts";

const AUDIENCES: Record<Audience | "maintainers", string> = {
  maintainers: "Maintainers and admins",
  anyone: "Anyone",
  writers: "Writers, agents too",
  approvers: "People with write access",
};

export const help: Command = {
  name: "help",
  who: "anyone",
  usage: [{ syntax: "help", does: "shows this table" }],
  run: async (context) => ({
    reply: paragraphs(
      "### Kotharo's commands",
      "A command starts a line of a new comment, outside code and quotes.",
      usageTable(commandsOf(context)),
    ),
  }),
};

/** docs/commands.md holds this table too, and a test keeps the two the same. */
export function usageTable(commands: Command[]): string {
  const rows = [...commands.filter((command) => command !== help), help].flatMap((command) =>
    command.usage.map(({ syntax, does, who = command.who }) => {
      const typed = code(`/kotharo ${syntax}`).replaceAll("|", "\\|");
      return `| ${typed} | ${does} | ${AUDIENCES[who]} |`;
    }),
  );
  return ["| Command | What it does | Who |", "|---|---|---|", ...rows].join("\n");
}
