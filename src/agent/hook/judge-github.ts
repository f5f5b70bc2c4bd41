import type { Ask } from "../../core/agent-api.ts";
import { fullName, parseRepoName } from "../../core/repo.ts";
import { oneLine } from "../../core/text.ts";
import { commitOf } from "../git.ts";
import { mergeAdvice, refAdvice } from "./advice.ts";
import { askOrDeny, type HookVerdict, NOT_PAIRED } from "./event.ts";
import { isUnknown } from "./finding.ts";
import { thisMachine } from "./machine.ts";
import type { GitHubStep } from "./steps.ts";
import type { Workspace } from "./workspace.ts";

const NOUNS = {
  push: "A push to the long-lived branch",
  "force-push": "A force-push of",
  "delete-branch": "Deleting the remote branch",
  "delete-tag": "Deleting the remote tag",
  "move-tag": "Moving the tag",
};

/** Refuses what GitHub would refuse, and says what to run instead. */
export async function judgeGitHubSteps(
  steps: GitHubStep[],
  workspace: Workspace,
  canPrompt: boolean,
): Promise<HookVerdict[]> {
  const { server } = workspace;
  // Requests are made for origin, so a push to another remote is left to the person.
  const instead = server ? "Ask the person to run it, or use origin." : NOT_PAIRED;
  const leftToPerson = steps.filter(({ remote }) => !server || remote);
  const prompts = leftToPerson.map((step) => askOrDeny(canPrompt, needsYes(step), instead));
  if (!server) return prompts;

  const freezes = new Set<string>();
  const checked = await Promise.all(
    steps
      .filter(({ remote }) => !remote)
      .map(async (typed) => {
        const step = typed.kind === "merge" ? withPullNumber(typed, workspace) : typed;
        const ask = askFor(step, workspace);
        const clearance =
          ask && (await (await server.client()).clear(parseRepoName(step.repo) ?? server.repo, { ask }));
        if (clearance?.frozen) freezes.add(oneLine(clearance.reason, 2000));
        return clearance?.cleared ? [] : [step];
      }),
  );
  const refused = checked.flat();
  const origin = fullName(server.repo).toLowerCase();
  const lines = [
    ...freezes,
    ...refused.map(needsYes),
    ...refused.flatMap((step) => (step.kind === "merge" ? mergeAdvice(step.pull) : [])),
    ...refAdvice(refused.filter((step) => step.kind === "ref")),
    ...refused.flatMap((step) => preconditionsOf(step, origin)),
  ];
  return [...prompts, ...lines.map((reason): HookVerdict => ({ decision: "deny", reason }))];
}

function needsYes(step: GitHubStep): string {
  if (step.kind === "merge") return "A merge needs a person's yes.";
  return `${NOUNS[step.change]} ${step.name === "*" ? "(all that match)" : oneLine(step.name)} needs a person's yes.`;
}

/** `kotharo ask` acts on the origin of the folder that it runs in, and uploads the local branch of the same name. */
function preconditionsOf(step: GitHubStep, origin: string): string[] {
  if (step.repo && step.repo.toLowerCase() !== origin) return [`Run that in a clone of ${oneLine(step.repo)}.`];
  if (step.kind === "merge" || step.change !== "force-push" || !step.to || isUnknown(step.name)) return [];
  const isOwn = ["HEAD", "@", step.name, `refs/heads/${step.name}`].includes(step.to);
  return isOwn ? [] : [`First point the local branch ${oneLine(step.name)} at ${oneLine(step.to)}.`];
}

/** Without a number, gh is asked which pull request it would merge. */
function withPullNumber(step: GitHubStep & { kind: "merge" }, { project }: Workspace): GitHubStep {
  const [, repo = step.repo, number] =
    /^(?:https?:\/\/[^/]+\/([^/]+\/[^/]+)\/pull\/|#)?(\d+)\/?$/.exec(step.pull ?? "") ?? [];
  if (number || isUnknown(step.pull ?? "")) return { ...step, repo, pull: number };
  const args = ["pr", "view", ...(step.pull ? [step.pull] : []), ...(repo ? ["--repo", repo] : []), "--json", "number"];
  return { ...step, pull: /\d+/.exec(thisMachine.output(project.root, "gh", args))?.[0] };
}

/** Undefined where no yes can cover the step, or where the command does not show enough to tell. */
function askFor(step: GitHubStep, { project }: Workspace): Ask | undefined {
  if (step.kind === "merge") return step.pull ? { kind: "merge", pull: Number(step.pull) } : undefined;
  const { change: kind, name } = step;
  if (kind === "push" || isUnknown(name)) return undefined;
  if (kind === "delete-branch" || kind === "delete-tag") return { kind, names: [name] };
  const to = step.to && (/^[0-9a-f]{40}$/.test(step.to) ? step.to : commitOf(project, step.to));
  if (!to) return undefined;
  return kind === "move-tag" ? { kind, name, to } : { kind, branches: [{ name, to }] };
}
