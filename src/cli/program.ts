import { createRequire } from "node:module";
import { Command } from "commander";
import { describeError } from "../github/errors.ts";

const manifest: { version: string; description: string } = createRequire(import.meta.url)("../../package.json");

export async function runProgram(commands: ((program: Command) => void)[]): Promise<void> {
  // A reader such as `head` may close the pipe early.
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (error.code !== "EPIPE") throw error;
  });

  const program = new Command("kotharo")
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError("Add --help to see the usage.")
    .addHelpText("after", "\nNo command here can approve anything. A yes is given on GitHub, or with a passkey.");

  // Each command imports what it needs when it runs, so that all of them start quickly.
  for (const add of commands) add(program);

  await program.parseAsync().catch((error: unknown) => {
    const lines = error instanceof Error && error.message.includes("\n") ? error.message.split("\n") : [error];
    console.error(`kotharo: ${lines.filter(Boolean).map(describeError).join("\n")}`);
    process.exitCode ||= 1;
  });
}
