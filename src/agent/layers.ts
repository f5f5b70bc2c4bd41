import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { REPO_FILES, SETTINGS_PATH } from "../core/policy/files.ts";
import { withShortLived } from "../core/policy/grant-limits.ts";
import type { FileContent, Policy, SettingsFile } from "../core/policy/policy.ts";
import { resolvePolicy } from "../core/policy/resolve.ts";
import { readContent, readInRepo } from "./disk.ts";
import { committedFiles, findProject, type Project } from "./git.ts";
import { readTeam, type Team, type TeamOption } from "./team.ts";

/** `defaultBranch` and `origin` are known only if the Kotharo server was asked. */
export interface LocalPolicy extends Pick<Team, "notice" | "defaultBranch" | "origin"> {
  project: Project;
  policy: Policy;
}

export async function loadLocalPolicy(options: TeamOption, project = findProject()): Promise<LocalPolicy> {
  const { files, shortLived = [], ...rest } = await readTeam(project, options);
  return { project, policy: withShortLived(resolvePolicy([...filesInForce(project), ...files]), shortLived), ...rest };
}

/** The files as they would be if everything were committed. */
export function filesOnDisk({ root }: Project): SettingsFile[] {
  const home = (layer: "user" | "claude-md", path: string): SettingsFile => ({
    layer,
    file: `~/${path}`,
    content: readContent(join(homedir(), path)),
  });
  // In the home folder, .claude holds the user's files and not a repo's.
  const own = REPO_FILES.filter(
    ({ layer, path }) => !(isHome(root) && layer !== "local" && path.startsWith(".claude/")),
  );
  return [
    home("user", SETTINGS_PATH),
    ...own.map(({ layer, path }) => ({ layer, file: path, content: readInRepo(root, path) })),
    home("claude-md", ".claude/CLAUDE.md"),
  ];
}

export function isHome(folder: string): boolean {
  return existsSync(homedir()) && realpathSync(folder) === realpathSync(homedir());
}

/** What is committed stays in force beside an edited copy, so that an edit can tighten but not loosen. */
function filesInForce(project: Project): SettingsFile[] {
  const committed = committedFiles(project);
  return filesOnDisk(project).flatMap((file) => {
    const content = committed.get(file.file);
    if (!content || isSame(content, file.content)) return [file];
    return [
      { ...file, file: `HEAD:${file.file}`, content },
      { ...file, uncommitted: file.layer === "repo" },
    ];
  });
}

// Git may change line ends on checkout.
function isSame(a: FileContent, b: FileContent): boolean {
  const plain = (content: FileContent): string =>
    JSON.stringify(content.kind === "text" ? content.text.replaceAll("\r\n", "\n") : content);
  return plain(a) === plain(b);
}
