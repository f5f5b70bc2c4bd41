import type { Octokit } from "@octokit/rest";
import { checkName } from "../core/cards/check.ts";
import type { ShownCommits } from "../core/cards/view.ts";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import { MOST_FILES } from "./compare.ts";

// What a request's page shows beside the verdict. It is read when someone looks, and no decision rests on it.

const MOST_CHECKS = 100;
/** A page does not wait longer for its details. */
const TIMEOUT_MS = 4000;

export interface FileSize {
  path: string;
  previousPath?: string;
  status: string;
  additions: number;
  deletions: number;
}

export interface CheckState {
  name: string;
  state: "failed" | "running" | "passed" | "skipped";
  url?: string;
}

export interface Listed<T> {
  rows: T[];
  cutOff: boolean;
}

const RUN_STATES: Record<string, CheckState["state"]> = { success: "passed", neutral: "skipped", skipped: "skipped" };
const STATUS_STATES: Record<string, CheckState["state"]> = { success: "passed", pending: "running" };

/** A part is missing if the change has none, and "unread" if GitHub did not give it in time. */
export interface ChangeDetails {
  files?: Listed<FileSize> | "unread";
  description?: { text: string } | "unread";
  checks: Listed<CheckState> | "unread";
}

export async function readChangeDetails(
  rest: Octokit,
  repo: Repo,
  { from, to, pull }: ShownCommits,
): Promise<ChangeDetails> {
  const unread = (): "unread" => "unread";
  const [files, description, checks] = await Promise.all([
    from ? readFileSizes(rest, repo, from, to).catch(unread) : undefined,
    pull ? readPullDescription(rest, repo, pull).catch(unread) : undefined,
    readOtherChecks(rest, repo, to).catch(unread),
  ]);
  return { files, description, checks };
}

async function readFileSizes(rest: Octokit, repo: Repo, from: string, to: string): Promise<Listed<FileSize>> {
  const basehead = `${from}...${to}`;
  const { data } = await rest.repos.compareCommitsWithBasehead({ ...inTime(repo), basehead, per_page: 1 });
  const rows = (data.files ?? []).map(({ filename, previous_filename, status, additions, deletions }) => ({
    path: filename,
    previousPath: previous_filename,
    status,
    additions,
    deletions,
  }));
  return { rows, cutOff: rows.length >= MOST_FILES };
}

async function readPullDescription(rest: Octokit, repo: Repo, pull: number): Promise<{ text: string }> {
  return { text: (await rest.pulls.get({ ...inTime(repo), pull_number: pull })).data.body ?? "" };
}

/** A commit's check runs and statuses, without Kotharo's own checks. */
async function readOtherChecks(rest: Octokit, repo: Repo, sha: string): Promise<Listed<CheckState>> {
  const commit = { ...inTime(repo), ref: sha, per_page: MOST_CHECKS };
  const [{ data: runs }, { data: combined }] = await Promise.all([
    rest.checks.listForRef(commit),
    rest.repos.getCombinedStatusForRef(commit),
  ]);
  const rows: CheckState[] = runs.check_runs.map(({ name, conclusion, html_url }) => ({
    name,
    state: conclusion ? (RUN_STATES[conclusion] ?? "failed") : "running",
    url: html_url ?? undefined,
  }));
  // A status links to wherever its writer likes, so that link is left out.
  for (const { context, state } of combined.statuses)
    rows.push({ name: context, state: STATUS_STATES[state] ?? "failed" });
  return {
    rows: rows.filter(({ name }) => !name.startsWith(checkName(""))),
    cutOff: runs.total_count + combined.total_count > rows.length,
  };
}

function inTime(repo: Repo): ReturnType<typeof at> & { request: { signal: AbortSignal } } {
  return { ...at(repo), request: { signal: AbortSignal.timeout(TIMEOUT_MS) } };
}
