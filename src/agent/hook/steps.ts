import type { Action, LevelAction } from "../../core/policy/actions.ts";
import { environmentClass, patternsOf } from "../../core/policy/match.ts";
import { isLevelAction, quoted } from "../../core/policy/names.ts";
import { permissionUnder } from "../permission.ts";
import { type Finding, isUnknown, type RemoteRefChange } from "./finding.ts";
import { defaultBranchOf, isOnOrigin, refChangesOf } from "./pushes.ts";
import type { Workspace } from "./workspace.ts";

/** Something that only GitHub can refuse. `remote` is missing for `origin`. */
export type GitHubStep = (RemoteRefChange | { kind: "merge"; pull?: string }) & { repo?: string; remote?: string };

/** Something that happens on this machine and needs a yes. */
export interface LocalStep {
  action: Action;
  environment?: string;
  why: string;
}

/** A call's findings, sorted by what the policy makes of them. */
export interface Steps {
  unasked: { action: LevelAction; text: string; environment?: string }[];
  local: LocalStep[];
  github: GitHubStep[];
}

export function stepsOf(findings: Finding[], workspace: Workspace): Steps {
  const { policy, project } = workspace;
  const steps: Steps = { unasked: [], local: [], github: [] };
  const add = (action: Action, text: string, environment?: string): void => {
    const { unasked, why } = isLevelAction(action)
      ? permissionUnder(policy, action, environment)
      : { unasked: undefined, why: `${action} always asks.` };
    if (!unasked) steps.local.push({ action, environment, why });
    else if (steps.unasked.at(-1)?.text !== text || steps.unasked.at(-1)?.action !== unasked)
      steps.unasked.push({ action: unasked, text, environment });
  };

  for (const finding of findings) {
    const { text, repo } = finding;
    if (finding.kind === "action") add(finding.action, text);
    if (finding.kind === "merge") steps.github.push(finding);
    if (finding.kind === "deploy") {
      // A deploy that names no environment may be to production.
      const { environment: name } = finding;
      const isProduction = !name || isUnknown(name) || environmentClass(policy, name).value === "production";
      add(isProduction ? "deploy-production" : "deploy-dev", text, name);
    }
    if (finding.kind === "push" || finding.kind === "ref") {
      const remote = finding.kind === "push" && finding.remote !== "origin" ? finding.remote : undefined;
      const changes = finding.kind === "push" ? refChangesOf(finding, project) : [finding];
      for (const change of changes) {
        if (change.change === "push" && !isLongLived(change.name, workspace)) add("push", text);
        // GitHub does not stop the creation of a long-lived branch, and no pull request can make one, so ask here.
        else if (change.change === "push" && finding.kind === "push" && !isOnOrigin(project, change.name))
          steps.local.push({ action: "push", why: `Making the long-lived branch ${quoted(change.name)} always asks.` });
        else steps.github.push({ ...change, repo, remote });
      }
    }
  }
  return steps;
}

function isLongLived(branch: string, { policy, project, defaultBranch }: Workspace): boolean {
  return branch !== "" && patternsOf(policy, defaultBranch ?? defaultBranchOf(project), branch).length > 0;
}
