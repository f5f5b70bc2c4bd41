import type { Command } from "commander";

export function addUnprotect(program: Command): void {
  program
    .command("unprotect")
    .description("remove the app's rulesets and environment rules from a repo, with an admin's GH_TOKEN and no server")
    .argument("<owner/repo>")
    .option("--app <id or slug>", "the app whose environment rules to remove, if its rulesets are already gone")
    .action(async (name: string, options: { app?: string }) => {
      const { unprotectRepo } = await import("./unprotect-repo.ts");
      await unprotectRepo(name, options.app);
    });
}
