import { type Command, Option } from "commander";
import type { GateOptions } from "./gate-deploy.ts";

export function addGate(program: Command): void {
  program
    .command("gate")
    .description("hold a step of any CI until a human says yes")
    .command("deploy")
    .description("ask for a yes to deploy one commit, and wait for it")
    .argument("<environment>", "where the commit is about to be deployed")
    .addOption(new Option("--repo <owner/name>", "by default the one that origin names").env("GITHUB_REPOSITORY"))
    .addOption(new Option("--sha <sha>", "the commit in full; by default HEAD").env("GITHUB_SHA"))
    .addOption(
      new Option("--app <slug>", "your Kotharo app, as in github.com/apps/<slug>; only its answer counts")
        .env("KOTHARO_APP")
        .default("kotharo"),
    )
    .option("--timeout <time>", "how long to wait, such as 90s, 45m or 6h", "1h")
    .addHelpText(
      "after",
      "\nGH_TOKEN or GITHUB_TOKEN must be able to write deployments.\nExit code: 0 on a yes, 2 on a denial, 3 after the time-out, 1 on anything else.",
    )
    .action(async (environment: string, options: GateOptions) => {
      process.exitCode = await (await import("./gate-deploy.ts")).gateDeploy(environment, options);
    });
}
