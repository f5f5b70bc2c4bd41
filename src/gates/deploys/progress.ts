import type { RepoContext } from "../../engine/context.ts";
import {
  type DeploymentStatus,
  isFromApp,
  LONGEST_WAIT_MS,
  listStatuses,
  postStatus,
  STEP_STATES,
  STOPPED_STATES,
} from "../../github/deployments.ts";
import { retryWhileLagging } from "../../github/read-lag.ts";
import { isJobWaiting, readRun, reviewRun, runIdOf } from "../../github/runs.ts";
import type { Held } from "./facts.ts";

/** How far a deployment has got. */
export interface DeployProgress {
  /** The deployment has not been released, refused or given up. It may be waiting for another rule than this app. */
  waiting: boolean;
  /** It has got past whatever held it. */
  released: boolean;
  /** Its deployer says that it has started. */
  started: boolean;
  succeeded: boolean;
  ended: boolean;
  expired: boolean;
  /** The workflow run that its statuses link to. */
  runId?: number;
  /** The run that GitHub itself says is held. Nobody else can post that status. */
  heldRunId?: number;
  /** Its statuses say that it has moved on, but GitHub still holds its job. */
  misreported?: boolean;
}

export async function readProgress(context: RepoContext, { deployment, runId }: Held): Promise<DeployProgress> {
  const { api, repo } = context;
  const [statuses, run, app] = await Promise.all([
    listStatuses(api, repo, deployment.id),
    runId === undefined ? undefined : readRun(api, repo, runId),
    context.github.identity(),
  ]);
  const isHeldButMissing = runId === undefined ? deployment.step && !statuses : !statuses || !run;
  if (isHeldButMissing) retryWhileLagging(api, `deployment ${deployment.id}`, deployment.createdAt);
  const ours = (statuses ?? []).filter((status) => isFromApp(status, app.slug));
  const theirs = (statuses ?? []).filter((status) => !isFromApp(status, app.slug));
  const has = (some: DeploymentStatus[], ...states: string[]): boolean =>
    some.some(({ state }) => states.includes(state));

  const held = theirs.find(({ state }) => state === "waiting");
  const started = has(theirs, "in_progress", "success");
  const released = deployment.step ? has(ours, STEP_STATES.yes) : started || (!!held && theirs[0]?.state === "queued");
  // A review names only the run, so a deployment of an earlier attempt must never be answered.
  const runOver = runId !== undefined && (!run || run.completed || (run.restartedAt ?? 0) > deployment.createdAt);
  const stopped = deployment.step ? has(statuses ?? [], ...STOPPED_STATES) : has(theirs, "success", ...STOPPED_STATES);
  const expired = api.now() - deployment.createdAt > LONGEST_WAIT_MS;
  const ended = !statuses || stopped || runOver || expired;
  const heldRunId = runIdOf(held?.url);

  // Any writer can post a status that looks like the job's own, so ask GitHub whether the job still waits.
  const claimsProgress = !deployment.step && (released || stopped) && !runOver && !expired;
  if (claimsProgress && ((await isJobWaiting(api, repo, held?.url)) ?? run?.waiting)) {
    const unstarted = { released: false, started: false, succeeded: false, ended: false, expired: false };
    return { ...unstarted, waiting: true, misreported: true, runId: heldRunId, heldRunId };
  }
  return {
    waiting: !released && !ended,
    released,
    started,
    succeeded: has(theirs, "success"),
    ended,
    expired,
    runId: theirs.map(({ url }) => runIdOf(url)).find(Boolean),
    heldRunId,
  };
}

/** Answers the waiting Actions job or `kotharo gate deploy`. `text` is plain. False if it no longer waits. */
export async function answerDeployment(
  { api, repo }: RepoContext,
  { deployment, runId }: Held,
  says: keyof typeof STEP_STATES,
  text: string,
  url?: string,
): Promise<boolean> {
  if (runId === undefined) {
    await postStatus(api, repo, deployment.id, { state: STEP_STATES[says], description: text, url });
    return true;
  }
  const state = ({ asked: undefined, yes: "approved", no: "rejected" } as const)[says];
  return reviewRun(api, repo, runId, {
    environment: deployment.environment,
    state,
    comment: url ? `${text} ${url}` : text,
  });
}
