import type { RepoName } from "../core/repo.ts";
import { at } from "./address.ts";
import type { RestApi } from "./api.ts";
import { describeError, isRefusal, needsUpgrade, orAbsent, tolerate } from "./errors.ts";

export interface DeployEnvironment {
  name: string;
  adminsBypass: boolean;
  /** The apps that are protection rules of it. */
  rules: { id: number; appId: number; slug: string }[];
}

interface EnvironmentReply {
  name: string;
  /** Missing from GitHub's published description, and from older servers. */
  can_admins_bypass?: boolean;
  deployment_branch_policy?: unknown;
  protection_rules?: {
    type: string;
    wait_timer?: number;
    prevent_self_review?: boolean;
    reviewers?: { type: string; reviewer: { id: number } }[];
  }[];
}

/** GitHub's refusal of a deployment protection rule because of the owner's plan. */
export function planLacksRules(error: unknown): boolean {
  return needsUpgrade(error) || (isRefusal(error) && /\bplan\b|enterprise/i.test(describeError(error)));
}

/** Costs one call, and one more for each environment. */
export async function listEnvironments(api: RestApi, repo: RepoName): Promise<DeployEnvironment[]> {
  const { rest } = api;
  const all = await ifOffered(rest.paginate(rest.repos.getAllEnvironments, { ...at(repo), per_page: 100 }));
  const environments: DeployEnvironment[] = [];
  for (const { name, can_admins_bypass } of (all ?? []) as EnvironmentReply[]) {
    const reply = await ifOffered(rest.repos.getAllDeploymentProtectionRules(address(repo, name)));
    const rules = (reply?.data.custom_deployment_protection_rules ?? [])
      .filter(({ enabled }) => enabled)
      .map(({ id, app }) => ({ id, appId: app.id, slug: app.slug }));
    environments.push({ name, adminsBypass: can_admins_bypass === true, rules });
  }
  return environments;
}

export async function enableRule({ rest }: RestApi, repo: RepoName, environment: string, appId: number): Promise<void> {
  await rest.repos.createDeploymentProtectionRule({ ...address(repo, environment), integration_id: appId });
}

export async function disableRule({ rest }: RestApi, repo: RepoName, environment: string, id: number): Promise<void> {
  await orAbsent(rest.repos.disableDeploymentProtectionRule({ ...address(repo, environment), protection_rule_id: id }));
}

/** The route replaces an environment's settings, and makes a missing one, so they are read first and sent back. */
export async function stopAdminBypass({ rest }: RestApi, repo: RepoName, environment: string): Promise<void> {
  const reply = await orAbsent(rest.repos.getEnvironment(address(repo, environment)));
  if (!reply) return;
  const { protection_rules = [], deployment_branch_policy } = reply.data as EnvironmentReply;
  const review = protection_rules.find(({ type }) => type === "required_reviewers");
  const route: string = "PUT /repos/{owner}/{repo}/environments/{environment_name}";
  await rest.request(route, {
    ...address(repo, environment),
    can_admins_bypass: false,
    deployment_branch_policy,
    wait_timer: protection_rules.find(({ type }) => type === "wait_timer")?.wait_timer,
    prevent_self_review: review?.prevent_self_review,
    reviewers: review?.reviewers?.map(({ type, reviewer }) => ({ type, id: reviewer.id })),
  });
}

function ifOffered<T>(call: Promise<T>): Promise<T | undefined> {
  return tolerate(orAbsent(call), planLacksRules);
}

function address(repo: RepoName, environment: string): { owner: string; repo: string; environment_name: string } {
  return { ...at(repo), environment_name: environment };
}
