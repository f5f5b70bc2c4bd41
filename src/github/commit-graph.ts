import type { Person } from "../core/approval/person.ts";
import type { Repo } from "../core/repo.ts";
import { short } from "../core/text.ts";
import { DAY_MS } from "../core/time.ts";
import { ACTOR_FRAGMENT, personOfNode } from "./actors.ts";
import type { Api } from "./api.ts";
import { type Connection, withoutNulls } from "./connection.ts";
import type { PullNode } from "./pull.ts";

export interface Commit {
  sha: string;
  /** At most three. */
  parents: string[];
  /** Whoever makes a commit chooses these two, so they prove nothing. */
  committedAt: number;
  committer: string;
}

export interface Merge {
  number: number;
  base: string;
  head: string;
  commitCount: number;
  at: number;
  by?: Person;
}

interface CommitNode {
  oid: string;
  committedDate: string;
  committer: { email: string | null } | null;
  parents: Connection<{ oid: string }>;
}

interface MergeNode extends Pick<PullNode, "number" | "baseRefName" | "headRefOid" | "mergedBy" | "mergeCommit"> {
  mergedAt: string;
  updatedAt: string;
  commits: { totalCount: number };
}

interface Reply {
  node: {
    object?: { history?: Connection<CommitNode> } | null;
    older?: { history?: Connection<CommitNode> } | null;
    pullRequests?: { nodes: (MergeNode | null)[]; pageInfo: { hasNextPage: boolean; endCursor: string | null } };
  };
}

const PAGE = 100;

const QUERY = `
  query CommitGraph(
    $repo: ID!, $sha: GitObjectID, $commits: Boolean!, $older: GitObjectID, $more: Boolean!, $pulls: Boolean!, $after: String
  ) {
    node(id: $repo) { ... on Repository {
      object(oid: $sha) @include(if: $commits) { ...History }
      older: object(oid: $older) @include(if: $more) { ...History }
      pullRequests(first: ${PAGE}, after: $after, states: [MERGED], orderBy: { field: UPDATED_AT, direction: DESC })
        @include(if: $pulls) {
        pageInfo { hasNextPage endCursor }
        nodes {
          number baseRefName headRefOid mergedAt updatedAt mergedBy { ...Actor } mergeCommit { oid } commits { totalCount }
        }
      }
    } }
  }
  fragment History on Commit { history(first: ${PAGE}) { nodes {
    oid committedDate committer { email } parents(first: 3) { nodes { oid } }
  } } } ${ACTOR_FRAGMENT}`;

/**
 * A repo's commits and merged pull requests, read as they are needed. One call brings a hundred of each.
 *
 * Pull requests are matched by their own `mergeCommit`. A commit's `associatedPullRequests` can miss a merge, and also
 * lists pull requests that merely hold the commit.
 */
export class CommitGraph {
  readonly #api: Api;
  readonly #repo: Repo;
  readonly #onProgress: (commitsRead: number) => Promise<void>;
  readonly #commits = new Map<string, Commit>();
  readonly #merges = new Map<string, Merge[]>();
  /** By commit: how many merges `mergesAs` gave for it, so that `confirmMerges` can tell if one was missed. */
  readonly #mergesGiven = new Map<string, number>();
  /** By commit: another that is at least a page further back, and so worth reading in the same call. */
  readonly #pageBelow = new Map<string, string>();
  #pullPages = 0;
  #pullsCursor: string | null = null;
  /** Every merged pull request that was last updated after this has been read. */
  #pullsReadBackTo = Number.POSITIVE_INFINITY;

  constructor(api: Api, repo: Repo, onProgress: (commitsRead: number) => Promise<void>) {
    this.#api = api;
    this.#repo = repo;
    this.#onProgress = onProgress;
  }

  /** Names tips that will be read, newest first. Two pages of history then come in one call. */
  expect(tips: string[]): void {
    for (const [index, older] of tips.slice(PAGE).entries()) this.#pageBelow.set(tips[index] ?? "", older);
  }

