import { slices } from "../core/lists.ts";
import { followAllLinks, type TreeEntry } from "../core/policy/links.ts";
import type { FileContent } from "../core/policy/policy.ts";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { orAbsent } from "./errors.ts";

// Read as tree entries because the contents API follows symlinks without saying so.
export const FILE_FRAGMENT = `
  fragment File on TreeEntry { mode type object { ... on Blob { text isTruncated } } }`;

export interface FileNode {
  mode: number;
  type: string;
  object: { text?: string | null; isTruncated?: boolean } | null;
}

export const SYMLINK_MODE = 0o120000;
const FILES_PER_QUERY = 50;
/** No file system holds a longer link. */
const MAX_LINK_LENGTH = 4096;

export function entryOf(node: FileNode | null | undefined): TreeEntry {
  if (!node) return { kind: "absent" };
  if (node.mode === SYMLINK_MODE) return { kind: "link", target: (node.object?.text ?? "").slice(0, MAX_LINK_LENGTH) };
  if (node.type === "commit") return { kind: "unusable", why: "submodule" };
  if (node.type !== "blob") return { kind: "unusable", why: "directory" };
  if (node.object?.isTruncated) return { kind: "unusable", why: "too-large" };
  const text = node.object?.text;
  return typeof text === "string" ? { kind: "text", text } : { kind: "unusable", why: "binary" };
}

/** The files at one commit, by path. A link is not followed. */
export async function readFiles(api: Api, repo: Repo, sha: string, paths: string[]): Promise<Map<string, FileContent>> {
  const entries = [...(await readEntries(api, repo, sha, paths))];
  return new Map(
    entries.map(([path, entry]) => [path, entry.kind === "link" ? { kind: "unusable", why: "symlink" } : entry]),
  );
}

/** Like `readFiles`, but follows symlinks inside the repo. What is `alreadyRead` costs no call. */
export function readLinkedFiles(
  api: Api,
  repo: Pick<Repo, "nodeId">,
  sha: string,
  paths: string[],
  alreadyRead?: [string, TreeEntry][],
): Promise<Map<string, FileContent>> {
  return followAllLinks(paths, (unread) => readEntries(api, repo, sha, unread), alreadyRead);
}

export async function readEntries(
  api: Api,
  repo: Pick<Repo, "nodeId">,
  sha: string,
  paths: string[],
): Promise<Map<string, TreeEntry>> {
  const files = new Map<string, TreeEntry>();
  for (const some of slices(paths, FILES_PER_QUERY)) {
    const batch = some.map((path, index) => ({ path, alias: `f${index}` }));
    const query = `
      query Files($repo: ID!, $sha: GitObjectID!, ${batch.map(({ alias }) => `$${alias}: String!`).join(", ")}) {
        node(id: $repo) { ... on Repository { object(oid: $sha) { ... on Commit {
          ${batch.map(({ alias }) => `${alias}: file(path: $${alias}) { ...File }`).join(" ")}
        } } } }
      } ${FILE_FRAGMENT}`;
    const variables = { repo: repo.nodeId, sha, ...Object.fromEntries(batch.map(({ alias, path }) => [alias, path])) };
    const { node } = await api.graphql<{ node: { object: Record<string, FileNode | null> | null } }>(query, variables, {
      mayBeMissing: batch.map(({ alias }) => alias),
    });
    if (!node.object) throw new Error(`GitHub does not have commit ${sha} yet`);
    for (const { alias, path } of batch) files.set(path, entryOf(node.object[alias]));
  }
  return files;
}

/** A file that may be past the 512,000 bytes at which GraphQL cuts it. Undefined when there is none. */
export async function readLongFile(api: Api, repo: Repo, sha: string, path: string): Promise<string | undefined> {
  const reply = await orAbsent(api.rest.repos.getContent({ ...at(repo), ref: sha, path }));
  if (!reply) return undefined;
  const file = reply.data;
  if (Array.isArray(file) || file.type !== "file") throw new Error(`${path} is not a file at ${sha}`);
  // Past 1 MB the contents API leaves the text out.
  const { content } =
    file.encoding === "base64" ? file : (await api.rest.git.getBlob({ ...at(repo), file_sha: file.sha })).data;
  return Buffer.from(content, "base64").toString();
}
