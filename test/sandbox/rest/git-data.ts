import { z } from "zod";
import { signatureOf } from "../actions/commits.ts";
import { readCommit, readTag, writeCommit, writeTag } from "../git/commits.ts";
import { resolveCommit } from "../git/names.ts";
import { type Entry, filesOf, readTree, TREE_MODE, typeOfEntry, walkTree, writeTree } from "../git/trees.ts";
import { created, input, type RepoCall, type Router } from "../http/router.ts";
import { ApiError, found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import type { Repo } from "../model/types.ts";
import { gitCommitShape, UNSIGNED } from "../shapes/commits.ts";
import { apiUrl, nodeId } from "../shapes/common.ts";
import { demandContent } from "./commits.ts";

const MOST_ENTRIES = 100_000;
const PERSON = z.object({ name: z.string(), email: z.string(), date: z.string().optional() }).optional();
const BLOB = z.object({ content: z.string(), encoding: z.enum(["utf-8", "base64"]).default("utf-8") });
const TAG = z.object({ tag: z.string(), message: z.string(), object: z.string(), type: z.string(), tagger: PERSON });
const COMMIT = z.object({
  message: z.string(),
  tree: z.string(),
  parents: z.array(z.string()).default([]),
  author: PERSON,
  committer: PERSON,
});
const ENTRY = z.object({
  path: z.string().refine((path) => path.split("/").every((part) => !["", ".", "..", ".git"].includes(part))),
  mode: z.enum(["100644", "100755", "040000", "160000", "120000"]),
  sha: z.string().nullish(),
  content: z.string().optional(),
});
const TREE = z.object({ base_tree: z.string().optional(), tree: z.array(ENTRY) });

export function base64Lines(data: Buffer): string {
  return data.toString("base64").replace(/.{1,60}/g, "$&\n");
}

export function gitDataRoutes(api: Router, hub: Hub): void {
  const route = (spec: string, handle: (call: RepoCall) => unknown): void =>
    api.repo(spec, spec.startsWith("GET") ? "contents:read" : "contents:write", (call) => {
      demandContent(call.repo);
      return handle(call);
    });
  const link = (repo: Repo, type: string, sha: string) => ({ sha, url: `${apiUrl(hub, repo)}/git/${type}s/${sha}` });
  const sign = ({ caller }: RepoCall, person?: object) => ({ ...signatureOf(hub, caller.account), ...person });
  const tagShape = (repo: Repo, sha: string): object => {
    const { object, type, ...tag } = readTag(repo.objects, sha);
    const more = { node_id: nodeId("TA", repo.id, sha), object: { type, ...link(repo, type, object) } };
    return { ...tag, ...link(repo, "tag", sha), ...more, verification: UNSIGNED };
  };
  const treeShape = (repo: Repo, sha: string, entries: Entry[]): object => ({
    ...link(repo, "tree", sha),
    tree: entries.slice(0, MOST_ENTRIES).map((entry) => {
      const type = typeOfEntry(entry);
      const size = type === "blob" ? repo.objects.read(entry.sha).data.length : undefined;
      return { ...entry, type, size, ...link(repo, type, entry.sha) };
    }),
    truncated: entries.length > MOST_ENTRIES,
  });

  route("GET /git/blobs/{file_sha}", ({ repo, param, accept }) => {
    const sha = typed(repo, "blob", param("file_sha"), 404);
    const { data } = repo.objects.read(sha);
    const content = { size: data.length, content: base64Lines(data), encoding: "base64" };
    return accept.includes(".raw")
      ? data
      : { ...link(repo, "blob", sha), node_id: nodeId("B", repo.id, sha), ...content };
  });

  route("POST /git/blobs", (call) => {
    const { content, encoding } = input(call, BLOB);
    return created(link(call.repo, "blob", call.repo.objects.write("blob", Buffer.from(content, encoding))));
  });

  route("GET /git/trees/{tree_sha*}", ({ repo, param, query }) => {
    const sha = resolveCommit(repo, param("tree_sha")) ?? typed(repo, "tree", param("tree_sha"), 404);
    return treeShape(repo, sha, (query.recursive === undefined ? readTree : walkTree)(repo.objects, sha));
  });

  route("POST /git/trees", (call) => {
    const sha = buildTree(call.repo, input(call, TREE));
    return created(treeShape(call.repo, sha, readTree(call.repo.objects, sha)));
  });

  route("GET /git/commits/{commit_sha}", ({ repo, param }) =>
    gitCommitShape(hub, repo, typed(repo, "commit", param("commit_sha"), 404)),
  );

  route("POST /git/commits", (call) => {
    const [{ repo }, { message, tree, parents, author, committer = author }] = [call, input(call, COMMIT)];
    const sha = writeCommit(repo.objects, {
      ...{ message, author: sign(call, author), committer: sign(call, committer) },
      tree: typed(repo, "tree", tree, 422),
      parents: parents.map((parent) => typed(repo, "commit", parent, 422)),
    });
    return created(gitCommitShape(hub, repo, sha));
  });

  route("GET /git/tags/{tag_sha}", ({ repo, param }) => tagShape(repo, typed(repo, "tag", param("tag_sha"), 404)));

  route("POST /git/tags", (call) => {
    const tag = input(call, TAG);
    typed(call.repo, tag.type, tag.object, 422);
    return created(tagShape(call.repo, writeTag(call.repo.objects, { ...tag, tagger: sign(call, tag.tagger) })));
  });
}

function typed(repo: Repo, type: string, sha: string, status: 404 | 422): string {
  if (repo.objects.typeOf(sha) === type) return sha;
  throw new ApiError(status, status === 404 ? "Not Found" : `SHA does not exist or is not a ${type} object`);
}

function buildTree(repo: Repo, { base_tree: base, tree }: z.output<typeof TREE>): string {
  const { objects } = repo;
  const baseTree = base && (objects.typeOf(base) === "commit" ? readCommit(objects, base).tree : base);
  const files = filesOf(objects, baseTree && typed(repo, "tree", baseTree, 422));
  for (const { path, mode, content, sha: given } of tree) {
    const sha = content === undefined ? given : objects.write("blob", content);
    const replaced = [...files.keys()].filter((other) => other === path || other.startsWith(`${path}/`));
    for (const other of replaced) files.delete(other);
    if (!sha) found(replaced[0], "GitRPC::BadObjectState", 422);
    else if (mode !== TREE_MODE)
      files.set(path, { path, mode, sha: mode === "160000" ? sha : typed(repo, "blob", sha, 422) });
    else {
      for (const file of filesOf(objects, typed(repo, "tree", sha, 422)).values()) {
        files.set(`${path}/${file.path}`, { ...file, path: `${path}/${file.path}` });
      }
    }
  }
  return writeTree(objects, files.values());
}
