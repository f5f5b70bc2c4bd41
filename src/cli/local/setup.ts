import { createInterface } from "node:readline";
import { findProject } from "../../agent/git.ts";
import { filesOnDisk, isHome, loadLocalPolicy } from "../../agent/layers.ts";
import { LEVELS, type Level } from "../../core/policy/actions.ts";
import { originText } from "../../core/policy/describe.ts";
import { LEVEL_SUMMARIES } from "../../core/policy/levels.ts";
import { plainName, quoted, suggestion } from "../../core/policy/names.ts";
import { resolvePolicy } from "../../core/policy/resolve.ts";
import { paint, plain, printProblems } from "./print.ts";
import { type SetOptions, scopeOf, set } from "./set.ts";

const PROMPT = "Level [balanced]: ";

export async function setup(typed: string | undefined, options: SetOptions): Promise<void> {
  const project = findProject();
  const scope = scopeOf(options) ?? (project.isRepo && !isHome(project.root) ? "repo" : "user");
  if (typed === undefined && !scopeOf(options)) {
    const { level, problems } = (await loadLocalPolicy(options)).policy;
    // An uncommitted level may not be in force yet, but it has been chosen.
    const chosen = [level, resolvePolicy(filesOnDisk(project)).level].some(({ origin }) => origin.layer !== "default");
    if (chosen) {
      const now = `The level is ${level.value} (${originText(level.origin)}).`;
      console.log(plain(`${now} To change it, run: kotharo setup <level>`));
      return printProblems(problems);
    }
  }
  await set("autonomy.level", typed ?? (await askForLevel()), { ...options, [scope]: true });
}

async function askForLevel(): Promise<Level> {
  console.log("How often should the team stop to ask you?\n");
  for (const [index, level] of LEVELS.entries())
    console.log(`  ${index + 1}. ${paint("bold", level)}: ${LEVEL_SUMMARIES[level]}`);
  process.stdout.write(`\n${PROMPT}`);
  const input = createInterface({ input: process.stdin });
  try {
    for await (const line of input) {
      // A terminal echoes the line break; a pipe does not.
      if (!process.stdin.isTTY) console.log();
      const level = LEVELS[Number(line) - 1] ?? LEVELS.find((each) => each === (plainName(line) || "balanced"));
      if (level) return level;
      process.stdout.write(`${plain(quoted(line))} is not a level. ${suggestion(line, LEVELS)}\n${PROMPT}`);
    }
  } finally {
    input.close();
  }
  console.log();
  throw new Error("No level was chosen. Name one: kotharo setup guided|balanced|autonomous");
}
