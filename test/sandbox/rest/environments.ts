import { z } from "zod";
import { created, input, NO_CONTENT, page, type RepoCall, type Router } from "../http/router.ts";
import { covers } from "../model/access.ts";
import {
  deploysOf,
  type Environment,
  ensureEnvironment,
  environmentsOf,
  findEnvironment,
  hasCustomRules,
} from "../model/deploys.ts";
import { ApiError, found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import type { Repo } from "../model/types.ts";
import { customRuleShape, environmentShape } from "../shapes/deploys.ts";

const [READ, WRITE] = ["actions:read", "administration:write"];
const ONE = "/environments/{environment_name}";
const RULES = `${ONE}/deployment_protection_rules`;
const MOST_RULES = 6;

const SETTINGS = z.object({
  can_admins_bypass: z.boolean().optional(),
  wait_timer: z.number().optional(),
  prevent_self_review: z.boolean().optional(),
  reviewers: z.array(z.object({ type: z.string(), id: z.number() })).nullish(),
  deployment_branch_policy: z
    .object({ protected_branches: z.boolean(), custom_branch_policies: z.boolean() })
    .nullish(),
});

/** Environments and their custom protection rules. No webhook tells of a change to either. */
export function environmentRoutes(api: Router, hub: Hub): void {
  const at = (call: RepoCall): Environment => found(findEnvironment(hub, call.repo, call.param("environment_name")));
  const ruleAt = (call: RepoCall) =>
    found(at(call).rules.find(({ id }) => String(id) === call.param("protection_rule_id")));

  api.repo("GET /environments", READ, (call) => {
    const all = environmentsOf(hub, call.repo);
    const wrap = (environments: unknown[]) => ({ total_count: all.length, environments });
    return page(call, all, (one) => environmentShape(hub, call.repo, one), wrap);
  });

  api.repo(`GET ${ONE}`, READ, (call) => environmentShape(hub, call.repo, at(call)));

  api.repo(`PUT ${ONE}`, WRITE, (call) => {
    const settings = input(call, SETTINGS);
    demandEnvironments(call.repo);
    if (settings.wait_timer || settings.reviewers?.length) demandRules(call.repo);
    const environment = ensureEnvironment(hub, call.repo, call.param("environment_name"));
    environment.adminsBypass = settings.can_admins_bypass ?? environment.adminsBypass;
    environment.waitTimer = settings.wait_timer;
    environment.preventSelfReview = settings.prevent_self_review;
    environment.reviewers = settings.reviewers ?? undefined;
    environment.branchPolicy = settings.deployment_branch_policy ?? null;
    return environmentShape(hub, call.repo, environment);
  });

  api.repo(`DELETE ${ONE}`, WRITE, (call) => {
    const { name } = at(call);
    call.repo.environments = call.repo.environments.filter((other) => other !== name);
    deploysOf(hub, call.repo).environments.delete(name);
    return NO_CONTENT;
  });

  api.repo(`GET ${RULES}`, READ, (call) => {
    const { rules } = at(call);
    const shown = hasCustomRules(call.repo) ? rules.map((rule) => customRuleShape(hub, rule)) : [];
    return { total_count: shown.length, custom_deployment_protection_rules: shown };
  });

  api.repo(`POST ${RULES}`, WRITE, (call) => {
    const { rules } = at(call);
    const { integration_id } = input(call, z.object({ integration_id: z.number() }));
    demandRules(call.repo);
    const installed = hub.installations.find((one) => one.app.id === integration_id && covers(one, call.repo));
    const { app } = found(installed, "The app is not installed on this repository", 422);
    if (rules.some((rule) => rule.app === app)) throw new ApiError(422, "The protection rule is already enabled");
    if (rules.length >= MOST_RULES) throw new ApiError(422, `An environment can have ${MOST_RULES} protection rules`);
    const rule = { id: hub.nextId(), app };
    rules.push(rule);
    return created(customRuleShape(hub, rule));
  });

  api.repo(`GET ${RULES}/{protection_rule_id}`, READ, (call) => customRuleShape(hub, ruleAt(call)));

  api.repo(`DELETE ${RULES}/{protection_rule_id}`, WRITE, (call) => {
    const { rules } = at(call);
    rules.splice(rules.indexOf(ruleAt(call)), 1);
    return NO_CONTENT;
  });
}

function demandEnvironments(repo: Repo): void {
  if (repo.private && repo.plan === "free") {
    throw new ApiError(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.");
  }
}

function demandRules(repo: Repo): void {
  demandEnvironments(repo);
  if (!hasCustomRules(repo)) {
    throw new ApiError(
      422,
      "Failed to create the environment protection rule. Please ensure the billing plan supports it.",
    );
  }
}
