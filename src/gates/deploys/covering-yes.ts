import { z } from "zod";
import { code, short } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import type { RepoContext } from "../../engine/context.ts";
import { endedCards } from "../../engine/restore/evidence.ts";
import { readGap } from "../../engine/restore/gap.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { type DeployRequest, deployRequests, sameEnvironment, type TrackedDeployment } from "./facts.ts";
import { askerOnCard, ENDINGS } from "./view.ts";

/** How long after a yes the deploy that it released may begin. */
const FOLLOW_UP_MS = DAY_MS;
/** GitHub's times are whole seconds. */
const SECOND_MS = 1000;

/** What a yes has covered besides its own deployment: one workflow run, and one deployment from outside any run. */
const FollowUps = z.object({ runId: z.number().optional(), deploymentId: z.number().optional() });
type FollowUps = z.infer<typeof FollowUps>;

const followUpsOf = checkpoints("repo", "deploy-follow-ups", FollowUps);

/**
 * Whether a deployment that ran had a yes. `requests` are those for its commit and environment, and `linkedRunId` is
 * the workflow run that its statuses link to.
 */
export async function hadYes(
  context: RepoContext,
  tracked: TrackedDeployment,
  linkedRunId: number | undefined,
  requests: DeployRequest[],
): Promise<boolean> {
  const own = requests.find(({ facts }) => facts.deployment.id === tracked.deployment.id);
  if (own && wasDenied(own)) return false;
  const yeses = requests.filter(wasApproved).sort((a, b) => a.facts.deployment.id - b.facts.deployment.id);
  if (yeses.some((yes) => yes === own || sharesAnswer(tracked, yes))) return true;
  // A deployment that waited for this app needed its own yes. Another deployment's cannot cover it.
  if (own || tracked.runId !== undefined || tracked.deployment.step) return false;

  const { db } = context.store;
  const { id } = tracked.deployment;
  const claim = linkedRunId === undefined ? { deploymentId: id } : { runId: linkedRunId };
  const field = linkedRunId === undefined ? "deploymentId" : "runId";
  const unclaimed: (() => Promise<void>)[] = [];
  for (const yes of yeses) {
    const checkpoint = followUpsOf(context.repo.id, yes.id);
    const covered = (await checkpoint.get(db)) ?? { runId: yes.facts.runId };
    if (covered.deploymentId === id) return true;
    if (await isOutdated(context, yes, covered, tracked)) continue;
    if (covered[field] === claim[field]) return true;
    if (covered[field] === undefined) unclaimed.push(() => checkpoint.set(db, { ...covered, ...claim }));
  }
  await unclaimed[0]?.();
  return unclaimed.length > 0;
}

/** GitHub takes one answer for all of a run's jobs that are waiting for an environment at that moment. */
function sharesAnswer({ deployment, runId, sharedWith }: TrackedDeployment, yes: DeployRequest): boolean {
  if (yes.id === sharedWith) return true;
  const waitedThen = yes.state === "approved" || deployment.createdAt <= yes.changedAt + SECOND_MS;
  return runId !== undefined && runId === yes.facts.runId && waitedThen;
}

/** Whether the yes is too old, or the same commit was denied since, or the environment has moved on to another. */
async function isOutdated(
  context: RepoContext,
  yes: DeployRequest,
  covered: FollowUps,
  { deployment }: TrackedDeployment,
): Promise<boolean> {
  if (deployment.createdAt > yes.changedAt + FOLLOW_UP_MS) return true;
  const recent = await deployRequests.changedSince(context.store.db, context.repo.id, yes.createdAt);
  const between = recent.filter(
    ({ facts: { deployment: other } }) =>
      sameEnvironment(other, deployment) && other.id > yes.facts.deployment.id && other.id < deployment.id,
  );
  // Two pipelines may both pass `kotharo gate deploy` before either deploys.
  const wasUsed = covered.runId !== undefined || covered.deploymentId !== undefined;
  return between.some((other) => (other.sha === deployment.sha ? wasDenied(other) : wasUsed && wasApproved(other)));
}

function wasApproved({ state }: DeployRequest): boolean {
  return state === "approved" || state === "done";
}

function wasDenied({ decision }: DeployRequest): boolean {
  return decision?.verdict.state === "denied";
}

/**
 * After a database restore: whether a card shows that the app released this deploy after the backup was taken. The card
 * covers what its yes would have: the workflow run or `kotharo gate deploy` call that it names, and its follow-ups.
 */
export async function wasReleasedInGap(
  context: RepoContext,
  tracked: TrackedDeployment,
  linkedRunId: number | undefined,
): Promise<boolean> {
  const { id, sha, environment, createdAt, step } = tracked.deployment;
  const gap = await readGap(context);
  if (!gap || createdAt > gap.until) return false;
  const item = `\n- ✅ ${code("deploy")} Deploy ${code(short(sha))} to ${code(environment)},`;
  const cards = await endedCards(
    context,
    gap,
    ({ label }, body) => label === ENDINGS.released.label && body.includes(item),
  );
  const runId = tracked.runId ?? linkedRunId;
  const field = runId === undefined ? "deploymentId" : "runId";
  const unclaimed: (() => Promise<void>)[] = [];
  for (const { requestId, body } of cards) {
    const asker = askerOnCard(body);
    const checkpoint = followUpsOf(context.repo.id, requestId);
    const covered = (await checkpoint.get(context.store.db)) ?? { runId: asker.runId };
    if (asker.stepId === id || (!step && covered[field] === (runId ?? id))) return true;
    if (covered[field] === undefined)
      unclaimed.push(() => checkpoint.set(context.store.db, { ...covered, [field]: runId ?? id }));
  }
  // A deployment that waited for this app needed its own card. Another deployment's cannot cover it.
  if (step || tracked.runId !== undefined) return false;
  await unclaimed[0]?.();
  return unclaimed.length > 0;
}
