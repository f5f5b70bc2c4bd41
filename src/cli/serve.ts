import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";

export function addServe(program: Command): void {
  program
    .command("serve")
    .description("run the app; without credentials, serve a page that registers it on GitHub")
    .action(async () => {
      // V8 would grow the heap for young objects by about 30 MiB, and keep that while the app is idle.
      setFlagsFromString("--semi-space-growth-factor=1");
      const { serve } = await import("../service/serve.ts");
      await serve();
      // A job that outlasted the grace period must not keep the process alive.
      process.exit();
    });
}
