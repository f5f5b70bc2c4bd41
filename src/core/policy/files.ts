import type { FileContent, LayerName, SettingsFile } from "./policy.ts";

export const SETTINGS_FOLDER = ".claude";
export const SETTINGS_PATH = ".claude/kotharo.toml";
const LOCAL_PATH = ".claude/kotharo.local.toml";

/** Every file of a repo that can change its policy. */
export const REPO_FILES: { layer: LayerName; path: string }[] = [
  { layer: "repo", path: SETTINGS_PATH },
  { layer: "local", path: LOCAL_PATH },
  { layer: "claude-md", path: "CLAUDE.md" },
  { layer: "claude-md", path: ".claude/CLAUDE.md" },
];
export const REPO_PATHS = REPO_FILES.map(({ path }) => path);

export const DEFAULT_PROFILE_REPO = ".github";
/** In the owner's profile repo. */
export const PROFILE_PATH = "kotharo/team.toml";
export const PROFILE_FOLDER = "kotharo";

export const MAX_SETTINGS_BYTES = 256 * 1024;

/** `contents` is by path. A file that it lacks is absent. */
export function repoFilesOf(contents: Map<string, FileContent>): SettingsFile[] {
  return REPO_FILES.map(({ layer, path }) => ({
    layer,
    file: path,
    content: contents.get(path) ?? { kind: "absent" },
  }));
}

/** `setting` is `name`, for a repo of the same owner, or `owner/name`. */
export function profileRepoNamed(setting: string, defaultOwner: string): { owner: string; name: string } {
  const [name = "", owner = defaultOwner] = setting.split("/").reverse();
  return { owner, name };
}
