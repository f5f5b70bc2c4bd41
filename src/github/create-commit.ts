import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";

interface NewCommit {
  /** Without one, the commit starts a history of its own. */
  parent?: string;
  message: string;
  /** The new text of each file that it changes, by path. */
  files: Record<string, string>;
}

/** Gives the commit's SHA. It moves no ref, so making one twice does no harm. */
export async function createCommit(api: Api, repo: Repo, { parent, message, files }: NewCommit): Promise<string> {
  const { git } = api.rest;
  const base = parent && (await git.getCommit({ ...at(repo), commit_sha: parent })).data.tree.sha;
  const entries = Object.entries(files).map(
    ([path, content]) => ({ path, content, mode: "100644", type: "blob" }) as const,
  );
  const tree = await git.createTree({ ...at(repo), base_tree: base, tree: entries });
  const commit = await git.createCommit({ ...at(repo), message, tree: tree.data.sha, parents: parent ? [parent] : [] });
  return commit.data.sha;
}
