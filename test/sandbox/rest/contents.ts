import { posix } from "node:path";
import { z } from "zod";
import { commitFiles } from "../actions/commits.ts";
import { changeOf, moveRefs } from "../actions/refs.ts";
import { branchRef, resolveCommit, tipOf } from "../git/names.ts";
import { type Entry, entryAt, readTree, SYMLINK_MODE, typeOfEntry } from "../git/trees.ts";
import { input, Reply, type RepoCall, type Router } from "../http/router.ts";
import { ApiError, found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { gitCommitShape } from "../shapes/commits.ts";
import { apiUrl, encodePath, webUrl } from "../shapes/common.ts";
import { base64Lines } from "./git-data.ts";

const [MOST_INLINE_BYTES, MOST_LISTED] = [2 ** 20, 1000];
const WRITE = z.object({ message: z.string(), sha: z.string().optional(), branch: z.string().optional() });

export function contentRoutes(api: Router, _hub: Hub): void {
  api.repo("GET /contents", "contents:read", read);
  api.repo("GET /contents/{path*}", "contents:read", read);
  api.repo("GET /readme", "contents:read", (call) => {
    const commit = found(resolveCommit(call.repo, call.query.ref ?? "HEAD"));
    const readme = found(readTree(call.repo.objects, commit).find(({ path }) => /^readme(\.|$)/i.test(path)));
    return read({ ...call, param: () => readme.path });
  });
  api.repo("DELETE /contents/{path*}", "contents:write", (call) => write(call, null));
  api.repo("PUT /contents/{path*}", "contents:write", (call) =>
    write(call, Buffer.from(input(call, z.object({ content: z.string() })).content, "base64")),
  );
}

function read(call: RepoCall): unknown {
  const { objects, refs, defaultBranch } = call.repo;
  const { ref = defaultBranch } = call.query;
  if (refs.size === 0) throw new ApiError(404, "This repository is empty.");
  const commit = found(resolveCommit(call.repo, ref), `No commit found for the ref ${ref}`);
  let entry = found(entryAt(objects, commit, call.param("path")));
  if (entry.mode === SYMLINK_MODE) {
    // A link to a file in the repo is followed without a word.
    const target = objects.read(entry.sha).data.toString();
    const linked = entryAt(objects, commit, posix.join(posix.dirname(entry.path), target));
    if (!linked?.mode.startsWith("100")) return { ...shape(call, ref, entry), target };
    entry = { ...linked, path: entry.path };
  }
  if (typeOfEntry(entry) === "commit") return { ...shape(call, ref, entry), type: "submodule", submodule_git_url: "" };
  if (typeOfEntry(entry) === "tree") {
    const children = readTree(objects, entry.sha).slice(0, MOST_LISTED);
    return children.map((child) => shape(call, ref, { ...child, path: posix.join(entry.path, child.path) }));
  }
  const { data } = objects.read(entry.sha);
  if (call.accept.includes(".raw")) return data;
  const inline = data.length <= MOST_INLINE_BYTES;
  return { ...shape(call, ref, entry), content: inline ? base64Lines(data) : "", encoding: inline ? "base64" : "none" };
}

function write(call: RepoCall, content: Buffer | null): Reply {
  const { hub, repo, caller } = call;
  const [path, { message, sha, branch = repo.defaultBranch }] = [call.param("path"), input(call, WRITE)];
  const tip = repo.refs.size === 0 ? undefined : found(tipOf(repo, branch), `Branch ${branch} not found`);
  const old = tip ? entryAt(repo.objects, tip, path) : undefined;
  if (!content) found(old);
  if (old && !sha) throw new ApiError(422, 'Invalid request.\n\n"sha" wasn\'t supplied.');
  if (old && old.sha !== sha) throw new ApiError(409, `${path} does not match ${sha}`);
  const commit = commitFiles(hub, repo, caller.account, tip, { [path]: content }, message);
  moveRefs(hub, repo, caller, [changeOf(repo, branchRef(branch), commit)], 409);
  const entry = entryAt(repo.objects, commit, path);
  const body = { content: entry ? shape(call, branch, entry) : null, commit: gitCommitShape(hub, repo, commit) };
  return new Reply(old ? 200 : 201, body);
}

function shape({ hub, repo }: RepoCall, ref: string, entry: Entry): object {
  const [kind, path] = [typeOfEntry(entry), encodePath(entry.path)];
  const url = `${apiUrl(hub, repo)}/contents/${path}?ref=${encodeURIComponent(ref)}`;
  const git_url = `${apiUrl(hub, repo)}/git/${kind}s/${entry.sha}`;
  const html_url = `${webUrl(hub, repo)}/blob/${encodePath(ref)}/${path}`;
  return {
    ...{ name: posix.basename(entry.path), path: entry.path, sha: entry.sha, url, git_url, html_url },
    type: kind === "tree" ? "dir" : entry.mode === SYMLINK_MODE ? "symlink" : "file",
    size: kind === "blob" ? repo.objects.read(entry.sha).data.length : 0,
    download_url: kind === "blob" ? html_url.replace("/blob/", "/raw/") : null,
    _links: { self: url, git: git_url, html: html_url },
  };
}
