import type { EndState, OpenState } from "./approval/request.ts";
import type { Decision, View } from "./cards/view.ts";
import { fullName, type RepoName } from "./repo.ts";

/** In hex digits. */
export const REQUEST_ID_LENGTH = 12;

/** Something that needs a yes. `Facts` is what its gate keeps about it. */
export interface Request<Facts = unknown> {
  id: string;
  repoId: number;
  /** The issue or pull request that shows its card. Without one, it is answered on its web page alone. */
  thread?: number;
  gate: string;
  /** Unique within the repo and gate, so that making the same request twice makes one. */
  key: string;
  state: OpenState | EndState;
  content: string;
  sha: string | null;
  facts: Facts;
  /** `decision` and `view` are missing until the request's gate has read it once. */
  decision?: Decision;
  view?: View;
  /** The node id of its card. */
  card?: string;
  createdAt: number;
  changedAt: number;
}

export type ThreadRequest<Facts> = Request<Facts> & { thread: number };

/** What it takes to make a request. */
export type Draft<R extends Request> = Pick<R, "repoId" | "thread" | "key" | "sha" | "facts" | "createdAt">;

/** Such as `acme/shop#12`, or the repo alone for a request without a thread. */
export function placeOf(repo: RepoName, { thread }: Pick<Request, "thread">): string {
  return thread === undefined ? fullName(repo) : `${fullName(repo)}#${thread}`;
}
