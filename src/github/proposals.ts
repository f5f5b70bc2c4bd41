import { branchRef } from "../core/refs.ts";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { createCommit } from "./create-commit.ts";
import { listPulls } from "./list-pulls.ts";
import { readRef } from "./refs.ts";

/** A pull request that changes one file. */
interface OneFilePull {
  branch: string;
  /** The commit of the default branch that `text` was made from. */
  parent: string;
  path: string;
  text: string;
  title: string;
  body: string;
}

/** Opens it, or finishes what an earlier try with the same branch began. Gives its number. */
export async function propose(api: Api, repo: Repo, proposal: OneFilePull): Promise<number> {
  const { branch, parent, path, text, title, body } = proposal;
  const { git, pulls } = api.rest;
  const [earlier] = await listPulls(api, repo, { head: `${repo.owner}:${branch}`, state: "all", per_page: 1 });
  if (earlier) return earlier.number;

  const ref = branchRef(branch);
  if (!(await readRef(api, repo, ref))) {
    const sha = await createCommit(api, repo, { parent, message: title, files: { [path]: text } });
    await git.createRef({ ...at(repo), ref, sha });
  }
  return (await pulls.create({ ...at(repo), head: branch, base: repo.defaultBranch, title, body })).data.number;
}
