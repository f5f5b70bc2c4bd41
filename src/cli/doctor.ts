import type { Command } from "commander";

export function addDoctor(program: Command): void {
  program
    .command("doctor")
    .description("say what the server lacks and what it would change in each repo, changing nothing")
    .argument("[repos...]", "look only at these repos, as names or globs")
    .action(async (repos: string[]) => {
      const { checkUp } = await import("./checkup/run.ts");
      if (!(await checkUp(repos))) process.exitCode = 1;
    });
}
