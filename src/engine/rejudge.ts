import type { Config } from "../core/config.ts";
import type { Priority } from "../core/jobs.ts";
import type { Request } from "../core/request.ts";
import { openRequestsOf } from "../store/open-requests.ts";
import { installationIds } from "../store/repos.ts";
import { markStale } from "../store/requests.ts";
import type { Session } from "../store/store.ts";
import type { RepoContext } from "./context.ts";
import { INSTALLATION, subjectOfRequest } from "./inputs.ts";
import { enqueue, ofInstallation, sendInput, subjectKey } from "./subjects.ts";

/** Queues these requests to be read and judged again, but not the others in their threads. */
export async function enqueueRequests(
  session: Session,
  installationId: number,
  requests: Pick<Request, "id" | "repoId" | "thread">[],
  priority: Priority = "live",
): Promise<void> {
  const ids = requests.map(({ id }) => id);
  await markStale(session.db, ids);
  const subjects = requests.map((request) => subjectOfRequest({ id: request.repoId, installationId }, request));
  await enqueue(session, [...new Map(subjects.map((subject) => [subjectKey(subject), subject])).values()], priority);
}

/**
 * Queues a repo's or an installation's open requests to be judged again. Those with a yes go first, as they may be
 * passing.
 */
export async function rejudge(
  session: Session,
  { installationId, repoId }: { installationId: number; repoId?: number },
  which: "with-yes" | "all",
): Promise<void> {
  const open = await openRequestsOf(session.db, installationId, repoId);
  const withYes = open.filter(({ hasYes }) => hasYes);
  await enqueueRequests(session, installationId, withYes);
  if (which === "with-yes") return;
  const rest = open.filter(({ hasYes }) => !hasYes);
  await enqueueRequests(session, installationId, rest, "background");
}

/**
 * Queues every repo that follows the team profile to read it again. A profile repo set as `owner/name` serves all
 * installations.
 */
export async function rereadProfile(
  session: Session,
  config: Config,
  installationId: number,
  key: string,
): Promise<void> {
  const others = config.profileRepo.includes("/") ? await installationIds(session.db) : [];
  for (const id of new Set([installationId, ...others])) {
    await sendInput(session, ofInstallation(INSTALLATION, id), key, { kind: "profile" });
  }
}

/** `enqueueRequests`, for a job that is in no transaction. */
export async function readAgain({ store, repo }: RepoContext, requests: Request[], priority?: Priority): Promise<void> {
  if (requests.length > 0)
    await store.transaction((session) => enqueueRequests(session, repo.installationId, requests, priority));
}
