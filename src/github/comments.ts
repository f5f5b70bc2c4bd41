import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { describeError, isRefusal, orAbsent, tolerate } from "./errors.ts";

/** Gives the new comment's node id. */
export async function postComment(api: Api, repo: Repo, thread: number, body: string): Promise<string> {
  const { data } = await api.rest.issues.createComment({ ...at(repo), issue_number: thread, body });
  return data.node_id;
}

/** Whether a comment was refused because its thread is full or locked. */
export function takesNoComments(error: unknown): boolean {
  return isRefusal(error) && /commenting is disabled|is locked/i.test(describeError(error));
}

/** Whether `author` has written a comment that begins with `start`. False if the thread is gone. */
export async function hasComment(
  { rest }: Api,
  repo: Repo,
  thread: number,
  { author, start, since }: { author: string; start: string; since: number },
): Promise<boolean> {
  const query = { ...at(repo), issue_number: thread, since: new Date(since).toISOString(), per_page: 100 };
  const comments = await tolerate(rest.paginate(rest.issues.listComments, query), [404, 410]);
  return (comments ?? []).some(({ user, body }) => user?.login === author && body?.startsWith(start));
}

export async function editComment(api: Api, repo: Repo, id: number, body: string): Promise<void> {
  await api.rest.issues.updateComment({ ...at(repo), comment_id: id, body });
}

/** Whether an app wrote a comment with a person's token, which GraphQL does not tell. Undefined once it is deleted. */
export async function wasWrittenViaApp(api: Api, repo: Repo, id: number): Promise<boolean | undefined> {
  const reply = await orAbsent(api.rest.issues.getComment({ ...at(repo), comment_id: id }));
  return reply && Boolean(reply.data.performed_via_github_app);
}
