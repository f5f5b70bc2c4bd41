import { PROFILE_FOLDER, PROFILE_PATH } from "../core/policy/files.ts";
import type { TreeEntry } from "../core/policy/links.ts";
import type { FileContent } from "../core/policy/policy.ts";
import type { RepoName } from "../core/repo.ts";
import type { Api } from "./api.ts";
import { entryOf, FILE_FRAGMENT, type FileNode, readLinkedFiles } from "./files.ts";

export type ProfileNode = {
  id: string;
  defaultBranchRef: { target: { oid: string; folder?: FileNode | null; profile?: FileNode | null } } | null;
} | null;

export const PROFILE_FIELDS = `id defaultBranchRef { name target { oid ... on Commit {
  folder: file(path: "${PROFILE_FOLDER}") { ...File }
  profile: file(path: "${PROFILE_PATH}") { ...File }
} } }`;

/** The team profile alone. Undefined when its repo does not exist or the token cannot see it. */
export async function readProfile(api: Api, { owner, name }: RepoName): Promise<FileContent | undefined> {
  const { profileRepo } = await api.graphql<{ profileRepo: ProfileNode }>(
    `query Profile($owner: String!, $name: String!) {
      profileRepo: repository(owner: $owner, name: $name) { ${PROFILE_FIELDS} }
    } ${FILE_FRAGMENT}`,
    { owner, name },
    { mayBeMissing: ["profileRepo", "folder", "profile"] },
  );
  return profileOf(api, profileRepo);
}

/** Makes a call only to follow a link. */
export async function profileOf(api: Api, node: ProfileNode): Promise<FileContent | undefined> {
  if (!node) return undefined;
  const commit = node.defaultBranchRef?.target;
  if (!commit) return { kind: "absent" };
  const alreadyRead: [string, TreeEntry][] = [
    [PROFILE_FOLDER, entryOf(commit.folder)],
    [PROFILE_PATH, entryOf(commit.profile)],
  ];
  const files = await readLinkedFiles(api, { nodeId: node.id }, commit.oid, [PROFILE_PATH], alreadyRead);
  return files.get(PROFILE_PATH);
}
