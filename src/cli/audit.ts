import { pipeline } from "node:stream/promises";
import { type Command, Option } from "commander";
import type { ExportFormat } from "../web/ledger-export.ts";
import type { TypedFilter } from "../web/ledger-filter.ts";
import type { VerifyFlags } from "./audit-verify.ts";

export function addAudit(program: Command): void {
  const command = program
    .command("audit")
    .description("print the ledger, oldest entry first")
    .addOption(new Option("--format <format>", "JSON Lines or CSV").choices(["jsonl", "csv"]).default("jsonl"))
    .option("--repo <name>", "only this repo, as name or owner/name")
    .option("--person <login>", "only what this account did")
    .option("--action <action>", "only entries that cover this action, such as merge or run-migration")
    .option("--event <events>", "only these events, such as approved,denied", (more, earlier?: string) =>
      earlier ? `${earlier},${more}` : more,
    )
    .option("--commit <sha>", "only the requests that had this commit, or landed as it")
    .option("--since <date>", "from this day on, as YYYY-MM-DD in UTC, or for a span such as 7d")
    .option("--until <date>", "up to and including this day")
    .action((options: TypedFilter & { format: ExportFormat }) =>
      audit(options).catch((error: NodeJS.ErrnoException) => {
        // A reader such as `head` has closed the pipe.
        if (error.code !== "EPIPE") throw error;
      }),
    );
  command
    .command("verify")
    .description("find the yes behind each change in a branch's history on GitHub; exits 1 if one has none")
    .argument("<owner/repo>")
    .option("--branch <name>", "the branch, if not the default one")
    .option("--since <date>", "only changes from this day on, as YYYY-MM-DD in UTC, or in a span such as 7d")
    .option("--json", "print each row as a line of JSON")
    .action(async (repo: string, flags: VerifyFlags) => {
      // Commander gives `audit` its own flags wherever they stand, and `--since` is one of them.
      const stray = Object.keys(command.opts()).find(
        (name) => name !== "since" && command.getOptionValueSource(name) === "cli",
      );
      if (stray) throw new Error(`audit verify has no --${stray}. It takes --branch, --since and --json.`);
      const { auditVerify } = await import("./audit-verify.ts");
      if (!(await auditVerify(repo, { ...flags, since: command.opts().since }))) process.exitCode = 1;
    });
  command.command("events").description("say what each event in the ledger means").action(printEvents);
  command
    .command("policy")
    .description("print the settings behind a policy digest in the ledger, as JSON")
    .argument("<digest>", "an entry's policy field")
    .action(printPolicy);
}

async function printEvents(): Promise<void> {
  const { EVENT_MEANINGS } = await import("../store/ledger-events.ts");
  const width = Math.max(...Object.keys(EVENT_MEANINGS).map(({ length }) => length));
  for (const [event, meaning] of Object.entries(EVENT_MEANINGS)) console.log(`${event.padEnd(width)}  ${meaning}`);
}

async function printPolicy(typed: string): Promise<void> {
  const { findPolicy, POLICY_NOT_KEPT } = await import("../store/policies.ts");
  const { withStore } = await import("../service/storage.ts");
  const digest = typed.trim().toLowerCase();
  if (!/^[\da-f]{12}$/.test(digest)) throw new Error("Give all 12 characters of a ledger entry's policy field.");
  const values = await withStore(({ db }) => findPolicy(db, digest));
  if (!values) throw new Error(`No settings are known for ${digest}. ${POLICY_NOT_KEPT}`);
  console.log(JSON.stringify(values, null, 2));
}

async function audit(options: TypedFilter & { format: ExportFormat }): Promise<void> {
  const { readFilter } = await import("../web/ledger-filter.ts");
  const { exportLedger } = await import("../web/ledger-export.ts");
  const { searchLedger } = await import("../store/ledger-search.ts");
  const { repoIdsNamed } = await import("../store/overview.ts");
  const { withStore } = await import("../service/storage.ts");
  const read = readFilter(options);
  if ("problem" in read) throw new Error(`--${read.field} ${read.problem}.`);
  const { repo } = read.filter;
  await withStore(async ({ db }) => {
    if (repo && (await repoIdsNamed(db, repo)).length === 0) throw new Error(`Kotharo knows no repo called ${repo}.`);
    await pipeline(exportLedger(await searchLedger(db, read.filter), options.format), process.stdout, { end: false });
  });
}
