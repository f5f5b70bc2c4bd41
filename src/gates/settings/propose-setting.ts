import { digestOf } from "../../core/digest.ts";
import { parseSetting, settingText, whyNotInForce, withSetting } from "../../core/policy/edit.ts";
import { SETTINGS_PATH } from "../../core/policy/files.ts";
import type { SettingsFile } from "../../core/policy/policy.ts";
import { resolvePolicy } from "../../core/policy/resolve.ts";
import { branchRef } from "../../core/refs.ts";
import { bullets, code, nameOf, paragraphs } from "../../core/text.ts";
import type { CommandLine } from "../../engine/commands/command.ts";
import type { ThreadContext } from "../../engine/gate.ts";
import type { Effect } from "../../engine/requests/open-request.ts";
import { describeError, isRefusal } from "../../github/errors.ts";
import { readLinkedFiles } from "../../github/files.ts";
import { readPlaceToAsk } from "../../github/list-pulls.ts";
import { propose } from "../../github/proposals.ts";
import { readRef } from "../../github/refs.ts";
import { PROPOSAL_PREFIX, proposer } from "../shared/on-behalf.ts";

/** A command's flags, in lower case, apart from its other words. */
export function splitFlags({ words }: CommandLine): { words: string[]; flags: string[] } {
  // Phones turn two hyphens into a dash.
  const typed = words.map((word) => word.replace(/^[—–]/, "--"));
  return {
    words: typed.filter((word) => !word.startsWith("--")),
    flags: typed.filter((word) => word.startsWith("--")).map((flag) => flag.toLowerCase()),
  };
}

/** Opens a pull request that sets one value in the repo's file. The merge gate then asks, as for any other. */
export async function proposeSetting(
  context: ThreadContext,
  line: CommandLine,
  key: string,
  value: string,
): Promise<Effect> {
  const { attempt } = line;
  const stray = splitFlags(line).flags.find((flag) => flag !== "--repo");
  if (stray === "--user" || stray === "--local") {
    return refusal(
      "that file is on your own machine, out of this app's reach. Run `kotharo config set` there, or use `--repo`.",
    );
  }
  if (stray) return refusal(`${code(stray)} is not a flag here. Use \`--repo\`.`);

  const { api, repo } = context;
  const setting = parseSetting(key, value);
  if ("refused" in setting) return refusal(code(setting.refused, 600));

  const parent = await readRef(api, repo, branchRef(repo.defaultBranch));
  if (!parent) return refusal("this repo has no commit yet. Push one, then ask again.");
  const content = (await readLinkedFiles(api, repo, parent, [SETTINGS_PATH])).get(SETTINGS_PATH) ?? { kind: "absent" };
  const file: SettingsFile = { layer: "repo", file: SETTINGS_PATH, content };
  const edit = withSetting(file, setting);
  if ("refused" in edit) return refusal(code(edit.refused, 600));

  const edited: SettingsFile = { ...file, content: { kind: "text", text: edit.text } };
  const after = resolvePolicy(context.files.map((each) => (each.layer === "repo" ? edited : each)));
  const caveats = bullets(
    [edit.dropped ?? [], whyNotInForce(after, SETTINGS_PATH, setting)].flat().map((why) => code(why)),
  );
  const change = code(settingText(setting));
  if (content.kind === "text" && content.text === edit.text) {
    return { reply: paragraphs(`${code(SETTINGS_PATH)} already has ${change}.`, caveats) };
  }

  if ((await readPlaceToAsk(api, repo)) !== "pull-request") {
    return refusal(`pull requests are switched off. Put ${change} in ${code(SETTINGS_PATH)} yourself.`);
  }

  const branch = `${PROPOSAL_PREFIX}${digestOf(attempt.source).slice(0, 12)}`;
  await proposer(repo.id, branch).set(context.store.db, attempt.by.id);
  try {
    const number = await propose(api, repo, {
      branch,
      parent,
      path: content.via?.at(-1) ?? SETTINGS_PATH,
      text: edit.text,
      title: `Set ${setting.key} in Kotharo's settings`,
      body: paragraphs(`Sets ${change}, as ${nameOf(attempt.by)} asked in #${context.thread.number}.`, caveats),
    });
    const opened = `Opened #${number}, which sets ${change}. Nothing changes until it is approved and merged.`;
    return { reply: paragraphs(opened, caveats) };
  } catch (error) {
    // Another ruleset may forbid the branch or the commit, which no retry would change.
    if (!isRefusal(error)) throw error;
    return {
      reply: `🚫 No pull request could be opened: ${code(describeError(error))} Put ${change} in ${code(SETTINGS_PATH)} yourself.`,
    };
  }
}

function refusal(markdown: string): Effect {
  return { reply: `🚫 Nothing was changed: ${markdown}` };
}
