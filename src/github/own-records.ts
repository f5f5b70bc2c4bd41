import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { ticketOf } from "./checks.ts";
import { listIssuesBy } from "./issues.ts";

// What the app itself has left on GitHub, which outlives its database.

export interface OwnCheck {
  sha: string;
  passes: boolean;
  title: string;
  /** The pull request that it was written for. */
  thread?: number;
  at: number;
}

/** The app's latest check of this name on a commit. Nobody else can write or change one. */
export async function readOwnCheck(
  api: Api,
  repo: Repo,
  { appId, sha, name }: { appId: number; sha: string; name: string },
): Promise<OwnCheck | undefined> {
  const { data } = await api.rest.checks.listForRef({ ...at(repo), ref: sha, app_id: appId, check_name: name });
  const [run] = data.check_runs.toSorted((a, b) => Number(b.id) - Number(a.id));
  if (!run?.completed_at) return undefined;
  return {
    sha: run.head_sha,
    passes: run.conclusion === "success",
    title: run.output.title ?? "",
    thread: ticketOf(run.external_id)?.thread,
    at: Date.parse(run.completed_at),
  };
}

/** The comments in a repo that `login` made, and that were made or edited since a time. */
export function listCommentsBy(
  api: Api,
  repo: Repo,
  login: string,
  since: number,
): Promise<{ id: number; nodeId: string; body: string; at: number }[]> {
  const parameters = { ...at(repo), since: new Date(since).toISOString(), per_page: 100 };
  return api.rest.paginate(api.rest.issues.listCommentsForRepo, parameters, ({ data }) =>
    data
      .filter(({ user }) => user?.login === login)
      .map(({ id, node_id, body = "", created_at }) => ({
        id: Number(id),
        nodeId: node_id,
        body,
        at: Date.parse(created_at),
      })),
  );
}

/** The newest issue with this title that `login` had opened by a time, among the last 100 that it opened. */
export async function findIssueTitled(
  api: Api,
  repo: Repo,
  { login, title, by }: { login: string; title: string; by: number },
): Promise<number | undefined> {
  const issues = await listIssuesBy(api, repo, login);
  return issues.find((issue) => issue.title === title && Date.parse(issue.created_at) <= by)?.number;
}

interface AuthorshipNode {
  body: string;
  viewerDidAuthor: boolean;
  lastEditedAt: string | null;
  editor: { __typename: string; login: string } | null;
}

/** Whether the app wrote exactly this text. Any writer can edit its comments, so the last editor must be the app. */
export async function isOwnText(api: Api, slug: string, comment: { nodeId: string; body: string }): Promise<boolean> {
  const { node } = await api.graphql<{ node: AuthorshipNode | null }>(
    `query Authorship($id: ID!) { node(id: $id) {
      ... on IssueComment { body viewerDidAuthor lastEditedAt editor { __typename login } }
    } }`,
    { id: comment.nodeId },
    { mayBeMissing: ["node"] },
  );
  if (!node?.viewerDidAuthor || node.body !== comment.body) return false;
  return node.lastEditedAt === null || (node.editor?.__typename === "Bot" && node.editor.login === slug);
}
