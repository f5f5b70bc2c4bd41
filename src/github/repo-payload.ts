import type { Repo } from "../core/repo.ts";

/** A repo, as in a webhook or a REST reply. */
export interface RepoPayload {
  id: number;
  node_id: string;
  name: string;
  owner: { login: string };
  default_branch: string;
  archived?: boolean;
}

export function repoOfPayload(payload: RepoPayload, installationId: number): Repo {
  const { id, node_id: nodeId, name, owner, default_branch: defaultBranch, archived } = payload;
  return { id, nodeId, installationId, owner: owner.login, name, defaultBranch, active: !archived };
}
