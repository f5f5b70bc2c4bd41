import { z } from "zod";
import type { Move } from "../core/refs.ts";
import type { Repo } from "../core/repo.ts";
import { personOf } from "./actors.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { readComparison } from "./compare.ts";
import { type Connection, nodesOf } from "./connection.ts";
import { listPulls } from "./list-pulls.ts";
import type { PullNode } from "./pull.ts";

export const CommitLine = z.object({
  sha: z.string(),
  subject: z.string(),
  /** A login, or else the name in the commit. */
  author: z.string(),
});
export type CommitLine = z.infer<typeof CommitLine>;

export const CommitRange = z.object({
  total: z.number(),
  /** At most 250, newest first. */
  commits: z.array(CommitLine),
  /** The two sides share no history. */
  unrelated: z.boolean(),
  /** GitHub gave up on comparing them, so this is the head's whole history. */
  tooLarge: z.boolean().optional(),
});
export type CommitRange = z.infer<typeof CommitRange>;

interface CommitPayload {
  sha: string;
  commit: { message: string; author: { name?: string } | null };
  author: { login?: string } | null;
}

/** The commits that `head` has and `base` lacks. */
export async function commitsOnlyIn(api: Api, repo: Repo, head: string, base: string): Promise<CommitRange> {
  const compared = await readComparison(api, repo, base, head);
  if (typeof compared !== "string") {
    return { total: compared.ahead_by, commits: compared.commits.map(commitLineOf).reverse(), unrelated: false };
  }

  const { data } = await api.rest.repos.listCommits({ ...at(repo), sha: head, per_page: 100 });
  const { node } = await api.graphql<{ node: { object: { history: { totalCount: number } } } }>(
    `query Depth($repo: ID!, $sha: GitObjectID!) { node(id: $repo) { ... on Repository {
      object(oid: $sha) { ... on Commit { history(first: 1) { totalCount } } }
    } } }`,
    { repo: repo.nodeId, sha: head },
  );
  const tooLarge = compared === "too-large";
  return { total: node.object.history.totalCount, commits: data.map(commitLineOf), unrelated: !tooLarge, tooLarge };
}

export function commitLineOf({ sha, commit, author }: CommitPayload): CommitLine {
  const subject = commit.message.slice(0, 200).split("\n")[0] ?? "";
  return { sha, subject, author: author?.login ?? commit.author?.name?.slice(0, 100) ?? "unknown" };
}

export interface MergedPull {
  number: number;
  head: string;
  /** The commit that its base was at once it was merged. */
  mergeCommit?: string;
  commits: number;
}

export interface Landing {
  parents: string[];
  /** The merged pull requests that hold the commit or made it. */
  pulls: MergedPull[];
}

interface MergedPullNode extends Pick<PullNode, "number" | "headRefOid" | "mergeCommit"> {
  merged: boolean;
  commits: { totalCount: number };
}

interface LandingNode {
  parents: Connection<{ oid: string }>;
  associatedPullRequests: Connection<MergedPullNode>;
}

const MERGED_PULLS = "nodes { number merged headRefOid mergeCommit { oid } commits { totalCount } }";

/** How a commit came to be on a branch. */
export async function readLanding(api: Api, repo: Repo, sha: string): Promise<Landing> {
  const { node } = await api.graphql<{ node: { object: LandingNode | null } }>(
    `query Landing($repo: ID!, $sha: GitObjectID!) { node(id: $repo) { ... on Repository { object(oid: $sha) {
      ... on Commit {
        parents(first: 3) { nodes { oid } }
        associatedPullRequests(first: 50) { ${MERGED_PULLS} }
      }
    } } } }`,
    { repo: repo.nodeId, sha },
    { mayBeForbidden: ["associatedPullRequests"] },
  );
  return {
    parents: nodesOf(node.object?.parents).map(({ oid }) => oid),
    pulls: mergedPullsOf(node.object?.associatedPullRequests),
  };
}

/** The pull requests last merged into a branch. GitHub can take minutes to link a merge commit back to them. */
export async function listRecentMerges(api: Api, repo: Repo, branch: string): Promise<MergedPull[]> {
  const { node } = await api.graphql<{ node: { pullRequests: Connection<MergedPullNode> } }>(
    `query RecentMerges($repo: ID!, $branch: String!) { node(id: $repo) { ... on Repository {
      pullRequests(first: 100, states: [MERGED], baseRefName: $branch, orderBy: { field: UPDATED_AT, direction: DESC }) {
        ${MERGED_PULLS}
      }
    } } }`,
    { repo: repo.nodeId, branch },
  );
  return mergedPullsOf(node.pullRequests);
}

function mergedPullsOf(pulls: Connection<MergedPullNode> | undefined): MergedPull[] {
  return nodesOf(pulls)
    .filter(({ merged }) => merged)
    .map(({ number, headRefOid, mergeCommit, commits }) => ({
      number,
      head: headRefOid,
      mergeCommit: mergeCommit?.oid,
      commits: commits.totalCount,
    }));
}

/** The pull requests from a branch of this repo, newest first. */
export async function pullsFrom(
  api: Api,
  repo: Repo,
  branch: string,
  state: "open" | "closed",
): Promise<{ number: number; head: string; merged: boolean }[]> {
  const pulls = await listPulls(api, repo, { head: `${repo.owner}:${branch}`, state, per_page: 20 });
  return pulls.map(({ number, head, merged_at }) => ({ number, head: head.sha, merged: merged_at !== null }));
}

export type LoggedMove = Move & { at: number };

type Activity = Awaited<ReturnType<Api["rest"]["repos"]["listActivities"]>>["data"][number];

/** The last 100 moves of a ref, newest first. GitHub keeps none for tags. */
export async function listMoves(api: Api, repo: Repo, ref: string): Promise<LoggedMove[]> {
  if (!ref.startsWith("refs/heads/")) return [];
  const { data } = await api.rest.repos.listActivities({ ...at(repo), ref, per_page: 100 });
  return data.map((activity) => loggedMoveOf(ref, activity));
}

export function loggedMoveOf(ref: string, { before, after, actor, activity_type, timestamp }: Activity): LoggedMove {
  return {
    ref,
    from: before,
    to: after,
    by: actor ? personOf(actor) : undefined,
    forced: activity_type === "force_push",
    merged: activity_type === "pr_merge" || activity_type === "merge_queue_merge",
    at: Date.parse(timestamp),
  };
}
