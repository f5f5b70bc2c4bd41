import type { DeployFacts } from "../gates/deployments/facts.ts";
import { deploymentOf } from "../github/deployments.ts";
import { runIdOf } from "../github/runs.ts";
import { type DeploymentInput, dirty, ofRepo, send } from "../jobs/subjects.ts";
import { openRequests } from "../store/requests.ts";
import type { RepoArrival, Routes } from "./route.ts";

export const deployRoutes: Routes = {
  async deployment({ deployment }, arrival) {
    await tell(arrival, { deployment: deploymentOf(deployment) });
  },

  async deployment_status({ deployment, deployment_status: status }, arrival) {
    await tell(arrival, { deployment: deploymentOf(deployment), succeeded: status.state === "success" });
  },

  async deployment_protection_rule({ deployment, deployment_callback_url }, arrival) {
    const runId = runIdOf(deployment_callback_url);
    // GitHub's description makes both optional. A sweep finds the deployment and its run without them.
    if (deployment && runId) await tell(arrival, { deployment: deploymentOf(deployment), runId });
    else await send(arrival, ofRepo("deploys", arrival.repo), arrival.deliveryId, { kind: "sweep" });
  },

  async workflow_run({ action, workflow_run: run }, arrival) {
    if (action !== "completed") return;
    const open = await openRequests<DeployFacts>(arrival.db, arrival.repo.id, "deploy");
    const threads = open.filter(({ facts }) => facts.runId === run.id).map(({ thread }) => thread);
    await dirty(
      arrival,
      threads.map((thread) => ofRepo("thread", arrival.repo, thread)),
    );
  },
};

function tell(arrival: RepoArrival, input: Omit<DeploymentInput, "kind">): Promise<void> {
  return send(arrival, ofRepo("deploys", arrival.repo), arrival.deliveryId, { kind: "deployment", ...input });
}
