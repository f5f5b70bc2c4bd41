import type { Person } from "../core/approval/person.ts";
import { type ActorNode, personOfNode } from "./actors.ts";
import { type Connection, isCutOff, nodesOf } from "./connection.ts";

export interface Pull {
  number: number;
  state: "open" | "closed" | "merged";
  title: string;
  draft: boolean;
  author: Person;
  mergedBy?: Person;
  /** Once merged: its merge or squash commit, or the last commit of a rebase. */
  mergeCommit?: string;
  base: string;
  /** Missing when the base branch is gone. */
  baseSha?: string;
  branch: string;
  head: string;
  /** The fork that holds the branch; `null` when it was deleted. */
  fork?: { owner: string; name: string } | null;
  changedFiles: number;
  commits: number;
  labels: string[];
  /** The issues that it closes, in this repo or another. */
  tickets: { repoId: number; number: number; labels: string[] }[];
  /** Some of its labels, tickets or assignments could not be read. */
  labelsCutOff: boolean;
  /** Those who assigned a bot to it or to one of its tickets, and those the agent works for. */
  assigners: number[];
  retargetedAt?: number;
  /** The other open pull requests with the same head. Missing when that list was cut off. */
  twins?: Twin[];
}

export interface Twin {
  number: number;
  base: string;
}

export const PULL_FRAGMENT = `
  fragment Pull on PullRequest {
    number state title isDraft changedFiles baseRefName headRefName headRefOid isCrossRepository mergeCommit { oid }
    opener: author { ...Actor } mergedBy { ...Actor } baseRef { target { oid } } headRepository { name owner { login } }
    labels(first: 100) { totalCount nodes { name } }
    assignees(first: 10) { nodes { databaseId } }
    assignments: timelineItems(last: 50, itemTypes: [ASSIGNED_EVENT]) { nodes { ...Assignment } }
    retargets: timelineItems(last: 1, itemTypes: [BASE_REF_CHANGED_EVENT]) { nodes { ... on BaseRefChangedEvent { createdAt } } }
    closingIssuesReferences(first: 25) { totalCount nodes {
      number repository { databaseId } labels(first: 100) { totalCount nodes { name } }
      assignments: timelineItems(last: 50, itemTypes: [ASSIGNED_EVENT]) { nodes { ...Assignment } }
    } }
    commits(last: 1) { totalCount nodes { commit { oid associatedPullRequests(first: 25) {
      totalCount nodes { number state headRefOid baseRefName repository { databaseId } }
    } } } }
  }
  fragment Assignment on AssignedEvent { actor { ...Actor } assignee { ...Actor } }`;

/** The fields that can lead to what the app may not read, such as a ticket in a repo where it is not installed. */
export const PULL_MAY_BE_FORBIDDEN = [
  "closingIssuesReferences",
  "labels",
  "assignees",
  "assignments",
  "headRepository",
  "associatedPullRequests",
  // `fillWithheld` reads the next three by REST. `opener` is an alias, because comments have an `author` too.
  "opener",
  "mergedBy",
  "retargets",
];

export interface Labelled {
  number: number;
  labels: Connection<{ name: string }>;
}

interface Assigned extends Labelled {
  assignments: Connection<{ actor: ActorNode | null; assignee: ActorNode | null }>;
}

export interface InRepo {
  repository: { databaseId: number };
}

export interface PullNode extends Assigned {
  state: "OPEN" | "CLOSED" | "MERGED";
  title: string;
  isDraft: boolean;
  changedFiles: number;
  baseRefName: string;
  headRefName: string;
  headRefOid: string;
  isCrossRepository: boolean;
  opener: ActorNode | null;
  mergedBy: ActorNode | null;
  mergeCommit: { oid: string } | null;
  baseRef: { target: { oid: string } } | null;
  headRepository: { name: string; owner: { login: string } } | null;
  assignees: Connection<{ databaseId: number }>;
  retargets: Connection<{ createdAt: string }> | null;
  closingIssuesReferences: Connection<Assigned & InRepo>;
  commits: Connection<{ commit: { oid: string; associatedPullRequests: Connection<TwinNode> } }>;
}

type TwinNode = InRepo & Pick<PullNode, "number" | "state" | "headRefOid" | "baseRefName">;

export const PULL_STATES = { OPEN: "open", CLOSED: "closed", MERGED: "merged" } as const;

export function pullOf(node: PullNode, repoId: number): Pull {
  const tickets = nodesOf(node.closingIssuesReferences);
  const [retarget] = nodesOf(node.retargets);
  const fork = node.headRepository && { owner: node.headRepository.owner.login, name: node.headRepository.name };
  return {
    number: node.number,
    state: PULL_STATES[node.state],
    title: node.title,
    draft: node.isDraft,
    author: personOfNode(node.opener),
    mergedBy: node.mergedBy ? personOfNode(node.mergedBy) : undefined,
    mergeCommit: node.mergeCommit?.oid,
    base: node.baseRefName,
    baseSha: node.baseRef?.target.oid,
    branch: node.headRefName,
    head: node.headRefOid,
    fork: node.isCrossRepository ? fork : undefined,
    changedFiles: node.changedFiles,
    commits: node.commits.totalCount ?? 0,
    labels: labelsOf(node),
    tickets: tickets.map(labelledTicketOf),
    labelsCutOff: [
      node.closingIssuesReferences,
      node.assignees,
      ...[node, ...tickets].flatMap(({ labels, assignments }) => [labels, assignments]),
    ].some(isCutOff),
    assigners: assignersOf(node, tickets),
    retargetedAt: retarget && Date.parse(retarget.createdAt),
    twins: twinsOf(node, repoId),
  };
}

export function labelledTicketOf(ticket: Labelled & InRepo): Pull["tickets"][number] {
  return { repoId: ticket.repository.databaseId, number: ticket.number, labels: labelsOf(ticket) };
}

export function labelsOf({ labels }: Labelled): string[] {
  return nodesOf(labels).map(({ name }) => name);
}

function assignersOf(pull: PullNode, tickets: Assigned[]): number[] {
  const author = personOfNode(pull.opener);
  const assigners = [pull, ...tickets]
    .flatMap(({ assignments }) => nodesOf(assignments))
    .filter(({ assignee }) => assignee?.__typename === "Bot" || personOfNode(assignee).id === author.id)
    .map(({ actor }) => personOfNode(actor).id);
  // A coding agent started without a ticket assigns its pull request to the person who started it.
  return author.bot ? [...assigners, ...nodesOf(pull.assignees).map(({ databaseId }) => databaseId)] : assigners;
}

function twinsOf(pull: PullNode, repoId: number): Twin[] | undefined {
  const commit = nodesOf(pull.commits)[0]?.commit;
  if (commit?.oid !== pull.headRefOid || isCutOff(commit.associatedPullRequests)) return undefined;
  return nodesOf(commit.associatedPullRequests)
    .filter((other) => other.state === "OPEN" && other.headRefOid === pull.headRefOid)
    .filter((other) => other.repository.databaseId === repoId && other.number !== pull.number)
    .map((other) => ({ number: other.number, base: other.baseRefName }));
}
