import { LEVELS } from "../policy/actions.ts";
import { originText } from "../policy/describe.ts";
import { LEVEL_SUMMARIES } from "../policy/levels.ts";
import { bullets, code, paragraphs } from "../views/text.ts";
import type { Command } from "./command.ts";
import { proposeSetting } from "./propose-setting.ts";

export const setup: Command = {
  name: "setup",
  who: "writers",
  usage: [
    {
      syntax: "setup [level]",
      does: "asks for a level when none is set; with one, opens a pull request",
      who: "writers",
    },
  ],
  async run(job, said) {
    const level = said.words.filter((word) => word.toLowerCase() !== "--repo").join(" ");
    if (level) return proposeSetting(job, said, "autonomy.level", level);

    const { value, origin } = job.policy.level;
    const opening =
      origin.layer === "default"
        ? "No level is set, so this repo is at **balanced**. How often should the team stop to ask? Reply with one of:"
        : `The level is **${value}**, set in ${code(originText(origin))}. To change it, reply with one of:`;
    const choices = LEVELS.map((each) => `\`/kotharo setup ${each}\`: ${LEVEL_SUMMARIES[each]}`);
    return { reply: paragraphs(opening, bullets(choices), job.profileNote) };
  },
};
