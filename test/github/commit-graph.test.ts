import { expect, test } from "vitest";
import { CommitGraph } from "../../src/github/commit-graph.ts";

const AT = "2026-03-01T00:00:00Z";
const commitOf = (sha: string) => ({ sha, parents: [], committedAt: Date.parse(AT), committer: "" });
const pull = (number: number) => ({
  ...{ number, baseRefName: "main", headRefOid: `head-${number}`, mergedAt: AT, updatedAt: AT, mergedBy: null },
  ...{ mergeCommit: { oid: `squash-${number}` }, commits: { totalCount: 1 } },
});

/** GitHub gives these pages of merged pull requests in turn. The third is the first page, read again. */
function graphOf(...pages: number[][]) {
  let calls = 0;
  const graphql = async () => {
    const pageInfo = { hasNextPage: calls !== 1, endCursor: "cursor" };
    return { node: { pullRequests: { pageInfo, nodes: pages[calls++]?.map(pull) } } };
  };
  return new CommitGraph({ graphql }, { nodeId: "repo" }, async () => {});
}

test("a pull request that slipped between two pages stops the report, if its commit was looked up", async () => {
  const graph = graphOf([4, 3], [1], [2, 4]);
  expect(await graph.mergesAs(commitOf("squash-2"))).toEqual([]);
  await expect(graph.confirmMerges()).rejects.toThrow("changed while the history was being read");
});

test.each([
  ["nothing moved", [4, 3]],
  ["one that was read already moved", [1, 4]],
  ["one moved that no commit was looked up for", [2, 4]],
])("the report stands if %s", async (_, again) => {
  const graph = graphOf([4, 3], [1], again);
  expect(await graph.mergesAs(commitOf("squash-1"))).toMatchObject([{ number: 1 }]);
  await expect(graph.confirmMerges()).resolves.toBeUndefined();
});
