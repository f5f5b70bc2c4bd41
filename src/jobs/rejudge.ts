import type { Config } from "../service/config.ts";
import { installationIds, type OpenRequest, openRequestsOf } from "../store/protection.ts";
import type { Session } from "../store/store.ts";
import { dirty, ofInstallation, ofRepo, type Subject, send } from "./subjects.ts";

interface Scope {
  installationId: number;
  /** Without it, the whole installation. */
  repoId?: number;
}

/** The threads of these requests, each once. */
export function threadsOf(requests: OpenRequest[], installationId: number): Subject<"thread">[] {
  const byThread = new Map(requests.map((request) => [`${request.repoId}:${request.thread}`, request]));
  return [...byThread.values()].map(({ repoId, thread }) => ofRepo("thread", { id: repoId, installationId }, thread));
}

/** Has open requests judged again. Those with a yes go first, since a stale pass is the danger. */
export async function rejudge(session: Session, scope: Scope, which: "with-yes" | "all"): Promise<void> {
  const { installationId, repoId } = scope;
  const open = await openRequestsOf(session.db, installationId, repoId);
  const withYes = open.filter(({ hasYes }) => hasYes);
  await dirty(session, threadsOf(withYes, installationId));
  if (which === "with-yes") return;
  const rest = open.filter(({ hasYes }) => !hasYes);
  await dirty(session, threadsOf(rest, installationId), "background");
}

/** Has every repo that follows the team profile read it again. One that is named with its owner serves all installations. */
export async function tellOfProfile(
  session: Session,
  config: Config,
  installationId: number,
  key: string,
): Promise<void> {
  const others = config.profileRepo.includes("/") ? await installationIds(session.db) : [];
  for (const id of new Set([installationId, ...others])) {
    await send(session, ofInstallation("installation", id), key, { kind: "profile" });
  }
}
