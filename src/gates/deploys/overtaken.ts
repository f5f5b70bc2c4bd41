import type { RepoContext } from "../../engine/context.ts";
import { readAgain } from "../../engine/rejudge.ts";
import type { Deployment } from "../../github/deployments.ts";
import { deployRequests, sameEnvironment } from "./facts.ts";

/** Queues the older requests that wait for this environment, so that their cards say if they are now rollbacks. */
export async function enqueueOvertaken(context: RepoContext, succeeded: Deployment): Promise<void> {
  const overtaken = (await deployRequests.open(context.store.db, context.repo.id)).filter(
    ({ facts: { deployment, range } }) =>
      sameEnvironment(deployment, succeeded) &&
      deployment.id < succeeded.id &&
      deployment.sha !== succeeded.sha &&
      range.behind === 0,
  );
  await readAgain(context, overtaken, "background");
}
