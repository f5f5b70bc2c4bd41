import { createInterface } from "node:readline";
import { LEVELS } from "../../policy/actions.ts";
import { originText } from "../../policy/describe.ts";
import { LEVEL_SUMMARIES } from "../../policy/levels.ts";
import { findProject } from "./git.ts";
import { isHome, loadPolicy } from "./layers.ts";
import { paint, plain } from "./print.ts";
import { type SetOptions, scopeOf, set } from "./set.ts";

export async function setup(typed: string | undefined, options: SetOptions): Promise<void> {
  const { root, isRepo } = findProject();
  const scope = scopeOf(options) ?? (isRepo && !isHome(root) ? "repo" : "user");
  if (typed === undefined && !scopeOf(options)) {
    const { policy } = await loadPolicy(options);
    const { value, origin } = policy.level;
    // An uncommitted looser level is not in force yet, but it has been chosen.
    const pending = policy.problems.find(({ message }) => message.startsWith("autonomy.level:"));
    if (origin.layer !== "default" || pending) {
      console.log(plain(`The level is ${value} (${originText(origin)}). To change it, run: kotharo setup <level>`));
      if (pending) console.log(plain(`${pending.file}:${pending.line}: ${pending.message}`));
      return;
    }
  }
  await set("autonomy.level", typed ?? (await askForLevel()), { ...options, [scope]: true });
}

async function askForLevel(): Promise<string> {
  console.log("How often should the team stop to ask you?\n");
  for (const [index, level] of LEVELS.entries())
    console.log(`  ${index + 1}. ${paint("bold", level)}: ${LEVEL_SUMMARIES[level]}`);
  process.stdout.write("\nLevel [balanced]: ");
  const input = createInterface({ input: process.stdin });
  try {
    for await (const line of input) return LEVELS[Number(line) - 1] ?? (line.trim() || "balanced");
  } finally {
    input.close();
    if (!process.stdin.isTTY) console.log();
  }
  throw new Error("No level was chosen. Name one: kotharo setup guided|balanced|autonomous");
}
