import { ACTIONS, type LevelAction } from "../core/policy/actions.ts";
import { ENVIRONMENTS } from "../core/policy/defaults.ts";
import { originText } from "../core/policy/describe.ts";
import { environmentClass } from "../core/policy/match.ts";
import { actionNamed, isLevelAction, quoted, suggestion } from "../core/policy/names.ts";
import type { Policy, Problem } from "../core/policy/policy.ts";
import { describeError } from "../github/errors.ts";
import type { Project } from "./git.ts";
import { loadLocalPolicy } from "./layers.ts";
import type { TeamOption } from "./team.ts";

export interface PermissionOptions extends TeamOption {
  environment?: string;
}

export interface Permission {
  /** Set only if the action may run without asking. */
  unasked?: LevelAction;
  why: string;
  notice?: string;
  /** Errors in the settings files. */
  errors?: Problem[];
}

/** Whether the named action may run unasked. It must ask if the settings cannot be read. */
export async function permissionFor(name: string, options: PermissionOptions, project?: Project): Promise<Permission> {
  const action = actionNamed(name);
  if (!action) return { why: `${quoted(name)} is not a known action, so ask. ${suggestion(name, ACTIONS)}` };
  if (!isLevelAction(action)) return { why: `${action} always asks, whatever any settings file says.` };
  try {
    const { policy, notice } = await loadLocalPolicy(options, project);
    const permission = permissionUnder(policy, action, options.environment);
    const errors = policy.problems.filter(({ severity }) => severity === "error");
    return { ...permission, errors, notice: permission.unasked && notice };
  } catch (error) {
    return { why: `${action} must ask, because the settings could not be read. ${describeError(error)}` };
  }
}

export function permissionUnder(policy: Policy, action: LevelAction, environment?: string): Permission {
  const held = action === "deploy-dev" && whyNotDev(policy, environment);
  if (held) return { why: held };
  const { value, origin } = policy.unasked[action];
  const source = origin.layer === "default" ? "the default level, balanced" : originText(origin);
  return value
    ? { unasked: action, why: `${action} may run unasked (${source}).` }
    : { why: `${action} must ask (${source}).` };
}

/** Without a name, the deploy may be to any of the usual dev environments. */
function whyNotDev(policy: Policy, environment: string | undefined): string | undefined {
  const names = environment === undefined ? ENVIRONMENTS.dev : [environment];
  const held = names.find((name) => environmentClass(policy, name).value !== "dev");
  if (held === undefined) return undefined;
  const why = `${quoted(held)} is a ${environmentClass(policy, held).value} environment, which always asks.`;
  return environment === undefined ? `${why} For another, name it with --environment.` : why;
}
