import { dirty, ofRepo } from "../../jobs/subjects.ts";
import type { Repo } from "../../store/repos.ts";
import { openRequests } from "../../store/requests.ts";
import type { Session } from "../../store/store.ts";
import type { DeployFacts } from "./facts.ts";

/** Has a repo's waiting deployments read again: all of them, or those of one workflow run. */
export async function wakeDeploys(session: Session, repo: Repo, runId?: number): Promise<void> {
  const open = await openRequests<DeployFacts>(session.db, repo.id, "deploy");
  const wanted = open.filter(({ facts }) => runId === undefined || facts.runId === runId);
  await dirty(
    session,
    wanted.map(({ thread }) => ofRepo("thread", repo, thread)),
  );
}
