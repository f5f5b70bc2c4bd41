import { runAllThenThrow } from "../../core/failures.ts";
import type { RepoContext, RepoJob } from "../../engine/context.ts";
import { type InputOf, REPO } from "../../engine/inputs.ts";
import { readPolicy } from "../../engine/policy/load.ts";
import { enqueue, ofRepo } from "../../engine/subjects.ts";
import { LONGEST_WAIT_MS, listDeployments } from "../../github/deployments.ts";
import { markHandled } from "../../store/inputs.ts";
import {
  type DEPLOYS,
  type DeployTracker,
  deployTracker,
  environmentKey,
  knownEnvironment,
  type TrackedDeployment,
} from "./facts.ts";
import { inspect } from "./inspect.ts";

/** GitHub's times are whole seconds, so a young deployment can change without its `updated_at` doing so. */
const YOUNG_MS = 10 * 60_000;

type DeploysJob = RepoJob<InputOf<typeof DEPLOYS>>;

/** Looks at each deployment that a webhook or a sweep has brought up. */
export async function runDeploys(job: DeploysJob): Promise<void> {
  const { store, repo } = job;
  const checkpoint = deployTracker(repo.id);
  const tracker = await updateTracker(job, await checkpoint.get(store.db));
  await store.transaction(async ({ db }) => {
    await checkpoint.set(db, tracker);
    await markHandled(db, job.inputs);
  });
  const due = tracker.sightings.filter((tracked) => tracked.due);
  if (due.length === 0) return;

  const context = { ...job, ...(await readPolicy(job)) };
  const sightings = byId(tracker.sightings);
  try {
    await runAllThenThrow(due, async (tracked) => {
      await protectIfNew(job, tracked.deployment.environment);
      const next = await inspect(context, tracked);
      if (next) sightings.set(tracked.deployment.id, next);
      else sightings.delete(tracked.deployment.id);
    });
  } finally {
    await checkpoint.set(store.db, { ...tracker, sightings: [...sightings.values()] });
  }
}

async function updateTracker(job: DeploysJob, known: DeployTracker | undefined): Promise<DeployTracker> {
  const announced = job.inputs.flatMap(({ data }) => (data.kind === "deployment" ? [data] : []));
  const sweep = !known || announced.length < job.inputs.length;
  const listed = sweep ? await listDeployments(job.api, job.repo, known?.cursor) : [];
  const ids = listed.map(({ id }) => id);
  // A deployment that came by webhook was made after the install, so the baseline must lie below it.
  const baseline =
    known?.baseline ?? announced.reduce((id, { deployment }) => Math.min(id, deployment.id - 1), highest(ids));
  const cursor = known?.cursor ?? baseline;

  const sightings = byId(known?.sightings ?? []);
  for (const { deployment, runId, succeeded } of announced) {
    const before = sightings.get(deployment.id);
    if (deployment.id <= baseline && runId === undefined && !before) continue;
    const facts = { runId: runId ?? before?.runId, succeeded: succeeded || before?.succeeded };
    sightings.set(deployment.id, { ...before, ...facts, deployment, due: true });
  }
  for (const deployment of listed) {
    const before = sightings.get(deployment.id);
    const changed = before ? before.deployment.updatedAt !== deployment.updatedAt : deployment.id > cursor;
    if (changed) sightings.set(deployment.id, { ...before, deployment, due: true, swept: true });
  }
  for (const [id, tracked] of sweep ? sightings : []) {
    const age = job.api.now() - tracked.deployment.createdAt;
    // If the `deployment_protection_rule` webhook was lost, only a sweep can find that the job waits for us.
    const unsure = !tracked.told && id > cursor;
    if (unsure || age < YOUNG_MS || age > LONGEST_WAIT_MS) sightings.set(id, { ...tracked, due: true, swept: true });
  }
  return { baseline, cursor: highest([cursor, ...ids]), sightings: [...sightings.values()] };
}

/** GitHub sends no webhook for a new environment, so its first deployment queues the repo's job to protect it. */
async function protectIfNew({ store, repo }: RepoContext, environment: string): Promise<void> {
  const met = knownEnvironment(repo.id, environmentKey(environment));
  if (await met.get(store.db)) return;
  await store.transaction(async (session) => {
    await met.set(session.db, {});
    await enqueue(session, [ofRepo(REPO, repo)]);
  });
}

function byId(sightings: TrackedDeployment[]): Map<number, TrackedDeployment> {
  return new Map(sightings.map((tracked) => [tracked.deployment.id, tracked]));
}

function highest(ids: number[]): number {
  return ids.reduce((most, id) => Math.max(most, id), 0);
}
