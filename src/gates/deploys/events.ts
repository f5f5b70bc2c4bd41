import type { EventHandlers, RepoArrival } from "../../engine/events/handlers.ts";
import { enqueueRequests } from "../../engine/rejudge.ts";
import { ofRepo, sendInput } from "../../engine/subjects.ts";
import { deploymentOf } from "../../github/deployments.ts";
import { runIdOf } from "../../github/runs.ts";
import { DEPLOYS, type DeploymentInput, deployRequests } from "./facts.ts";

export const deployEvents: EventHandlers = {
  async deployment({ deployment }, arrival) {
    await sendDeployment(arrival, { deployment: deploymentOf(deployment) });
  },

  async deployment_status({ deployment, deployment_status: status }, arrival) {
    await sendDeployment(arrival, { deployment: deploymentOf(deployment), succeeded: status.state === "success" });
  },

  async deployment_protection_rule({ deployment, deployment_callback_url }, arrival) {
    const runId = runIdOf(deployment_callback_url);
    // GitHub's description makes both optional. A sweep finds the deployment and its run without them.
    if (deployment && runId) await sendDeployment(arrival, { deployment: deploymentOf(deployment), runId });
    else await sendInput(arrival, ofRepo(DEPLOYS, arrival.repo), arrival.deliveryId, { kind: "sweep" });
  },

  async workflow_run({ action, workflow_run: run }, arrival) {
    if (action !== "completed") return;
    const open = await deployRequests.openWith(arrival.db, arrival.repo.id, run.id);
    const ofRun = open.filter(({ facts }) => facts.runId === run.id);
    await enqueueRequests(arrival, arrival.repo.installationId, ofRun);
  },
};

function sendDeployment(arrival: RepoArrival, input: Omit<DeploymentInput, "kind">): Promise<void> {
  return sendInput(arrival, ofRepo(DEPLOYS, arrival.repo), arrival.deliveryId, { kind: "deployment", ...input });
}
