import { isOpen } from "../../core/approval/request.ts";
import { code, nameOf, short } from "../../core/text.ts";
import type { PolicyContext } from "../../engine/context.ts";
import { readAgain } from "../../engine/rejudge.ts";
import { guardsEnvironment } from "../../github/deployments.ts";
import { reportBreach } from "../shared/reports/breach.ts";
import { askOrPass, threadUrl } from "./ask.ts";
import { hadYes, wasReleasedInGap } from "./covering-yes.ts";
import { type DeployRequest, deployRequests, sameEnvironment, type TrackedDeployment } from "./facts.ts";
import { actionOf, exceptionFor, recordException, wasLetThrough } from "./let-through.ts";
import { enqueueOvertaken } from "./overtaken.ts";
import { answerDeployment, type DeployProgress, readProgress } from "./progress.ts";

/** Asks about, passes or reports one deployment. Returns what to keep tracking, or undefined when it is finished. */
export async function inspect(
  context: PolicyContext,
  tracked: TrackedDeployment,
): Promise<TrackedDeployment | undefined> {
  const { deployment } = tracked;
  const progress = await readProgress(context, tracked);
  const requests = (await deployRequests.forSha(context.store.db, context.repo.id, deployment.sha)).filter(
    ({ facts }) => sameEnvironment(facts.deployment, deployment),
  );
  const own = requests.find(({ key }) => key === String(deployment.id));
  if (own && isOpen(own.state) && !progress.waiting) await readAgain(context, [own]);

  const succeeded = progress.succeeded || (tracked.succeeded === true && !progress.misreported);
  const ran = await recordIfRan(context, tracked, { ...progress, succeeded }, requests);
  if (succeeded) await enqueueOvertaken(context, deployment);
  if (!progress.waiting) return ran || progress.ended || deployment.step ? undefined : markInspected(tracked);

  const runId = tracked.runId ?? (await findWaitingRun(context, tracked, progress));
  if (runId === undefined && !deployment.step) return markInspected(tracked);
  // The run id was only just found. Inspect again with it, since the run may have been cancelled or restarted.
  if (runId !== tracked.runId) return inspect(context, { ...tracked, runId });

  // GitHub takes one answer for all of a run's jobs that wait for an environment, so they share a request.
  const shared = !own && runId && requests.find(({ state, facts }) => isOpen(state) && facts.runId === runId);
  if (shared) {
    await readAgain(context, [shared]);
    return shared.state === "waiting" ? { ...tracked, sharedWith: shared.id } : tracked;
  }
  // The shared request was answered. GitHub is slow to show that, or the environment's other rules still hold the job.
  if (requests.some((request) => request.id === tracked.sharedWith && wasAnswered(request)))
    return markInspected(tracked);
  const request = own ?? (await askOrPass(context, tracked));
  if (!request) return undefined;
  if (!tracked.told && isOpen(request.state)) {
    const text = `Waiting for a yes to request ${request.id}.`;
    await answerDeployment(context, tracked, "asked", text, threadUrl(context, request.thread));
  }
  return { ...markInspected(tracked), told: true };
}

function wasAnswered({ state, decision }: DeployRequest): boolean {
  return state === "done" || decision?.verdict.state === "denied";
}

function markInspected(tracked: TrackedDeployment): TrackedDeployment {
  return { ...tracked, due: false, swept: false };
}

/** The workflow run of a waiting deployment whose `deployment_protection_rule` webhook was lost. */
async function findWaitingRun(
  context: PolicyContext,
  { deployment, swept }: TrackedDeployment,
  { heldRunId }: DeployProgress,
): Promise<number | undefined> {
  if (!swept || heldRunId === undefined) return undefined;
  return (await guardsEnvironment(context.api, context.repo, deployment.environment, context.config.appId))
    ? heldRunId
    : undefined;
}

/** Returns whether the deployment has run, and records a breach if it ran without a yes. */
async function recordIfRan(
  context: PolicyContext,
  tracked: TrackedDeployment,
  progress: DeployProgress,
  requests: DeployRequest[],
): Promise<boolean> {
  const { deployment } = tracked;
  // An Actions job that has started may yet ask with `kotharo gate deploy`, and fail there without deploying.
  const stoppedAtStep = !progress.ended || requests.some(({ facts }) => facts.deployment.step);
  const ran = progress.succeeded || (progress.started && !(progress.runId !== undefined && stoppedAtStep));
  if (!ran) return false;
  if ((await wasLetThrough(context, deployment.id)) || (await hadYes(context, tracked, progress.runId, requests)))
    return true;
  if (await wasReleasedInGap(context, tracked, progress.runId)) return true;

  const { id, sha, environment, by } = deployment;
  const exception = exceptionFor(context, deployment);
  const isProduction = actionOf(context.policy, deployment) === "deploy-production";
  if (exception) await recordException(context, deployment, exception, isProduction || progress.runId !== undefined);
  else if (isProduction) {
    await reportBreach(context, {
      key: `deploy:${id}`,
      action: "deploy-production",
      by,
      sha,
      text: `${nameOf(by)} deployed ${code(short(sha))} to ${code(environment)} (deployment ${id}), and nobody had said yes to that.`,
      advice: `Check what is running there. GitHub holds only Actions jobs, and only where the environment has Kotharo's protection rule. Any other deployer has to run ${code(`kotharo gate deploy ${environment}`)} first.`,
    });
  }
  return true;
}
