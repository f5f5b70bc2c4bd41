import { isOpen } from "../../core/approval/request.ts";
import type { Request } from "../../core/request.ts";
import { saveRequest } from "../../store/requests.ts";
import type { RepoContext } from "../context.ts";
import { gatesOf } from "../feature.ts";
import type { Gate } from "../gate.ts";
import type { Services } from "../services.ts";
import type { ThreadJob } from "./state.ts";

/** The gate whose requests are pull requests. */
export function pullRequestGate(services: Services): Gate | undefined {
  return gatesOf(services).find(({ pullRequest }) => pullRequest);
}

/** The request for the pull request with this number, whether it is open or has ended. */
export async function pullRequestOf(context: RepoContext, thread: number): Promise<Request | undefined> {
  return pullRequestGate(context)?.requests.byKey(context.store.db, context.repo.id, String(thread));
}

/** Makes the request that a pull request should have, or opens the one that it had before. */
export async function discoverRequest({ context }: ThreadJob): Promise<void> {
  const gate = pullRequestGate(context);
  const draft = await gate?.pullRequest?.discover(context);
  if (!gate || !draft) return;
  const request = await gate.requests.add(context.store.db, draft);
  if (isOpen(request.state) || context.thread.pull?.state !== "open") return;
  const view = request.view && { ...request.view, ending: undefined };
  await saveRequest(context.store.db, { ...request, state: "waiting", content: "", view });
}
