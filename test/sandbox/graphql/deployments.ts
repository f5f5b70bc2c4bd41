import type { Call } from "../http/router.ts";
import { demandPermission } from "../model/access.ts";
import { type Deployment, deploysOf } from "../model/deploys.ts";
import { type Repo, sameName } from "../model/types.ts";
import { nodeId } from "../shapes/common.ts";
import { connection, type Paging } from "./connection.ts";

export function deploymentConnection(call: Call, repo: Repo, args: Paging & { environments?: string[] }): object {
  demandPermission(call.caller, "deployments:read");
  const all = deploysOf(call.hub, repo).deployments.filter(
    ({ environment }) => args.environments?.some((name) => sameName(name, environment)) ?? true,
  );
  return connection(args.orderBy?.direction === "DESC" ? all.reverse() : all, args, deploymentNode);
}

function deploymentNode({ id, sha, task, environment, originalEnvironment, statuses, createdAt }: Deployment): object {
  const state = statuses.at(-1)?.state ?? "pending";
  return {
    id: nodeId("DE", id),
    databaseId: id,
    commitOid: sha,
    task,
    environment,
    originalEnvironment,
    createdAt,
    state: state === "success" ? "ACTIVE" : state.toUpperCase(),
    statuses: (args: Paging) =>
      connection(statuses.toReversed(), args, (status) => ({ state: status.state.toUpperCase() })),
  };
}
