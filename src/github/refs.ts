import type { Repo } from "../store/repos.ts";
import type { Api } from "./api.ts";

/** As `from`, the ref must not exist. As `to`, it is deleted. */
export const NO_SHA = "0".repeat(40);

export interface RefSwap {
  /** In full, such as `refs/heads/main`. */
  ref: string;
  from: string;
  to: string;
}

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
