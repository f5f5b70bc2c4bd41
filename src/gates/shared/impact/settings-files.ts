import { isDeepStrictEqual } from "node:util";
import { changedPaths } from "../../../core/changes/changed-file.ts";
import { PROFILE_PATH, REPO_FILES } from "../../../core/policy/files.ts";
import { FOLDER, followAllLinks, pathsLeadingTo, type TreeEntry } from "../../../core/policy/links.ts";
import type { FileContent, LayerName, SettingsFile } from "../../../core/policy/policy.ts";
import { branchRef } from "../../../core/refs.ts";
import type { GateContext } from "../../../engine/gate.ts";
import { isProfileRepo } from "../../../engine/policy/load.ts";
import { readEntries } from "../../../github/files.ts";
import { readRef } from "../../../github/refs.ts";
import type { CommitDiff } from "./change.ts";

const ABSENT = { kind: "absent" } as const;

interface Watched {
  layer: LayerName;
  path: string;
  inForce?: FileContent;
  /** The paths whose change can alter it: its own, and those of the links and folders that lead to it. */
  ways: string[];
}

/** The settings files that a change alters, directly or behind a link, as it would leave them. */
export async function readChangedSettings(context: GateContext, change: CommitDiff): Promise<SettingsFile[]> {
  const watched = watchedFiles(context);
  const touched = changedPaths(change.files) ?? (await differing(context, change, watched));
  const suspects = watched.filter(({ ways, inForce }) => {
    // Adding a file under a broken link's missing target folder repairs the link.
    const end = inForce?.via?.at(-1);
    return touched.some((path) => ways.includes(path) || (end !== undefined && path.startsWith(`${end}/`)));
  });
  const paths = suspects.map(({ path }) => path);
  const atHead = await followAllLinks(paths, (some) => readEntries(context.api, context.repo, change.head, some));
  const hasLinks = suspects.some(({ path, inForce }) => inForce?.via ?? atHead.get(path)?.via);
  const after = hasLinks ? await readAsMerged(context, change, paths) : atHead;
  return suspects.map(({ layer, path }) => ({ layer, file: path, content: after.get(path) ?? ABSENT }));
}

/**
 * Whether a change touches only settings files. Symlinks count as they are on the default branch, so that a new link
 * cannot pass off any file as a settings file.
 */
export function changesOnlySettings(context: GateContext, { files }: CommitDiff): boolean {
  const ways = settingsPaths(context);
  return changedPaths(files)?.every((path) => ways.includes(path)) ?? false;
}

/** Every path whose change can alter the settings. */
export function settingsPaths(context: Pick<GateContext, "config" | "repo" | "files">): string[] {
  return watchedFiles(context).flatMap(({ ways }) => ways);
}

function watchedFiles({ config, repo, files }: Pick<GateContext, "config" | "repo" | "files">): Watched[] {
  const profile = isProfileRepo(config, repo) ? [{ layer: "team", path: PROFILE_PATH } as const] : [];
  return [...REPO_FILES, ...profile].map(({ layer, path }) => {
    const inForce = files.find((file) => file.layer === layer && (layer === "team" || file.file === path))?.content;
    return { layer, path, inForce, ways: pathsLeadingTo(path, inForce) };
  });
}

/** Finds the changed settings paths by reading both commits, for when GitHub cannot list the changed files. */
async function differing(context: GateContext, { from, head }: CommitDiff, watched: Watched[]): Promise<string[]> {
  const paths = [...new Set(watched.flatMap(({ ways }) => ways))];
  const [before, after] = await readAt(context, [from, head], paths);
  // GitHub's list of changed files has no folders, so treat a parent folder as absent.
  const fileAt = (path: string, entry: TreeEntry = ABSENT): TreeEntry =>
    isDeepStrictEqual(entry, FOLDER) && !watched.some((file) => file.path === path) ? ABSENT : entry;
  return paths.filter((path) => !isDeepStrictEqual(fileAt(path, before?.get(path)), fileAt(path, after?.get(path))));
}

/** The files as they would be after the merge: what the branch does not change comes from the default branch. */
async function readAsMerged(
  context: GateContext,
  { from, head }: CommitDiff,
  paths: string[],
): Promise<Map<string, FileContent>> {
  const tip = await readRef(context.api, context.repo, branchRef(context.repo.defaultBranch));
  return followAllLinks(paths, async (some) => {
    const [before, after, current] = await readAt(context, [from, head, tip], some);
    const merged = (path: string): TreeEntry => {
      const [old = ABSENT, own = ABSENT, theirs = ABSENT] = [before, after, current].map((all) => all?.get(path));
      return isDeepStrictEqual(old, own) && theirs.kind !== "absent" ? theirs : own;
    };
    return new Map(some.map((path) => [path, merged(path)]));
  });
}

function readAt(
  { api, repo }: GateContext,
  commits: (string | undefined)[],
  paths: string[],
): Promise<(Map<string, TreeEntry> | undefined)[]> {
  return Promise.all(commits.map((sha) => (sha === undefined ? undefined : readEntries(api, repo, sha, paths))));
}
