import { handoffLine } from "../../changes/handoff-line.ts";
import { ticketKeyOf } from "../../changes/ticket-key.ts";
import type { Deployment } from "../../github/deployments.ts";
import type { CommitPull } from "../../github/shipped.ts";
import { isObserved, note, type PolicyContext, type RepoContext } from "../../jobs/context.ts";
import { ofRepo, send } from "../../jobs/subjects.ts";
import { originText } from "../../policy/describe.ts";
import { environmentClass } from "../../policy/match.ts";
import type { Policy } from "../../policy/policy.ts";
import { hasEntry } from "../../store/ledger.ts";
import type { Db } from "../../store/store.ts";
import { code, nameOf, short } from "../../views/text.ts";
import { isExemptEnvironment } from "../protection/exempt.ts";

export type Exception = "observed" | "exempt";

export const EXCEPTIONS: Record<Exception, string> = {
  observed: "Kotharo only observes this repo",
  exempt: "the operator has exempted this environment",
};

/** Whose approval rules apply. A shared environment is a dev environment that always asks. */
export function actionOf(policy: Policy, { environment }: Deployment): "deploy-production" | "deploy-dev" {
  return environmentClass(policy, environment).value === "production" ? "deploy-production" : "deploy-dev";
}

export function mayRunUnasked(policy: Policy, { environment }: Deployment): boolean {
  return environmentClass(policy, environment).value === "dev" && policy.unasked["deploy-dev"].value;
}

/** Which of the operator's exceptions lets a deployment through. */
export function exceptionFor(job: RepoContext, { environment }: Deployment): Exception | undefined {
  if (isExemptEnvironment(job.config, environment)) return "exempt";
  return isObserved(job) ? "observed" : undefined;
}

export async function recordException(job: PolicyContext, deployment: Deployment, event: Exception): Promise<void> {
  await recordPass(job, job.store.db, deployment, event, EXCEPTIONS[event]);
}

/** The ledger entry and the handoff line are stored together, so each is there once. */
export async function recordUnasked(
  job: PolicyContext,
  deployment: Deployment,
  pull: CommitPull | undefined,
): Promise<void> {
  const { id, sha, environment, ref, by } = deployment;
  const why = `${code(originText(job.policy.unasked["deploy-dev"].origin))} lets it run unasked`;
  const ticket = ticketKeyOf({ branch: pull?.branch ?? ref, title: pull?.title, pull: pull?.number });
  // The id comes first because it tells two lines apart, and a long one is cut at its end.
  const line = handoffLine(
    job.api.now(),
    "deploy-dev",
    `deployment ${id} of ${short(sha)} to ${environment}, by ${by.login}`,
  );
  await job.store.transaction(async (session) => {
    if (!(await recordPass(job, session.db, deployment, "unasked", why, pull?.number))) return;
    await send(session, ofRepo("handoff", job.repo), `deploy:${id}`, {
      kind: "line",
      ticket,
      line,
      thread: pull?.number,
    });
  });
}

export function wasLetThrough(job: RepoContext, deploymentId: number): Promise<boolean> {
  return hasEntry(job.store.db, passKey(job, deploymentId));
}

function recordPass(
  job: PolicyContext,
  db: Db,
  deployment: Deployment,
  event: Exception | "unasked",
  why: string,
  thread?: number,
): Promise<boolean> {
  const { id, sha, environment, by } = deployment;
  const detail = `${nameOf(by)} deployed ${code(short(sha))} to ${code(environment)} without a request: ${why}.`;
  const action = actionOf(job.policy, deployment);
  return note(job, db, { key: passKey(job, id), event, action, thread, actor: by, sha, detail });
}

function passKey({ repo }: RepoContext, deploymentId: number): string {
  return `deploy:${repo.id}:${deploymentId}`;
}
