import { z } from "zod";
import { PROFILE_PATH, profileRepoNamed } from "../core/policy/files.ts";
import { SettingsFile } from "../core/policy/policy.ts";
import type { RepoName } from "../core/repo.ts";
import { describeError } from "../github/errors.ts";
import { findServer, type Server } from "./credentials.ts";
import { readNamed } from "./disk.ts";
import { originRepo, type Project } from "./git.ts";
import { Recent } from "./recent.ts";

export interface TeamOption {
  team?: string;
  /** Accepts what the Kotharo server said in the last minute. */
  mayBeRecent?: boolean;
}

export interface Team {
  files: SettingsFile[];
  /** Why there is no profile among the files. */
  notice?: string;
  defaultBranch?: string;
  /** The built-in long-lived patterns that a grant makes short-lived. */
  shortLived?: string[];
  origin?: RepoName;
}

/** An agent's session waits for this read, so it gets little time. */
const TIMEOUT_MS = 5000;

/**
 * Reads the team profile from `--team`, else from the Kotharo server, else from GitHub.
 * Throws when a read fails, because that says nothing about whether there is a profile.
 */
export async function readTeam(project: Project, { team, mayBeRecent }: TeamOption): Promise<Team> {
  if (team !== undefined) return { files: [{ layer: "team", file: team, content: readNamed(team) }] };
  const { env } = process;
  const server = findServer(env);
  if (!server && !env.GH_TOKEN?.trim() && !env.GITHUB_TOKEN?.trim())
    return notRead("pass --team FILE, or set GH_TOKEN.");

  const origin = originRepo(project);
  if (server && origin) return { ...(await (mayBeRecent ? readRecent : readFromServer)(server, origin)), origin };
  const repo = profileRepoNamed(env.KOTHARO_PROFILE_REPO?.trim() || ".github", origin?.owner ?? "");
  if (!repo.owner) return notRead("this folder has no origin on GitHub. Pass --team FILE.");
  return readFromGitHub(repo);
}

const ServersTeam = z.object({
  files: z.array(SettingsFile),
  defaultBranch: z.string(),
  shortLived: z.array(z.string()).optional(),
  notice: z.string().optional(),
});
type ServersTeam = z.infer<typeof ServersTeam>;

async function readFromServer(server: Server, repo: RepoName): Promise<ServersTeam> {
  const { AgentClient } = await import("./client.ts");
  const { files, ...rest } = await new AgentClient(server, { timeoutMs: TIMEOUT_MS }).policy(repo);
  // The repo's own files are read from the work tree.
  return { files: files.filter(({ layer }) => layer === "team"), ...rest };
}

async function readRecent(server: Server, repo: RepoName): Promise<ServersTeam> {
  const recent = new Recent(["team", server.url, server.key, repo.owner, repo.name], ServersTeam);
  const kept = recent.get();
  if (kept) return kept;
  const team = await readFromServer(server, repo);
  recent.set(team);
  return team;
}

async function readFromGitHub(repo: RepoName): Promise<Team> {
  const name = `${repo.owner}/${repo.name}`;
  const [{ tokenApi }, { readProfile }] = await Promise.all([
    import("../github/token.ts"),
    import("../github/profile.ts"),
  ]);
  const content = await readProfile(tokenApi(process.env, TIMEOUT_MS), repo).catch((error: unknown) => {
    throw new Error(
      `The team profile in ${name} could not be read. Check the token, or pass --team FILE. ${describeError(error)}`,
    );
  });
  if (!content) return notRead(`${name} does not exist, or the token cannot see it.`);
  return { files: [{ layer: "team", file: `${name}/${PROFILE_PATH}`, content }] };
}

function notRead(why: string): Team {
  return { files: [], notice: `The team profile was not read: ${why}` };
}
