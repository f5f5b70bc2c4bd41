import { decideUnanswered } from "../../core/approval/decide.ts";
import type { Allowance, Item, Question } from "../../core/approval/request.ts";
import { handoffLine } from "../../core/changes/handoff-line.ts";
import { ticketKeyOf } from "../../core/changes/ticket-key.ts";
import { environmentClass } from "../../core/policy/match.ts";
import type { Policy } from "../../core/policy/policy.ts";
import { fullName } from "../../core/repo.ts";
import { code, nameOf, short } from "../../core/text.ts";
import { isObserved, type PolicyContext, type RepoContext, recordInLedger } from "../../engine/context.ts";
import { ofRepo, sendInput } from "../../engine/subjects.ts";
import type { Deployment } from "../../github/deployments.ts";
import type { CommitPull } from "../../github/shipped.ts";
import { hasEntry } from "../../store/ledger.ts";
import type { Db } from "../../store/store.ts";
import { isExemptEnvironment } from "../shared/exemptions.ts";
import { grantAllowance, grantsCovering } from "../shared/grants/covering.ts";
import { recordUse } from "../shared/grants/uses.ts";
import { HANDOFF_LOG } from "../shared/handoff-lines.ts";
import { recordObservation } from "../shared/observations.ts";
import type { Held } from "./facts.ts";
import { answerDeployment } from "./progress.ts";
import { deployItemText } from "./view.ts";

export type Exception = "observed" | "exempt";

export const EXCEPTIONS: Record<Exception, string> = {
  observed: "Kotharo only observes this repo",
  exempt: "the operator has exempted this environment",
};

/** The action whose approval rules apply. A shared environment counts as dev, but always asks. */
export function actionOf(policy: Policy, { environment }: Deployment): "deploy-production" | "deploy-dev" {
  return environmentClass(policy, environment).value === "production" ? "deploy-production" : "deploy-dev";
}

/** Why a deployment needs no yes, if it needs none. `gates` are the risk gates and denials that it brings. */
export function allowanceFor(
  context: PolicyContext,
  deployment: Deployment,
  gates: Item[] = [],
): Allowance | undefined {
  const question: Question = {
    content: "",
    handle: "",
    items: [deployItem(context.policy, deployment), ...gates],
    involved: [],
    allowance: exemptionFor(context, deployment),
    followsLevel: environmentClass(context.policy, deployment.environment).value === "dev",
  };
  return decideUnanswered(question, context.policy, fullName(context.repo)).allowance;
}

export function exemptionFor(context: RepoContext, deployment: Deployment): Allowance | undefined {
  const exception = exceptionFor(context, deployment);
  return exception && { by: "exemption", reason: EXCEPTIONS[exception] };
}

/** The grant that covers a deployment. `gates` are the risk gates and denials that it brings, which none covers. */
export async function deployGrant(
  context: PolicyContext,
  { environment, by }: Deployment,
  gates: Item[],
): Promise<Allowance | undefined> {
  const [grant] = gates.length > 0 ? [] : await grantsCovering(context, { kind: "deploy", name: environment, by });
  return grant && grantAllowance([grant.id]);
}

/** Records the use of a grant, then lets the deployment go. */
export async function releaseUnderGrant(
  context: PolicyContext,
  held: Held,
  grantId: string,
  thread?: number,
): Promise<undefined> {
  const { id, sha, environment, by } = held.deployment;
  const text = `${nameOf(by)} deployed ${code(short(sha))} to ${code(environment)}.`;
  const use = { grantId, key: passKey(context, id), by, name: environment, after: sha, thread, text };
  await recordUse(context, { ...use, action: "deploy-dev" });
  await answerDeployment(context, held, "yes", `No yes is needed: the grant ${grantId} covers it.`);
}

export function deployItem(policy: Policy, deployment: Deployment): Item {
  const text = deployItemText(deployment, environmentClass(policy, deployment.environment), policy);
  return { id: "deploy", action: actionOf(policy, deployment), kind: "plain", text };
}

/** Which of the operator's exceptions lets a deployment through. */
export function exceptionFor(context: RepoContext, { environment }: Deployment): Exception | undefined {
  if (isExemptEnvironment(context.config, environment)) return "exempt";
  return isObserved(context) ? "observed" : undefined;
}

/**
 * Records a deployment that an exception let through. `isHeldOrReported` is false if the app would have ignored it even
 * when enforcing, such as a hosting service's preview.
 */
export async function recordException(
  context: PolicyContext,
  deployment: Deployment,
  event: Exception,
  isHeldOrReported = true,
): Promise<void> {
  const { id, environment, by } = deployment;
  const { policy } = context;
  const runsUnasked = environmentClass(policy, environment).value === "dev" && policy.unasked["deploy-dev"].value;
  if (event === "observed" && isHeldOrReported && !runsUnasked)
    await recordObservation(context, passKey(context, id), { kind: "deploy", name: environment, by });
  await recordPass(context, context.store.db, deployment, event, EXCEPTIONS[event]);
}

/** Records the operator's exception, then lets the deployment go. */
export async function releaseByException(context: PolicyContext, held: Held, exception: Exception): Promise<undefined> {
  await recordException(context, held.deployment, exception);
  await answerDeployment(context, held, "yes", `No yes is needed: ${EXCEPTIONS[exception]}.`);
}

/** Lets a deploy to dev go. Its ledger entry and its handoff line are stored together first, so each is there once. */
export async function releaseUnasked(
  context: PolicyContext,
  held: Held,
  pull: CommitPull | undefined,
  why: string,
): Promise<undefined> {
  const { deployment } = held;
  const { id, sha, environment, ref, by } = deployment;

  const ticket = ticketKeyOf({ branch: pull?.branch ?? ref, title: pull?.title, pull: pull?.number });
  // The id keeps the line unique, so it comes first: long lines are truncated.
  const what = `deployment ${id} of ${short(sha)} to ${environment}, by ${by.login}`;
  const line = handoffLine(context.api.now(), "deploy-dev", what);
  const thread = pull?.number;
  await context.store.transaction(async (session) => {
    if (!(await recordPass(context, session.db, deployment, "unasked", why, thread))) return;
    await sendInput(session, ofRepo(HANDOFF_LOG, context.repo), `deploy:${id}`, { kind: "line", ticket, line, thread });
  });
  await answerDeployment(context, held, "yes", "No yes is needed: the policy lets a deploy to dev run unasked.");
}

export function wasLetThrough(context: RepoContext, deploymentId: number): Promise<boolean> {
  return hasEntry(context.store.db, passKey(context, deploymentId));
}

function recordPass(
  context: PolicyContext,
  db: Db,
  deployment: Deployment,
  event: Exception | "unasked",
  why: string,
  thread?: number,
): Promise<boolean> {
  const { id, sha, environment, by } = deployment;
  const detail = `${nameOf(by)} deployed ${code(short(sha))} to ${code(environment)} without a request: ${why}.`;
  const action = actionOf(context.policy, deployment);
  const entry = { event, action, names: [environment], thread, actor: by, sha, detail };
  return recordInLedger(context, db, { ...entry, key: passKey(context, id) });
}

function passKey({ repo }: RepoContext, deploymentId: number): string {
  return `deploy:${repo.id}:${deploymentId}`;
}
