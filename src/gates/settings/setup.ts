import { problemLine } from "../../core/cards/settings.ts";
import { LEVELS } from "../../core/policy/actions.ts";
import { originText } from "../../core/policy/describe.ts";
import { LEVEL_SUMMARIES } from "../../core/policy/levels.ts";
import { bullets, code, paragraphs } from "../../core/text.ts";
import type { Command } from "../../engine/commands/command.ts";
import { proposeSetting, splitFlags } from "./propose-setting.ts";

export const setup: Command = {
  name: "setup",
  who: "writers",
  usage: [{ syntax: "setup [level]", does: "asks for a level when none is set; with one, opens a pull request" }],
  async run(context, line) {
    const level = splitFlags(line).words.join(" ");
    if (level) return proposeSetting(context, line, "autonomy.level", level);

    const { value, origin } = context.policy.level;
    const opening =
      origin.layer === "default"
        ? "No level is set, so this repo is at **balanced**. How often should the team stop to ask? Reply with one of:"
        : `The level is **${value}**, set in ${code(originText(origin))}. To change it, reply with one of:`;
    const choices = LEVELS.map((each) => `\`/kotharo setup ${each}\`: ${LEVEL_SUMMARIES[each]}`);
    const errors = context.policy.problems.filter(({ severity }) => severity === "error").map(problemLine);
    return {
      reply: paragraphs(
        opening,
        bullets(choices),
        errors.length > 0 && `⚠️ Broken settings: ${errors[0]}`,
        context.profileNote,
      ),
    };
  },
};
