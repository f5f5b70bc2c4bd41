import type { Repo } from "../store/repos.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { orAbsent } from "./errors.ts";

/** Gives the new comment's node id. */
export async function postComment(api: Api, repo: Repo, thread: number, body: string): Promise<string> {
  const { data } = await api.rest.issues.createComment({ ...at(repo), issue_number: thread, body });
  return data.node_id;
}

export async function editComment(api: Api, repo: Repo, id: number, body: string): Promise<void> {
  await api.rest.issues.updateComment({ ...at(repo), comment_id: id, body });
}

/** Whether an app wrote a comment with a person's token, which GraphQL does not tell. Undefined once it is deleted. */
export async function wasWrittenViaApp(api: Api, repo: Repo, id: number): Promise<boolean | undefined> {
  const reply = await orAbsent(api.rest.issues.getComment({ ...at(repo), comment_id: id }));
  return reply && Boolean(reply.data.performed_via_github_app);
}
