import { z } from "zod";
import { Person } from "../core/approval/person.ts";
import { slices } from "../core/lists.ts";
import type { Repo, RepoName } from "../core/repo.ts";
import { ACTOR_FRAGMENT, type ActorNode, personOfNode } from "./actors.ts";
import type { Api } from "./api.ts";
import { type Connection, readBack, withoutNulls } from "./connection.ts";
import { PULL_FRAGMENT, PULL_MAY_BE_FORBIDDEN, type Pull, type PullNode, pullOf } from "./pull.ts";
import { listComments, listReviews } from "./rest-posts.ts";
import { SETTINGS_QUERY, type Settings, type SettingsNodes, settingsOf } from "./settings.ts";
import { fillWithheld } from "./withheld-pull.ts";

export interface Comment {
  id: number;
  nodeId: string;
  by: Person;
  body: string;
  at: number;
  edited: boolean;
  /** This app wrote it. Any writer may have edited it since. */
  ours: boolean;
}

export const Review = z.object({
  id: z.number(),
  nodeId: z.string(),
  by: Person,
  state: z.enum(["approved", "changes_requested", "dismissed"]),
  at: z.number(),
  /** GitHub moves this to the new head when the branch is updated, so only the webhook's value is sure. */
  sha: z.string().nullable(),
});
export type Review = z.infer<typeof Review>;

/** An issue or a pull request: the place where people answer. */
export interface Thread {
  number: number;
  /** False when it was deleted or moved to another repo. */
  exists: boolean;
  /** 0 when it does not exist. */
  createdAt: number;
  /** Oldest first, back to the last one seen before and at least the latest few. */
  comments: Comment[];
  /** The watched comments that still exist, by node id. */
  watched: Map<string, Comment>;
  /** The reviews that approve, request changes or were dismissed, oldest first. */
  reviews: Review[];
  pull?: Pull;
}

interface ThreadQuery {
  number: number;
  profile: RepoName;
  /** The id of the last comment seen before. */
  cursor: number;
  /** Node ids of comments to read whatever their age. */
  watched: string[];
}

interface PostNode {
  id: string;
  fullDatabaseId: string;
  author: ActorNode | null;
}

interface CommentNode extends PostNode {
  body: string;
  createdAt: string;
  lastEditedAt: string | null;
  viewerDidAuthor: boolean;
}

interface ReviewNode extends PostNode {
  state: keyof typeof STATES;
  submittedAt: string;
  commit: { oid: string } | null;
}

interface Posts {
  id: string;
  createdAt: string;
  comments: Connection<CommentNode>;
  reviews: Connection<ReviewNode>;
}

interface ThreadNodes extends SettingsNodes {
  repo: { thread: ({ __typename: "Issue" } & Posts) | ({ __typename: "PullRequest" } & Posts & PullNode) | null };
  watched: (CommentNode | null)[];
}

const NODES_PER_QUERY = 100;
const PAGE = "pageInfo { hasPreviousPage startCursor }";
const COMMENTS = `{ ${PAGE} nodes { ...Comment } }`;
const STATES = { APPROVED: "approved", CHANGES_REQUESTED: "changes_requested", DISMISSED: "dismissed" } as const;
const REVIEW_STATES = "states: [APPROVED, CHANGES_REQUESTED, DISMISSED]";
const REVIEWS = `{ ${PAGE} nodes { id fullDatabaseId state submittedAt commit { oid } author { ...Actor } } }`;
const COMMENT_FRAGMENTS = `${ACTOR_FRAGMENT}
  fragment Comment on IssueComment { id fullDatabaseId body createdAt lastEditedAt viewerDidAuthor author { ...Actor } }`;

const THREAD = `
  query Thread(${SETTINGS_QUERY.parameters}, $number: Int!, $watched: [ID!]!) {
    ${SETTINGS_QUERY.fields}
    repo: node(id: $repo) { ... on Repository { thread: issueOrPullRequest(number: $number) {
      __typename
      ... on Issue { id createdAt comments(last: 20) ${COMMENTS} }
      ... on PullRequest { id createdAt ...Pull comments(last: 20) ${COMMENTS} reviews(last: 100, ${REVIEW_STATES}) ${REVIEWS} }
    } } }
    watched: nodes(ids: $watched) { ...Comment }
  } ${SETTINGS_QUERY.fragments} ${PULL_FRAGMENT} ${COMMENT_FRAGMENTS}`;

