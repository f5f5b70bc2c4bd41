import { describeError } from "../../github/errors.ts";
import type { LevelAction } from "../../policy/actions.ts";
import { originText } from "../../policy/describe.ts";
import { environmentClass } from "../../policy/match.ts";
import { ACTIONS, actionNamed, isLevelAction, quoted, suggestion } from "../../policy/names.ts";
import { loadPolicy } from "./layers.ts";
import { plain, printProblems } from "./print.ts";
import type { TeamOption } from "./team.ts";

export interface CanOptions extends TeamOption {
  environment?: string;
}

/** The code with which a Claude Code hook blocks a tool. */
export const MUST_ASK = 2;

/** `unasked` is there only for an action that may run. */
export async function permissionFor(
  name: string,
  options: CanOptions,
): Promise<{ unasked?: LevelAction; why: string }> {
  const action = actionNamed(name);
  if (!action) return { why: `${quoted(name)} is not a known action, so ask. ${suggestion(name, ACTIONS)}` };
  if (!isLevelAction(action)) return { why: `${action} always asks, whatever any settings file says.` };
  try {
    const { policy } = await loadPolicy(options);
    printProblems(policy.problems.filter(({ severity }) => severity === "error"));
    const { environment } = options;
    const kind =
      action === "deploy-dev" && environment !== undefined ? environmentClass(policy, environment).value : "dev";
    if (kind !== "dev") return { why: `${quoted(environment ?? "")} is a ${kind} environment, which always asks.` };
    const { value, origin } = policy.unasked[action];
    const source = origin.layer === "default" ? "the default level, balanced" : originText(origin);
    return value
      ? { unasked: action, why: `${action} may run unasked (${source}).` }
      : { why: `${action} must ask (${source}).` };
  } catch (error) {
    return { why: `${action} must ask, because the settings could not be read. ${describeError(error)}` };
  }
}

export async function can(name: string, options: CanOptions): Promise<void> {
  const { unasked, why } = await permissionFor(name, options);
  if (unasked) return console.log(plain(why));
  console.error(plain(why));
  process.exitCode = MUST_ASK;
}
