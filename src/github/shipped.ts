import { z } from "zod";
import { slices } from "../core/lists.ts";
import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { readComparison } from "./compare.ts";
import { type Connection, isCutOff, nodesOf, withoutNulls } from "./connection.ts";
import type { InRepo, Labelled, Pull, PullNode } from "./pull.ts";
import { labelledTicketOf, labelsOf, PULL_STATES } from "./pull.ts";
import { CommitLine, commitLineOf } from "./ref-history.ts";

const COMMITS_PER_QUERY = 100;
const PULLS_PER_QUERY = 50;

/** GitHub can take minutes to link a merge commit to its pull request, so the latest merges are read as well. */
const LATEST_MERGES = `latestMerges: pullRequests(states: MERGED, first: 50, orderBy: { field: UPDATED_AT, direction: DESC }) {
  nodes { ...CommitPull mergeCommit { oid } }
}`;

/** What a head has that a base lacks. */
export const Shipped = z.object({
  /** Newest first. */
  commits: z.array(CommitLine),
  /** Missing when there is no base, or GitHub cannot compare with it. */
  ahead: z.number().optional(),
  /** How many of the base's commits the head lacks. */
  behind: z.number(),
  cutOff: z.boolean(),
});
export type Shipped = z.infer<typeof Shipped>;

export const CommitPull = z.object({
  number: z.number(),
  nodeId: z.string(),
  state: z.enum(["open", "closed", "merged"]),
  title: z.string(),
  branch: z.string(),
  head: z.string(),
});
export type CommitPull = z.infer<typeof CommitPull>;

export type PullLabels = Pick<Pull, "number" | "labels" | "tickets" | "labelsCutOff">;

/** Without a base that GitHub can compare with, it gives the head's latest commits. */
export async function readShipped(api: Api, repo: Repo, base: string | undefined, head: string): Promise<Shipped> {
  const compared = base && (await readComparison(api, repo, base, head));
  if (typeof compared === "object") {
    const { commits, ahead_by, behind_by } = compared;
    const newestFirst = commits.map(commitLineOf).reverse();
    return { commits: newestFirst, ahead: ahead_by, behind: behind_by, cutOff: commits.length < ahead_by };
  }
  const { data } = await api.rest.repos.listCommits({ ...at(repo), sha: head, per_page: COMMITS_PER_QUERY });
  return { commits: data.map(commitLineOf), behind: 0, cutOff: data.length === COMMITS_PER_QUERY };
}

interface CommitPullNode extends InRepo, Pick<PullNode, "number" | "state" | "title" | "headRefName" | "headRefOid"> {
  id: string;
}

type CommitPullsNode = Record<`c${number}`, { pulls: Connection<CommitPullNode> } | null> & {
  latestMerges?: Connection<CommitPullNode & { mergeCommit: { oid: string } | null }>;
};

/** This repo's pull requests that hold any of the commits, each once. */
export async function pullsOfCommits(
  api: Api,
  repo: Repo,
  shas: string[],
): Promise<{ pulls: CommitPull[]; cutOff: boolean }> {
  const lists: Connection<CommitPullNode>[] = [];
  for (const [page, some] of slices(shas, COMMITS_PER_QUERY).entries()) {
    const batch = some.map((sha, index) => [`c${index}`, sha] as const);
    const { node } = await api.graphql<{ node: CommitPullsNode }>(
      `query CommitPulls($repo: ID!, ${batch.map(([alias]) => `$${alias}: GitObjectID!`).join(", ")}) {
        node(id: $repo) { ... on Repository { ${batch.map(([alias]) => `${alias}: object(oid: $${alias}) { ...Pulls }`).join(" ")}
          ${page === 0 ? LATEST_MERGES : ""}
        } }
      }
      fragment Pulls on Commit { pulls: associatedPullRequests(first: 25) { totalCount nodes { ...CommitPull } } }
      fragment CommitPull on PullRequest { id number state title headRefName headRefOid repository { databaseId } }`,
      { repo: repo.nodeId, ...Object.fromEntries(batch) },
      { mayBeForbidden: ["pulls"] },
    );
    for (const [alias, sha] of batch) {
      const commit = node[alias];
      if (!commit) throw new Error(`GitHub does not have commit ${sha} yet`);
      lists.push(commit.pulls);
    }
    const merges = nodesOf(node.latestMerges).filter(({ mergeCommit }) => shas.includes(mergeCommit?.oid ?? ""));
    lists.push({ nodes: merges });
  }
  const own = lists.flatMap((list) => nodesOf(list)).filter(({ repository }) => repository.databaseId === repo.id);
  const pulls = [...new Map(own.map((pull) => [pull.number, pull])).values()].map((pull) => ({
    number: pull.number,
    nodeId: pull.id,
    state: PULL_STATES[pull.state],
    title: pull.title,
    branch: pull.headRefName,
    head: pull.headRefOid,
  }));
  return { pulls, cutOff: lists.some(isCutOff) };
}

interface LabelsNode extends Labelled {
  tickets: Connection<Labelled & InRepo>;
}

const LABELS = "number labels(first: 100) { totalCount nodes { name } }";

/** The labels that pull requests and their tickets have now. */
export async function readPullLabels(api: Api, nodeIds: string[]): Promise<PullLabels[]> {
  const found: LabelsNode[] = [];
  for (const ids of slices(nodeIds, PULLS_PER_QUERY)) {
    const { pulls } = await api.graphql<{ pulls: (LabelsNode | null)[] }>(
      `query PullLabels($ids: [ID!]!) { pulls: nodes(ids: $ids) { ... on PullRequest {
        ${LABELS} tickets: closingIssuesReferences(first: 25) { totalCount nodes { ${LABELS} repository { databaseId } } }
      } } }`,
      { ids },
      { mayBeMissing: ["pulls"], mayBeForbidden: ["tickets", "labels"] },
    );
    found.push(...withoutNulls(pulls));
  }

  return found.map((pull) => {
    const tickets = nodesOf(pull.tickets);
    return {
      number: pull.number,
      labels: labelsOf(pull),
      tickets: tickets.map(labelledTicketOf),
      labelsCutOff: [pull.labels, pull.tickets, ...tickets.map(({ labels }) => labels)].some(isCutOff),
    };
  });
}
