import { wakeDeploys } from "../gates/deployments/wake.ts";
import { riskOfLabel } from "../gates/risks.ts";
import { deploymentOf } from "../github/deployments.ts";
import { runIdOf } from "../github/runs.ts";
import { type DeploymentInput, ofRepo, send } from "../jobs/subjects.ts";
import type { Payload, RepoArrival, Routes } from "./route.ts";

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
    if (action === "completed") await wakeDeploys(arrival, arrival.repo, run.id);
  },

  pull_request: showRisk,
  issues: showRisk,
};

/** A pull request that is merged has no verdict left to change, but a deployment may be about to bring it. */
async function showRisk(payload: Payload<"pull_request" | "issues">, arrival: RepoArrival): Promise<void> {
  if (payload.action === "labeled" && riskOfLabel(payload.label?.name ?? "")) await wakeDeploys(arrival, arrival.repo);
}

function tell(arrival: RepoArrival, input: Omit<DeploymentInput, "kind">): Promise<void> {
  return send(arrival, ofRepo("deploys", arrival.repo), arrival.deliveryId, { kind: "deployment", ...input });
}
