import { REPO_FILES, REPO_PATHS, repoFilesOf, SETTINGS_FOLDER } from "../core/policy/files.ts";
import type { TreeEntry } from "../core/policy/links.ts";
import type { FileContent, SettingsFile } from "../core/policy/policy.ts";
import type { Repo, RepoName } from "../core/repo.ts";
import type { Api } from "./api.ts";
import { entryOf, FILE_FRAGMENT, type FileNode, readLinkedFiles } from "./files.ts";
import { PROFILE_FIELDS, type ProfileNode, profileOf } from "./profile.ts";

/** A repo and its settings files, as they are on GitHub now. */
export interface Settings {
  repo: Repo;
  isPrivate: boolean;
  deletesMergedBranches: boolean;
  /** From the default branch. */
  files: SettingsFile[];
  /** Missing when the profile repo does not exist or the installation leaves it out; GitHub does not say which. */
  profile?: FileContent;
  /** The repo that GitHub found under the profile repo's name, with the full name that it has now. */
  profileRepo?: { nodeId: string; name: string };
}

type SettingsCommitNode = { oid: string; folder?: FileNode | null; [file: `file${number}`]: FileNode | null };

export interface SettingsNodes {
  settings: {
    name: string;
    owner: { login: string };
    isArchived: boolean;
    isPrivate: boolean;
    deleteBranchOnMerge: boolean;
    defaultBranchRef: { name: string; target: SettingsCommitNode } | null;
  };
  profileRepo: (ProfileNode & { nameWithOwner: string }) | null;
}

/** A fragment that other queries include, so that every verdict has fresh settings at no extra call. */
export const SETTINGS_QUERY = {
  parameters: "$repo: ID!, $profileOwner: String!, $profileName: String!",
  fields: `
    settings: node(id: $repo) { ... on Repository {
      name owner { login } isArchived isPrivate deleteBranchOnMerge
      defaultBranchRef { name target { oid ... on Commit {
        folder: file(path: "${SETTINGS_FOLDER}") { ...File }
        ${REPO_FILES.map(({ path }, index) => `file${index}: file(path: "${path}") { ...File }`).join(" ")}
      } } }
    } }
    profileRepo: repository(owner: $profileOwner, name: $profileName) { nameWithOwner ${PROFILE_FIELDS} }`,
  fragments: FILE_FRAGMENT,
  mayBeMissing: ["profileRepo", "profile", "folder", ...REPO_FILES.map((_, index) => `file${index}`)],
  variables: (repo: Repo, profile: RepoName): Record<string, string> => ({
    repo: repo.nodeId,
    profileOwner: profile.owner,
    profileName: profile.name,
  }),
};

export async function readSettings(api: Api, repo: Repo, profile: RepoName): Promise<Settings> {
  const { parameters, fields, fragments, mayBeMissing, variables } = SETTINGS_QUERY;
  const query = `query Settings(${parameters}) { ${fields} } ${fragments}`;
  return settingsOf(api, await api.graphql<SettingsNodes>(query, variables(repo, profile), { mayBeMissing }), repo);
}

/** Makes a call only to follow a link. */
export async function settingsOf(api: Api, { settings, profileRepo }: SettingsNodes, known: Repo): Promise<Settings> {
  return {
    repo: {
      ...known,
      owner: settings.owner.login,
      name: settings.name,
      defaultBranch: settings.defaultBranchRef?.name ?? known.defaultBranch,
      active: !settings.isArchived,
    },
    isPrivate: settings.isPrivate,
    deletesMergedBranches: settings.deleteBranchOnMerge,
    files: await filesAt(api, known, settings.defaultBranchRef?.target),
    profile: await profileOf(api, profileRepo),
    profileRepo: profileRepo ? { nodeId: profileRepo.id, name: profileRepo.nameWithOwner } : undefined,
  };
}

async function filesAt(api: Api, repo: Repo, commit?: SettingsCommitNode): Promise<SettingsFile[]> {
  if (!commit) return repoFilesOf(new Map());
  const entries = REPO_PATHS.map((path, index): [string, TreeEntry] => [path, entryOf(commit[`file${index}`])]);
  entries.push([SETTINGS_FOLDER, entryOf(commit.folder)]);
  return repoFilesOf(await readLinkedFiles(api, repo, commit.oid, REPO_PATHS, entries));
}