const EARLIER_COMMENTS = `
  query EarlierComments($id: ID!, $before: String) { node(id: $id) {
    ... on Issue { page: comments(last: 100, before: $before) ${COMMENTS} }
    ... on PullRequest { page: comments(last: 100, before: $before) ${COMMENTS} }
  } } ${COMMENT_FRAGMENTS}`;

const EARLIER_REVIEWS = `
  query EarlierReviews($id: ID!, $before: String) { node(id: $id) {
    ... on PullRequest { page: reviews(last: 100, before: $before, ${REVIEW_STATES}) ${REVIEWS} }
  } } ${ACTOR_FRAGMENT}`;

const WATCHED = `query Watched($watched: [ID!]!) { watched: nodes(ids: $watched) { ...Comment } } ${COMMENT_FRAGMENTS}`;

const OPTIONS = {
  mayBeMissing: [...SETTINGS_QUERY.mayBeMissing, "thread", "watched"],
  mayBeForbidden: [...PULL_MAY_BE_FORBIDDEN, "comments", "reviews", "page", "watched"],
};

/** The comments with these node ids that still exist. One call for every hundred. */
export async function readComments(api: Api, nodeIds: string[]): Promise<Comment[]> {
  const comments: Comment[] = [];
  for (const batch of slices(nodeIds, NODES_PER_QUERY)) {
    const { watched } = await api.graphql<Pick<ThreadNodes, "watched">>(WATCHED, { watched: batch }, OPTIONS);
    comments.push(...withoutNulls(watched).map(commentOf));
  }
  return comments;
}

export function findComment({ watched, comments }: Thread, nodeId = ""): Comment | undefined {
  return watched.get(nodeId) ?? comments.find((comment) => comment.nodeId === nodeId);
}

/** A thread and its repo's settings. One call, unless the thread is unusually busy. */
export async function readThread(
  api: Api,
  repo: Repo,
  query: ThreadQuery,
): Promise<{ thread: Thread; settings: Settings }> {
  const { number, profile, cursor, watched } = query;
  const variables = { ...SETTINGS_QUERY.variables(repo, profile), number, watched: watched.slice(0, NODES_PER_QUERY) };
  const data = await api.graphql<ThreadNodes>(THREAD, variables, OPTIONS);
  const shown = withoutNulls(data.watched).map(commentOf);
  shown.push(...(await readComments(api, watched.slice(NODES_PER_QUERY))));

  const node = data.repo.thread;
  const earlier =
    <T>(text: string) =>
    async (before: string | null): Promise<Connection<T>> =>
      (await api.graphql<{ node: { page: Connection<T> } }>(text, { id: node?.id, before }, OPTIONS)).node.page;
  const seen = (comment: CommentNode): boolean => Number(comment.fullDatabaseId) <= cursor;
  const comments = node ? await readBack(node.comments, earlier<CommentNode>(EARLIER_COMMENTS), seen) : [];
  const pull = node?.__typename === "PullRequest" ? node : undefined;
  const reviews = pull ? await readBack(pull.reviews, earlier<ReviewNode>(EARLIER_REVIEWS)) : [];
  const readable = comments.map((comment) => comment && commentOf(comment));
  // A comment or review that GraphQL withholds may be a denial, so it is never just left out.
  return {
    settings: await settingsOf(api, data, repo),
    thread: {
      number,
      exists: node !== null,
      createdAt: node ? Date.parse(node.createdAt) : 0,
      comments: comments.includes(null) ? await listComments(api, repo, number, readable) : withoutNulls(readable),
      watched: new Map(shown.map((comment) => [comment.nodeId, comment])),
      reviews: reviews.includes(null) ? await listReviews(api, repo, number) : withoutNulls(reviews).map(reviewOf),
      pull: pull && pullOf(await fillWithheld(api, repo, pull), repo.id),
    },
  };
}

function postOf({ id, fullDatabaseId, author }: PostNode): Pick<Comment, "id" | "nodeId" | "by"> {
  return { id: Number(fullDatabaseId), nodeId: id, by: personOfNode(author) };
}

function commentOf(node: CommentNode): Comment {
  const edited = node.lastEditedAt !== null;
  return { ...postOf(node), body: node.body, at: Date.parse(node.createdAt), edited, ours: node.viewerDidAuthor };
}

function reviewOf(node: ReviewNode): Review {
  const state = STATES[node.state];
  return { ...postOf(node), state, at: Date.parse(node.submittedAt), sha: node.commit?.oid ?? null };
}
