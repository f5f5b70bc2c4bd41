import {
  type Deployment,
  listPastDeployments,
  type PastDeployment,
  STEP_STATES,
  STOPPED_STATES,
} from "../../github/deployments.ts";
import { pullsOfCommits, readShipped } from "../../github/shipped.ts";
import type { RepoContext } from "../../jobs/context.ts";
import { requestByKey } from "../../store/requests.ts";
import { type Range, watchSlot } from "./facts.ts";
import { wasLetThrough } from "./let-through.ts";

/** What is new since the environment's last success. `known` is given back while that is still the same. */
export async function readRange(job: RepoContext, deployment: Deployment, known?: Range): Promise<Range> {
  const base = await lastSuccess(job, deployment);
  if (known && known.base === base) return known;
  const shipped = await readShipped(job.api, job.repo, base, deployment.sha);
  const { pulls, cutOff } = await pullsOfCommits(
    job.api,
    job.repo,
    shipped.commits.map(({ sha }) => sha),
  );
  return { ...shipped, base, pulls, cutOff: shipped.cutOff || cutOff };
}

// Any writer can report a success, which would hide migrations and risk gates. So only those that passed here count.
async function lastSuccess(job: RepoContext, deployment: Deployment): Promise<string | undefined> {
  const { db } = job.store;
  const baseline = (await watchSlot(job.repo.id).get(db))?.baseline ?? 0;
  for (const past of await listPastDeployments(job.api, job.repo, deployment.environment)) {
    if (past.id === deployment.id || !wentWell(past)) continue;
    const passed =
      past.id <= baseline ||
      (await wasLetThrough(job, past.id)) ||
      (await requestByKey(db, job.repo.id, "deploy", String(past.id)))?.state === "done";
    if (passed) return past.sha;
  }
  return undefined;
}

// The step ends at its yes, so unless someone reports a failure there is no more to know.
function wentWell({ step, states }: PastDeployment): boolean {
  if (!step) return states.includes("success");
  return states.includes(STEP_STATES.yes) && !states.some((state) => STOPPED_STATES.includes(state));
}
