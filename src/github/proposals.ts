import type { Repo } from "../store/repos.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { readRef } from "./refs.ts";

/** A pull request that changes one file. */
export interface Proposal {
  branch: string;
  /** The commit of the default branch that `text` was made from. */
  parent: string;
  path: string;
  text: string;
  title: string;
  body: string;
}

/** Opens it, or finishes what an earlier try with the same branch began. Gives its number. */
export async function propose(api: Api, repo: Repo, proposal: Proposal): Promise<number> {
  const { branch, parent, path, text, title, body } = proposal;
  const { git, pulls } = api.rest;
  const earlier = await pulls.list({ ...at(repo), head: `${repo.owner}:${branch}`, state: "all", per_page: 1 });
  if (earlier.data[0]) return earlier.data[0].number;

  const ref = `refs/heads/${branch}`;
  if (!(await readRef(api, repo, ref))) {
    const base = await git.getCommit({ ...at(repo), commit_sha: parent });
    const tree = await git.createTree({
      ...at(repo),
      base_tree: base.data.tree.sha,
      tree: [{ path, mode: "100644", type: "blob", content: text }],
    });
    const commit = await git.createCommit({ ...at(repo), message: title, tree: tree.data.sha, parents: [parent] });
    await git.createRef({ ...at(repo), ref, sha: commit.data.sha });
  }
  return (await pulls.create({ ...at(repo), head: branch, base: repo.defaultBranch, title, body })).data.number;
}