  async commit(sha: string): Promise<Commit> {
    if (!this.#commits.has(sha)) await this.#read(sha);
    const commit = this.#commits.get(sha);
    if (!commit) throw new Error(`GitHub no longer shows the commit ${short(sha)}. Verify from a later day on.`);
    return commit;
  }

  /** The pull requests that GitHub says were merged as this commit. */
  async mergesAs({ sha, committedAt }: Commit): Promise<Merge[]> {
    // A pull request is updated when it merges, which is after GitHub made its commit. A false date only loses a match.
    while (!this.#merges.has(sha) && this.#pullsReadBackTo > committedAt - DAY_MS) await this.#read();
    const merges = this.#merges.get(sha) ?? [];
    this.#mergesGiven.set(sha, merges.length);
    return merges;
  }

  /** A pull request that is updated between two pages moves to the front, and is missed. Throws if that mattered. */
  async confirmMerges(): Promise<void> {
    if (this.#pullPages < 2) return;
    this.#pullsCursor = null;
    this.#pullsReadBackTo = Number.POSITIVE_INFINITY;
    await this.#read();
    for (const [sha, count] of this.#mergesGiven) {
      if ((this.#merges.get(sha)?.length ?? 0) > count)
        throw new Error("A pull request changed while the history was being read. Try again.");
    }
  }

  /** Reads the history from `sha` back, and the next page of pull requests. */
  async #read(sha?: string): Promise<void> {
    const pulls = this.#pullsReadBackTo > Number.NEGATIVE_INFINITY;
    const older = this.#pageBelow.get(sha ?? "");
    const wanted = { commits: sha !== undefined, more: older !== undefined, pulls };
    const variables = { ...wanted, repo: this.#repo.nodeId, sha, older, after: this.#pullsCursor };
    const { node } = await this.#api.graphql<Reply>(QUERY, variables, { mayBeForbidden: ["mergedBy"] });
    const nodes = [node.object, node.older].flatMap((start) => start?.history?.nodes ?? []);
    for (const { oid, committedDate, committer, parents } of whole(nodes)) {
      const made = { committedAt: Date.parse(committedDate), committer: committer?.email ?? "" };
      this.#commits.set(oid, { ...made, sha: oid, parents: whole(parents.nodes).map((parent) => parent.oid) });
    }
    if (pulls) this.#addPulls(node.pullRequests);
    await this.#onProgress(this.#commits.size);
  }

  #addPulls(page: Reply["node"]["pullRequests"]): void {
    if (!page) throw new Error(CUT_OFF);
    const pulls = whole(page.nodes);
    for (const pull of pulls) {
      const known = this.#merges.get(pull.mergeCommit?.oid ?? "") ?? [];
      if (pull.mergeCommit && !known.some(({ number }) => number === pull.number))
        this.#merges.set(pull.mergeCommit.oid, [...known, mergeOf(pull)]);
    }
    const last = page.pageInfo.hasNextPage ? pulls.at(-1) : undefined;
    this.#pullPages += 1;
    this.#pullsCursor = page.pageInfo.endCursor;
    this.#pullsReadBackTo = last ? Date.parse(last.updatedAt) : Number.NEGATIVE_INFINITY;
  }
}

const CUT_OFF = "GitHub left out part of the history. Try again.";

function whole<T>(nodes: (T | null)[]): T[] {
  if (nodes.includes(null)) throw new Error(CUT_OFF);
  return withoutNulls(nodes);
}

function mergeOf({ number, baseRefName, headRefOid, mergedAt, mergedBy, commits }: MergeNode): Merge {
  const by = mergedBy ? personOfNode(mergedBy) : undefined;
  return { number, base: baseRefName, head: headRefOid, commitCount: commits.totalCount, at: Date.parse(mergedAt), by };
}
