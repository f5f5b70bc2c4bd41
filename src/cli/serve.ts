import type { Command } from "commander";

export function addServe(program: Command): void {
  program
    .command("serve")
    .description("run the app; without credentials, serve a page that registers it on GitHub")
    .action(async () => {
      const { serve } = await import("../service/serve.ts");
      await serve();
      // A job that outlasted the grace period must not keep the process alive.
      process.exit();
    });
}
