import { detailOf, passes, type Report, type Row, summaryOf } from "../audit/report.ts";
import { verifyBranch } from "../audit/verify.ts";
import { shortName } from "../core/refs.ts";
import { parseSince, SINCE_MUST_BE } from "../core/since.ts";
import { count, short } from "../core/text.ts";
import { readCredentials } from "../service/credentials.ts";
import { loadEnvironment } from "../service/environment.ts";
import { FEATURES } from "../service/features.ts";
import { withStore } from "../service/storage.ts";
import { readVariables } from "../service/variables.ts";
import { findActiveRepoNamed } from "../store/repos.ts";
import { createCommandClient } from "./app-client.ts";
import { paint, plain } from "./local/print.ts";
import { parseRepoName } from "./repo-name.ts";

export interface VerifyFlags {
  branch?: string;
  since?: string;
  json?: boolean;
}

/** Where standard error is no terminal, progress gets a line for this many commits. */
const COMMITS_A_LINE = 1000;

/** Prints nothing on standard output unless the whole history was read. Says whether every change had its yes. */
export async function auditVerify(typed: string, flags: VerifyFlags): Promise<boolean> {
  const { owner, name } = parseRepoName(typed);
  const since = flags.since === undefined ? undefined : parseSince(flags.since, Date.now());
  if (flags.since !== undefined && since === undefined) throw new Error(`--since ${SINCE_MUST_BE}.`);

  const env = loadEnvironment();
  const config = { ...readVariables(env), ...readCredentials(env) };
  const github = await createCommandClient(config);
  const report = await withStore(async (store) => {
    const repo = await findActiveRepoNamed(store.db, owner, name);
    if (!repo) throw new Error(`Kotharo is installed on no repo called ${owner}/${name}.`);
    const api = await github.asInstallation(repo.installationId, "live");
    const context = { config, store, github, log: github.probot.log, features: FEATURES, api, repo };
    const branch = shortName(flags.branch?.trim() || repo.defaultBranch);
    return verifyBranch(context, { branch, since, onProgress: progressPrinter() });
  }, env);
  print(report, flags.json);
  return passes(report);
}

function progressPrinter(): (commitsRead: number) => Promise<void> {
  let next = 0;
  return async (commitsRead) => {
    const line = `Read ${count(commitsRead, "commit")}…`;
    if (process.stderr.isTTY) process.stderr.write(`${line}\r`);
    else if (commitsRead >= next) console.error(line);
    next = (Math.floor(commitsRead / COMMITS_A_LINE) + 1) * COMMITS_A_LINE;
  };
}

function print(report: Report, json?: boolean): void {
  if (process.stderr.isTTY) process.stderr.clearLine(0);
  for (const row of report.rows) console.log(json ? JSON.stringify(row) : lineOf(row));
  (json ? console.error : console.log)(plain(summaryOf(report)));
}

function lineOf(row: Row): string {
  const { sha, pull, verdict, how, by } = row;
  const what = [pull ? `#${pull}` : "", how === "unknown" ? "" : how, by ? `by ${by}` : ""].filter(Boolean).join(" ");
  const label = verdict === "unapproved" ? paint("red", verdict) : verdict;
  const rest = plain([what && `${what}.`, detailOf(row)].filter(Boolean).join(" "));
  return `${short(sha)}  ${label}${" ".repeat(16 - verdict.length)}${rest}`.trimEnd();
}
