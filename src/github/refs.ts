import { NO_SHA, type RefSwap } from "../core/refs.ts";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { type Connection, nodesOf } from "./connection.ts";
import { describeError, isAnyRefusal, statusOf, tolerate } from "./errors.ts";

/** What a ref points at: for an annotated tag, the tag object. Undefined when there is no such ref. */
export async function readRef(api: Api, repo: Repo, ref: string): Promise<string | undefined> {
  const { node } = await api.graphql<{ node: { ref: { target: { oid: string } } | null } }>(
    `query Ref($repo: ID!, $ref: String!) {
      node(id: $repo) { ... on Repository { ref(qualifiedName: $ref) { target { oid } } } }
    }`,
    { repo: repo.nodeId, ref },
  );
  return node.ref?.target.oid;
}

/** Moves all the refs or none, and only if each is still at `from`. REST has no such check. */
export async function swapRefs(api: Api, repo: Repo, swaps: RefSwap[]): Promise<void> {
  const refUpdates = swaps.map(({ ref, from, to }) => ({ name: ref, beforeOid: from, afterOid: to, force: true }));
  await api.graphql("mutation Swap($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }", {
    input: { repositoryId: repo.nodeId, refUpdates },
  });
}

/** Whether GitHub turned a swap down for a ruleset's rule or for workflow files, and not because a ref has moved. */
export function isRuleRefusal(error: unknown): boolean {
  return isAnyRefusal(error) && /\brule violations?\b|\b(update|create) workflow\b/i.test(describeError(error));
}

/** Deletes a branch if it is at `tip`. False if GitHub refuses, as under someone else's ruleset. */
export async function clearBranch(api: Api, repo: Repo, ref: string, tip: string): Promise<boolean> {
  try {
    await swapRefs(api, repo, [{ ref, from: tip, to: NO_SHA }]);
    return true;
  } catch (error) {
    if (isAnyRefusal(error) && (await readRef(api, repo, ref)) === tip) return false;
    throw error;
  }
}

/** Points a ref of the app's own at an object, whatever it held. */
export async function putRef(api: Api, repo: Repo, ref: string, sha: string): Promise<void> {
  try {
    await api.rest.git.createRef({ ...at(repo), ref, sha });
  } catch (error) {
    // A 422 stands for a ref that exists, and also for an object that does not or a name that clashes.
    if (statusOf(error) !== 422) throw error;
    await api.rest.git
      .updateRef({ ...at(repo), ref: ref.slice("refs/".length), sha, force: true })
      .catch((again: unknown) => {
        throw statusOf(again) === 422 ? error : again;
      });
  }
}

/** Deletes a ref of the app's own, if it is there. */
export async function removeRef(api: Api, repo: Repo, ref: string): Promise<void> {
  await tolerate(api.rest.git.deleteRef({ ...at(repo), ref: ref.slice("refs/".length) }), [404, 422]);
}

export interface GitObject {
  sha: string;
  /** The commit that it is or, as an annotated tag, leads to. */
  commit?: string;
}

interface ObjectNode {
  __typename: string;
  oid: string;
  target?: ObjectNode;
}

/** The object whose SHA starts with `prefix`, in lower case. Undefined when there is none, or more than one. */
export async function readObject(api: Api, repo: Repo, prefix: string): Promise<GitObject | undefined> {
  const { node } = await api.graphql<{ node: { object: ObjectNode | null } }>(
    `query Object($repo: ID!, $prefix: String!) { node(id: $repo) { ... on Repository { object(expression: $prefix) {
      __typename oid ... on Tag { target { __typename oid ... on Tag { target { __typename oid } } } }
    } } } }`,
    { repo: repo.nodeId, prefix },
  );
  const { object } = node;
  // GitHub prefers a branch that is named like a SHA to the object, so check that the SHA really matches.
  if (!object?.oid.startsWith(prefix)) return undefined;
  const chain = [object, object.target, object.target?.target];
  return { sha: object.oid, commit: chain.find((link) => link?.__typename === "Commit")?.oid };
}

export interface RefList {
  /** Changes when something is pushed. */
  version: string;
  /** What each branch and tag points at, by full name. */
  tips: Map<string, string>;
}

type RefPage = Omit<Connection<{ name: string; target: { oid: string } }>, "pageInfo"> & {
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
};

const REF_PAGE = "{ totalCount pageInfo { hasNextPage endCursor } nodes { name target { oid } } }";
const REFS = `query Refs($repo: ID!) { node(id: $repo) { ... on Repository { pushedAt
  heads: refs(refPrefix: "refs/heads/", first: 100) ${REF_PAGE}
  tags: refs(refPrefix: "refs/tags/", first: 100) ${REF_PAGE}
} } }`;
const MORE_REFS = `query MoreRefs($repo: ID!, $prefix: String!, $after: String) { node(id: $repo) { ... on Repository {
  page: refs(refPrefix: $prefix, first: 100, after: $after) ${REF_PAGE}
} } }`;

/** Every branch and tag. Undefined when that would take more than one call and the repo is still at `knownVersion`. */
export async function listRefs(api: Api, repo: Repo, knownVersion?: string): Promise<RefList | undefined> {
  type Reply = { node: { pushedAt: string | null; heads: RefPage; tags: RefPage } };
  const { pushedAt, heads, tags } = (await api.graphql<Reply>(REFS, { repo: repo.nodeId })).node;
  const version = `${pushedAt} ${heads.totalCount} ${tags.totalCount}`;
  if (version === knownVersion && (heads.pageInfo.hasNextPage || tags.pageInfo.hasNextPage)) return undefined;

  const tips = new Map<string, string>();
  for (const [prefix, first] of Object.entries({ "refs/heads/": heads, "refs/tags/": tags })) {
    let page = first;
    for (;;) {
      for (const { name, target } of nodesOf({ nodes: page.nodes })) tips.set(prefix + name, target.oid);
      if (!page.pageInfo.hasNextPage) break;
      const variables = { repo: repo.nodeId, prefix, after: page.pageInfo.endCursor };
      page = (await api.graphql<{ node: { page: RefPage } }>(MORE_REFS, variables)).node.page;
    }
  }
  return { version, tips };
}
