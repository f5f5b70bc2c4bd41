import { type Command, Option } from "commander";
import type { AskFlags, WaitFlags } from "./local/requests.ts";

const EXIT_CODES = "Exit code: 0 after a yes, 2 on a denial, 3 while it still waits, 1 on anything else.";

const EXAMPLES = `
  kotharo ask force-push my-branch other-branch --why "Rebased on main"
  kotharo ask delete-branch old-work
  kotharo ask delete-tag v1.0.0-rc1
  kotharo ask move-tag v1 HEAD
  kotharo ask merge 42
  kotharo ask grant rewrite 'feature/**' to me for 30d
  kotharo ask run-migration --detail "npx prisma migrate deploy"

After a yes, Kotharo changes the branches or tags. You do the merge, or run the command.`;

/** The commands with which an agent reaches a Kotharo server. */
export function addAsking(program: Command): void {
  const requests = () => import("./local/requests.ts");

  program
    .command("login")
    .description("pair this machine with a Kotharo server, and store an agent key")
    .argument("<url>", "the server's address")
    .option("--name <text>", "what the key is listed as; by default this machine's name")
    .action(async (url: string, { name }: { name?: string }) => (await import("./local/login.ts")).login(url, name));

  program
    .command("logout")
    .description("revoke this machine's agent key, and remove it")
    .action(async () => (await import("./local/login.ts")).logout());

  withWaiting(program.command("ask"))
    .description("ask a person for a yes, and wait for it")
    .argument("<action>", "force-push, delete-branch, delete-tag, move-tag, merge, grant, or an action on this machine")
    .argument("[words...]", "branches, tags, a pull request's number or a grant's terms")
    .option("--detail <text>", "for an action on this machine: the exact command; a yes is for one run")
    .option("--environment <name>", "where that command deploys")
    .option("--use", "use up that yes now; for scripts, where no hook does")
    .option("--why <text>", "your reason, which the person reads")
    .option("--no-wait", "only make the request")
    .addHelpText("after", EXAMPLES)
    .action(async (action: string, words: string[], flags: AskFlags) => (await requests()).ask(action, words, flags));

  withWaiting(program.command("wait"))
    .description("go on waiting for a request's answer")
    .argument("<id>")
    .action(async (id: string, flags: WaitFlags) => (await requests()).wait(id, flags));

  program
    .command("status")
    .description("list this repo's open requests")
    .option("--json", "print a list of {id, state, url, reason, title}")
    .action(async (flags: { json?: boolean }) => (await requests()).status(flags));

  program
    .command("withdraw")
    .description("take back a request of your own")
    .argument("<id>")
    .addOption(jsonOption())
    .action(async (id: string, flags: { json?: boolean }) => (await requests()).withdraw(id, flags));

  program
    .command("mcp")
    .description("offer can, ask, wait and status as MCP tools over stdio")
    .action(async () => {
      const [{ serveStdio }, { createMcpServer }] = await Promise.all([
        import("@modelcontextprotocol/server/stdio"),
        import("../agent/mcp.ts"),
      ]);
      serveStdio(() => createMcpServer(program.version() ?? ""));
    });
}

function withWaiting(command: Command): Command {
  // The default is 9m, because Claude Code stops a command after 10 minutes at most.
  return command
    .option("--timeout <time>", "how long to wait, such as 90s or 2h", "9m")
    .addOption(jsonOption())
    .addHelpText("afterAll", `\n${EXIT_CODES}`);
}

function jsonOption(): Option {
  return new Option("--json", "print {id, state, url, reason}");
}
