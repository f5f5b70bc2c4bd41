import { readCommit, type Signature } from "../git/commits.ts";
import { changedPaths, type FileDiff } from "../git/diff.ts";
import type { Hub } from "../model/hub.ts";
import type { Repo } from "../model/types.ts";
import { accountByEmail, optionalUser } from "./accounts.ts";
import { apiUrl, encodePath, nodeId, webUrl } from "./common.ts";

export const UNSIGNED = { verified: false, reason: "unsigned", signature: null, payload: null, verified_at: null };

export function gitCommitShape(hub: Hub, repo: Repo, sha: string) {
  const { tree, parents, author, committer, message } = readCommit(repo.objects, sha);
  const api = apiUrl(hub, repo);
  const link = (one: string) => ({
    sha: one,
    url: `${api}/git/commits/${one}`,
    html_url: `${webUrl(hub, repo)}/commit/${one}`,
  });
  return {
    ...link(sha),
    ...{ node_id: nodeId("C", repo.id, sha), author, committer, message, verification: UNSIGNED },
    tree: { sha: tree, url: `${api}/git/trees/${tree}` },
    parents: parents.map(link),
  };
}

export function commitShape(hub: Hub, repo: Repo, sha: string) {
  const { sha: _, node_id, html_url, parents, ...commit } = gitCommitShape(hub, repo, sha);
  const url = `${apiUrl(hub, repo)}/commits/${sha}`;
  return {
    ...{ sha, node_id, url, html_url, comments_url: `${url}/comments`, parents },
    commit: { ...commit, comment_count: 0 },
    author: optionalUser(hub, accountByEmail(hub, commit.author.email)),
    committer: optionalUser(hub, accountByEmail(hub, commit.committer.email)),
  };
}

export function simpleCommitShape(repo: Repo, sha: string) {
  const { tree, author, committer, message } = readCommit(repo.objects, sha);
  const person = ({ name, email }: Signature) => ({ name, email });
  const timestamp = committer.date;
  return { id: sha, tree_id: tree, message, timestamp, author: person(author), committer: person(committer) };
}

export function pushCommitShape(hub: Hub, repo: Repo, sha: string) {
  const changes = changedPaths(repo.objects, readCommit(repo.objects, sha).parents[0], sha);
  return {
    ...simpleCommitShape(repo, sha),
    distinct: true,
    url: `${webUrl(hub, repo)}/commit/${sha}`,
    added: changes.filter(({ before }) => !before).map(({ path }) => path),
    removed: changes.filter(({ after }) => !after).map(({ path }) => path),
    modified: changes.filter(({ before, after }) => before && after).map(({ path }) => path),
  };
}

export function fileShape(hub: Hub, repo: Repo, commit: string, file: FileDiff) {
  const { sha, status, additions, deletions, patch } = file;
  const path = encodePath(file.path);
  return {
    ...{ sha, filename: file.path, status, additions, deletions, changes: additions + deletions, patch },
    previous_filename: file.previousPath,
    blob_url: `${webUrl(hub, repo)}/blob/${commit}/${path}`,
    raw_url: `${webUrl(hub, repo)}/raw/${commit}/${path}`,
    contents_url: `${apiUrl(hub, repo)}/contents/${path}?ref=${commit}`,
  };
}

export function refShape(hub: Hub, repo: Repo, ref: string, sha: string) {
  const [api, { type }] = [apiUrl(hub, repo), repo.objects.read(sha)];
  const object = { type, sha, url: `${api}/git/${type}s/${sha}` };
  return { ref, node_id: nodeId("REF", repo.id, ref), url: `${api}/git/${encodePath(ref)}`, object };
}
