import { policyTable, problemLine } from "../../core/cards/settings.ts";
import { describePolicy, whyNoRows } from "../../core/policy/describe.ts";
import { bullets, code, paragraphs } from "../../core/text.ts";
import type { Command } from "../../engine/commands/command.ts";
import type { ThreadContext } from "../../engine/gate.ts";
import type { Effect } from "../../engine/requests/open-request.ts";
import { proposeSetting, splitFlags } from "./propose-setting.ts";

const SHOW = "config show [--origin] [key]";
const SET = "config set <key> <value> --repo";
const USAGE = `Use \`/kotharo ${SHOW}\` or \`/kotharo ${SET}\`.`;
const HOW_TO_SET = "🚫 Give a key, a value and `--repo`, as in `/kotharo config set autonomy.level autonomous --repo`.";

export const config: Command = {
  name: "config",
  who: "writers",
  usage: [
    { syntax: SHOW, does: "shows the effective policy, and which file sets each value" },
    { syntax: SET, does: "opens a pull request with the change" },
  ],
  async run(context, line) {
    const { words: typed, flags } = splitFlags(line);
    const [verb = "show", ...words] = typed;
    if (verb.toLowerCase() === "show") return show(context, words, flags);
    if (verb.toLowerCase() !== "set") return { reply: `🚫 ${code(verb)} is not a \`config\` command. ${USAGE}` };
    const [key, ...value] = words;
    if (!key || value.length === 0 || flags.length === 0) return { reply: HOW_TO_SET };
    return proposeSetting(context, line, key, value.join(" "));
  },
};

function show({ policy, profileNote }: ThreadContext, [key, ...more]: string[], flags: string[]): Effect {
  const stray = [...more, ...flags.filter((flag) => flag !== "--origin")][0];
  if (stray) return { reply: `🚫 \`config show\` does not take ${code(stray)}. ${USAGE}` };
  const rows = describePolicy(policy, key);
  if (key && rows.length === 0) return { reply: `🚫 ${code(whyNoRows(policy, key), 600)}` };
  return {
    reply: paragraphs(policyTable(rows, flags.length > 0), bullets(policy.problems.map(problemLine)), profileNote),
  };
}
