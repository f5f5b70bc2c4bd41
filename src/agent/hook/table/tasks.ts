import { Arguments } from "../arguments.ts";
import type { Found } from "../finding.ts";
import { deploy } from "./deploys.ts";
import { ENVIRONMENT_FLAGS } from "./environments.ts";
import { migration } from "./migrations.ts";
import { NODE_VALUES } from "./packages.ts";
import type { CommandRow, Invocation } from "./row.ts";

const CHANGES_NOTHING =
  /^(generate|gen|make|create|new|status|list|check|test|lint|validate|verify|dry|plan|diff|build|help|logs)$/;

/** A project's own script is judged by its name, such as `deploy:staging` or `db-migrate`. */
function task(name: string, call: Invocation): Found[] {
  const words = name.toLowerCase().split(/[^a-z]+/);
  if (words.some((word) => CHANGES_NOTHING.test(word))) return [];
  // What follows `--` is for the script, and may hold flags.
  const raw = call.args.raw.filter((word) => word !== "--");
  const args = new Arguments(raw, ENVIRONMENT_FLAGS);
  if (args.has("--dry-run --help")) return [];
  if (/migrat(e|ions?.(run|up))|db.push/.test(words.join(" "))) return migration({ ...call, args });
  return words.includes("deploy") ? deploy({ ...call, args }) : [];
}

function packageScript(call: Invocation): Found[] {
  return task(call.rest[0] ?? "", call);
}

export const TASKS: CommandRow[] = [
  { command: "npm|pnpm|yarn|bun run|run-script", values: NODE_VALUES, find: packageScript },
  // These run a script, or else a package's program, without `run`.
  {
    command: "pnpm|yarn|bun",
    values: NODE_VALUES,
    wraps: true,
    find: (call) =>
      /^deploy|migrat|^db:/.test(call.rest[0] ?? "") ? packageScript(call) : call.run(call.args.from(0)),
  },
  {
    command: "make|just|task",
    values: "-C -f -j --directory",
    unless: "-n --list",
    find: (call) => call.rest.filter((word) => !word.includes("=")).flatMap((name) => task(name, call)),
  },
  { command: "deploy|deploy*.sh|deploy.*|migrate.sh", find: (call) => task(call.program, call) },
];
