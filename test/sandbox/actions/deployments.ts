import { type Deployment, type DeploymentStatus, deploysOf, ensureEnvironment } from "../model/deploys.ts";
import type { Hub } from "../model/hub.ts";
import { type Caller, type Repo, sameName } from "../model/types.ts";
import { briefRunShape, deploymentShape, deploymentStatusShape, workflowShape } from "../shapes/deploys.ts";

type NewDeployment = Pick<Deployment, "sha" | "ref" | "environment"> & Partial<Deployment>;
type NewStatus = Pick<DeploymentStatus, "state"> & Partial<DeploymentStatus>;

export function createDeployment(hub: Hub, repo: Repo, caller: Caller, fields: NewDeployment): Deployment {
  const { name } = ensureEnvironment(hub, repo, fields.environment);
  const deployment: Deployment = {
    id: hub.nextId(),
    repo,
    task: "deploy",
    payload: {},
    description: null,
    transient: false,
    production: false,
    creator: caller.account,
    viaApp: caller.app,
    createdAt: hub.timestamp(),
    statuses: [],
    ...fields,
    environment: name,
    originalEnvironment: name,
  };
  deploysOf(hub, repo).deployments.push(deployment);
  hub.emit("deployment", repo, caller.account, { workflow: null, workflow_run: null, ...eventOf(hub, deployment) });
  return deployment;
}

export function addStatus(
  hub: Hub,
  deployment: Deployment,
  caller: Caller,
  fields: NewStatus,
  autoInactive = true,
): DeploymentStatus {
  const { repo } = deployment;
  deployment.environment = ensureEnvironment(hub, repo, fields.environment ?? deployment.environment).name;
  const status: DeploymentStatus = {
    id: hub.nextId(),
    creator: caller.account,
    viaApp: caller.app,
    description: "",
    logUrl: "",
    environmentUrl: "",
    createdAt: hub.timestamp(),
    ...fields,
    environment: deployment.environment,
  };
  deployment.statuses.push(status);
  // GitHub sends no webhook for `inactive`.
  if (status.state !== "inactive") {
    const payload = { ...eventOf(hub, deployment), deployment_status: deploymentStatusShape(hub, deployment, status) };
    hub.emit("deployment_status", repo, caller.account, payload);
  }
  if (status.state === "success" && autoInactive) {
    for (const other of deploysOf(hub, repo).deployments) {
      const replaced = other.id < deployment.id && sameName(other.environment, deployment.environment);
      const active = other.statuses.at(-1)?.state === "success" && !other.transient && !other.production;
      if (replaced && active) addStatus(hub, other, caller, { state: "inactive" });
    }
  }
  return status;
}

function eventOf(hub: Hub, deployment: Deployment): object {
  const { run, repo } = deployment;
  return {
    action: "created",
    deployment: deploymentShape(hub, deployment),
    ...(run && { workflow: workflowShape(hub, repo), workflow_run: briefRunShape(hub, run) }),
  };
}
