import { type Command, Option } from "commander";
import type { TeamOption } from "../agent/team.ts";
import type { ExplainOptions } from "./local/explain.ts";
import type { SetOptions } from "./local/set.ts";
import type { ShowOptions } from "./local/show.ts";

export function teamOption(): Option {
  return new Option(
    "--team <file>",
    "the team profile; without it, the profile comes from the Kotharo server, or from GitHub with GH_TOKEN",
  );
}

export function addConfig(program: Command): void {
  const config = program.command("config").description("show, check and change the settings");

  config
    .command("show")
    .description("show the effective policy of all five layers; exit 1 if a file has an error")
    .argument("[key]", "one key or table, such as autonomy.level")
    .option("--origin", "say which file and line sets each value")
    .option("--json", "print {level, levelOrigin, unasked, problems}")
    .addOption(teamOption())
    .action(async (key: string | undefined, options: ShowOptions) =>
      (await import("./local/show.ts")).show(key, options),
    );

  config
    .command("check")
    .description("validate the settings files as they are on disk; exit 1 on an error")
    .argument("[files...]", "check only these files")
    .addOption(teamOption())
    .action(async (files: string[], options: TeamOption) => (await import("./local/check.ts")).check(files, options));

  config
    .command("explain")
    .description("say who would have to approve a pull request from the current branch, and why")
    .option("--base <branch>", "the branch that it would go into; without it, the default branch")
    .option("--json", "print {base, paths, needs}")
    .addOption(teamOption())
    .action(async (options: ExplainOptions) => (await import("./local/explain.ts")).explain(options));

  withScope(config.command("set"))
    .description("change one value, keeping the file's comments")
    .argument("<key>", "such as autonomy.level")
    .argument("<value...>", "a level, a number, or the whole list: commit,push or []")
    .action(async (key: string, value: string[], options: SetOptions) =>
      (await import("./local/set.ts")).set(key, value.join(" "), options),
    );

  withScope(program.command("setup"))
    .description("ask for a level when none is set")
    .argument("[level]", "guided, balanced or autonomous")
    .action(async (level: string | undefined, options: SetOptions) =>
      (await import("./local/setup.ts")).setup(level, options),
    );
}

function withScope(command: Command): Command {
  return command
    .addOption(new Option("--repo", "for everyone in this repo: .claude/kotharo.toml").conflicts(["user", "local"]))
    .addOption(new Option("--user", "for you in every repo: ~/.claude/kotharo.toml").conflicts("local"))
    .option("--local", "for you in this repo, tightening only: .claude/kotharo.local.toml")
    .addOption(teamOption());
}
