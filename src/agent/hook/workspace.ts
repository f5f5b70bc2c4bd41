import { existsSync } from "node:fs";
import type { RepoName } from "../../core/repo.ts";
import type { AgentClient } from "../client.ts";
import { findServer, type Server } from "../credentials.ts";
import { findProject } from "../git.ts";
import { type LocalPolicy, loadLocalPolicy } from "../layers.ts";
import type { Finding } from "./finding.ts";

/** Agents give up on a hook after 30 seconds or more, and then run the command. */
export const DEADLINE_MS = 20_000;
const CALL_TIMEOUT_MS = 8000;

/** The folder that a command runs in, with its policy. */
export interface Workspace extends LocalPolicy {
  /** Missing if this machine is not paired, or the folder has no origin. */
  server?: { client(): Promise<AgentClient>; repo: RepoName };
}

/** Groups findings by workspace. A folder that does not exist yet counts as `startedIn`. */
export async function byWorkspace(findings: Finding[], startedIn: string): Promise<[Workspace, Finding[]][]> {
  const paired = findServer(process.env);
  const deadline = Date.now() + DEADLINE_MS;
  const client = paired && (() => clientFor(paired, deadline));
  const folders = [...new Set(findings.map(({ cwd }) => cwd))];
  const projects = new Map(folders.map((cwd) => [cwd, findProject(existsSync(cwd) ? cwd : startedIn)]));
  const distinct = new Map([...projects.values()].map((project) => [project.root, project]));
  return Promise.all(
    [...distinct.values()].map(async (project): Promise<[Workspace, Finding[]]> => {
      const local = await loadLocalPolicy({ mayBeRecent: true }, project);
      const workspace = { ...local, server: client && local.origin && { client, repo: local.origin } };
      return [workspace, findings.filter(({ cwd }) => projects.get(cwd)?.root === project.root)];
    }),
  );
}

/** Loaded only here, so that a run which calls no server does not build the API's schemas. */
async function clientFor(server: Server, deadline: number): Promise<AgentClient> {
  const { AgentClient } = await import("../client.ts");
  const signal = AbortSignal.timeout(Math.max(0, deadline - Date.now()));
  return new AgentClient(server, { timeoutMs: CALL_TIMEOUT_MS, signal });
}
