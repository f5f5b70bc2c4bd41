import { z } from "zod";
import { Person } from "../core/approval/person.ts";
import type { Repo, RepoName } from "../core/repo.ts";
import { DAY_MS } from "../core/time.ts";
import { personOf } from "./actors.ts";
import { at } from "./address.ts";
import type { Api, RestApi } from "./api.ts";
import { type Connection, nodesOf } from "./connection.ts";
import { orAbsent, tolerate } from "./errors.ts";

/** The task of the deployments through which `kotharo gate deploy` asks. */
const STEP_TASK = "kotharo:gate";

/** How the app answers such a deployment. A yes is not `success`, because nothing has been deployed yet. */
export const STEP_STATES = { asked: "pending", yes: "in_progress", no: "failure" } as const;

export const STOPPED_STATES = ["failure", "error", "inactive"];

/** GitHub fails an Actions job that has waited this long. `kotharo gate deploy` gets the same time. */
export const LONGEST_WAIT_MS = 30 * DAY_MS;

const LONGEST_DESCRIPTION = 140;

export const Deployment = z.object({
  id: z.number(),
  environment: z.string(),
  sha: z.string(),
  ref: z.string(),
  /** True for a deployment that `kotharo gate deploy` made in order to ask. The code calls that a step. */
  step: z.boolean(),
  by: Person,
  /** Who started the workflow, as `kotharo gate deploy` claims. Its token names only GitHub Actions. */
  starterId: z.number().optional(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type Deployment = z.infer<typeof Deployment>;

export interface DeploymentStatus {
  state: "waiting" | "pending" | "queued" | "in_progress" | "success" | "failure" | "error" | "inactive";
  by: Person;
  description: string;
  url: string;
}

interface DeploymentPayload {
  id: number;
  environment: string;
  original_environment?: string;
  sha: string;
  ref: string;
  task: string;
  payload?: unknown;
  creator: Parameters<typeof personOf>[0];
  created_at: string;
  updated_at: string;
}

/** From a REST reply or a webhook. */
export function deploymentOf(payload: DeploymentPayload): Deployment {
  const starterId = (payload.payload as { started_by?: unknown } | null | undefined)?.started_by;
  return {
    id: Number(payload.id),
    // Any writer can change `environment` by posting a status.
    environment: payload.original_environment ?? payload.environment,
    sha: payload.sha,
    ref: payload.ref,
    step: payload.task === STEP_TASK,
    by: personOf(payload.creator),
    starterId: z.number().safeParse(starterId).data,
    createdAt: Date.parse(payload.created_at),
    updatedAt: Date.parse(payload.updated_at),
  };
}

/** The latest page, and earlier ones until it has all that came after the deployment `after`. */
export function listDeployments(api: Api, repo: Repo, after = Number.POSITIVE_INFINITY): Promise<Deployment[]> {
  return api.rest.paginate(api.rest.repos.listDeployments, { ...at(repo), per_page: 100 }, ({ data }, done) => {
    if (data.some(({ id }) => id <= after)) done();
    return data.map(deploymentOf);
  });
}

/** Newest first. Undefined once the deployment is deleted. */
export async function listStatuses(
  { rest }: RestApi,
  repo: RepoName,
  id: number,
): Promise<DeploymentStatus[] | undefined> {
  const parameters = { ...at(repo), deployment_id: id, per_page: 100 };
  const statuses = await orAbsent(rest.paginate(rest.repos.listDeploymentStatuses, parameters));
  return statuses
    ?.sort((a, b) => Number(b.id) - Number(a.id))
    .map(({ state, creator, description, log_url, target_url }) => ({
      state,
      by: personOf(creator),
      description: description ?? "",
      url: log_url || target_url || "",
    }));
}

/** Whether this app posted the status. An app that uses a person's token posts as that person, and does not count. */
export function isFromApp({ by }: DeploymentStatus, slug: string): boolean {
  return by.bot && by.login.toLowerCase() === `${slug.toLowerCase()}[bot]`;
}

export async function postStatus(
  { rest }: RestApi,
  repo: RepoName,
  id: number,
  status: { state: "pending" | "in_progress" | "failure" | "error"; description: string; url?: string },
): Promise<void> {
  await rest.repos.createDeploymentStatus({
    ...at(repo),
    deployment_id: id,
    state: status.state,
    description: status.description.slice(0, LONGEST_DESCRIPTION).toWellFormed(),
    log_url: status.url,
    auto_inactive: false,
  });
}

export async function createStep(
  { rest }: RestApi,
  repo: RepoName,
  { environment, sha, starterId }: Pick<Deployment, "environment" | "sha" | "starterId">,
): Promise<Deployment> {
  const reply = await rest.repos.createDeployment({
    ...at(repo),
    ref: sha,
    environment,
    task: STEP_TASK,
    description: "Asks Kotharo for a yes",
    payload: { started_by: starterId },
    // By default GitHub merges the default branch into the ref, and refuses while any check is still running.
    auto_merge: false,
    required_contexts: [],
  });
  if (reply.status !== 201) throw new Error(`GitHub made no deployment: ${reply.data.message}`);
  return deploymentOf(reply.data);
}

export interface PastDeployment extends Pick<Deployment, "id" | "sha" | "step"> {
  states: string[];
}

interface PastNode {
  databaseId: number;
  commitOid: string;
  task: string | null;
  originalEnvironment: string | null;
  statuses: Connection<{ state: string }> | null;
}

/** An environment's latest deployments, newest first. */
export async function listPastDeployments(api: Api, repo: Repo, environment: string): Promise<PastDeployment[]> {
  const { node } = await api.graphql<{ node: { deployments: Connection<PastNode> } }>(
    `query PastDeployments($repo: ID!, $environment: String!) { node(id: $repo) { ... on Repository {
      deployments(environments: [$environment], first: 50, orderBy: { field: CREATED_AT, direction: DESC }) {
        nodes { databaseId commitOid task originalEnvironment statuses(first: 20) { nodes { state } } }
      }
    } } }`,
    { repo: repo.nodeId, environment },
  );
  // A status can move a deployment here from another environment.
  const own = nodesOf(node.deployments).filter(
    (one) => one.originalEnvironment?.toLowerCase() === environment.toLowerCase(),
  );
  return own.map(({ databaseId, commitOid, task, statuses }) => ({
    id: databaseId,
    sha: commitOid,
    step: task === STEP_TASK,
    states: nodesOf(statuses).map(({ state }) => state.toLowerCase()),
  }));
}

/** Whether the app is one of an environment's protection rules. A plan without such rules answers 403, 404 or 422. */
export async function guardsEnvironment(api: Api, repo: Repo, environment: string, appId: number): Promise<boolean> {
  const reading = api.rest.repos.getAllDeploymentProtectionRules({ ...at(repo), environment_name: environment });
  const rules = (await tolerate(reading, [403, 404, 422]))?.data.custom_deployment_protection_rules ?? [];
  return rules.some(({ app, enabled }) => enabled && app.id === appId);
}
