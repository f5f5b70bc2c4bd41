import type { Repo } from "../core/repo.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { describeError, orAbsent, statusOf } from "./errors.ts";

const LONGEST_COMMENT = 1024;

export interface Run {
  completed: boolean;
  /** An environment's rules hold the run. May be false while another of its jobs is still running. */
  waiting: boolean;
  /** When it was last run again, if it ever was. */
  restartedAt?: number;
}

interface DeploymentReview {
  environment: string;
  /** Without it, the comment is only shown on the run's page. */
  state?: "approved" | "rejected";
  comment: string;
}

/** The workflow run that a callback or a job's address names. The address itself is never fetched. */
export function runIdOf(url: string | null | undefined): number | undefined {
  const id = /\/actions\/runs\/(\d{1,15})(?:\/deployment_protection_rule|\/jobs?\/\d+)?$/.exec(url ?? "")?.[1];
  return id === undefined ? undefined : Number(id);
}

/** Undefined once it is deleted. */
export async function readRun(api: Api, repo: Repo, id: number): Promise<Run | undefined> {
  const reply = await orAbsent(api.rest.actions.getWorkflowRun({ ...at(repo), run_id: id }));
  if (!reply) return undefined;
  const { status, run_attempt = 1, run_started_at } = reply.data;
  return {
    completed: status === "completed",
    waiting: status === "waiting",
    restartedAt: run_attempt > 1 && run_started_at ? Date.parse(run_started_at) : undefined,
  };
}

/** Whether an environment's rules hold the job at this address. Undefined if it names no job that GitHub shows. */
export async function isJobWaiting(api: Api, repo: Repo, url: string | undefined): Promise<boolean | undefined> {
  const id = /\/actions\/runs\/\d+\/job\/(\d{1,15})$/.exec(url ?? "")?.[1];
  const reply = id && (await orAbsent(api.rest.actions.getJobForWorkflowRun({ ...at(repo), job_id: Number(id) })));
  return reply ? reply.data.status === "waiting" : undefined;
}

/** Answers for every job of the run that waits for the environment. False when none waits for this app. */
export async function reviewRun(api: Api, repo: Repo, id: number, review: DeploymentReview): Promise<boolean> {
  try {
    await api.rest.actions.reviewCustomGatesForRun({
      ...at(repo),
      run_id: id,
      environment_name: review.environment,
      state: review.state,
      comment: review.comment.slice(0, LONGEST_COMMENT).toWellFormed(),
    });
    return true;
  } catch (error) {
    // GitHub also refuses a review without a `state` once the deployment has ten comments.
    if (statusOf(error) === 422 && (!review.state || /no pending/i.test(describeError(error)))) return false;
    throw error;
  }
}
