import { fullName } from "../../core/repo.ts";
import { code, short } from "../../core/text.ts";
import { ensureIssue, knownIssue, NoThread } from "../../engine/app-issue.ts";
import { type PolicyContext, type RepoContext, recordInLedger } from "../../engine/context.ts";
import { freezeItemOf } from "../../engine/requests/freeze.ts";
import { limitReached, type RequestLimit } from "../../engine/requests/limits.ts";
import { addAndEnqueue } from "../../engine/requests/make.ts";
import { tolerate } from "../../github/errors.ts";
import { pullsOfCommits } from "../../github/shipped.ts";
import { readOpenGates } from "../shared/risks/of-range.ts";
import {
  type DeployFacts,
  type DeployRequest,
  deployRequests,
  environmentKey,
  type Held,
  knownEnvironment,
} from "./facts.ts";
import {
  actionOf,
  allowanceFor,
  deployGrant,
  exceptionFor,
  releaseByException,
  releaseUnasked,
  releaseUnderGrant,
} from "./let-through.ts";
import { answerDeployment } from "./progress.ts";
import { readRange } from "./range.ts";
import { standingIssue } from "./view.ts";

export const DEPLOY_LIMIT: RequestLimit = { noun: "deploy requests", person: 100, repo: 250 };

/** Makes the request for a deployment that waits, unless it needs none: then it is answered at once. */
export async function askOrPass(context: PolicyContext, held: Held): Promise<DeployRequest | undefined> {
  const { api, repo } = context;
  const { deployment, runId } = held;
  // In a frozen repo every deployment gets a request, which lets it through after the thaw if it needs no yes.
  const exception = exceptionFor(context, deployment);
  if (exception && !(await freezeItemOf(context))) return releaseByException(context, held, exception);

  const tooMany = await whyTooManyDeploys(context, held);
  if (tooMany && !allowanceFor(context, deployment) && !(await deployGrant(context, deployment, [])))
    return refuse(context, held, tooMany);

  const { pulls } = await pullsOfCommits(api, repo, [deployment.sha]);
  const open = pulls.filter(({ state }) => state === "open");
  const pull = open.find(({ head }) => head === deployment.sha) ?? open[0];
  const known = pull?.number ?? (await knownThread(context, deployment.environment));
  const range = await readRange(context, deployment);
  const gates = await readOpenGates(context, { gate: "deploy", thread: known, heldIn: known, pull }, range);
  const allowance = allowanceFor(context, deployment, gates.items);
  // Looked up only now, since a freeze may have begun during the calls above.
  const isFrozen = (await freezeItemOf(context)) !== undefined;
  if (allowance && !isFrozen) {
    return releaseUnasked(context, held, pull ?? pulls.find(({ state }) => state === "merged"), allowance.reason);
  }

  const grantId = (await deployGrant(context, deployment, gates.items))?.grantId;
  if (grantId) return releaseUnderGrant(context, held, grantId, pull?.number);

  if (tooMany) return refuse(context, held, tooMany);
  const thread = pull?.number ?? (await environmentIssue(context, deployment.environment));
  if (thread === undefined) {
    const text = "Kotharo has nowhere to ask for a yes. Switch issues on in the repo's settings, then deploy again.";
    await answerDeployment(context, held, "no", text);
    return undefined;
  }
  const facts: DeployFacts = { deployment, runId, pull, range, madeInFreeze: isFrozen || undefined };
  const place = { repoId: repo.id, thread, key: String(deployment.id) };
  return addAndEnqueue(context, deployRequests, { ...place, sha: deployment.sha, facts, createdAt: api.now() });
}

async function whyTooManyDeploys({ store, repo }: RepoContext, held: Held): Promise<string | undefined> {
  const all = await deployRequests.countUndenied(store.db, repo.id);
  // No request need be read if there is room even when all of them are this asker's.
  if (!limitReached(DEPLOY_LIMIT, all, all)) return undefined;
  const { by, starterId = by.id } = held.deployment;
  // Search by the id that `askerOf` tells askers apart by.
  const likely = await deployRequests.openWith(store.db, repo.id, by.bot ? starterId : by.id);
  const own = likely.filter(({ state, facts }) => state !== "denied" && askerOf(facts) === askerOf(held));
  return limitReached(DEPLOY_LIMIT, own.length, all);
}

/** Who asked, for the request limit. All workflows share one bot account, so add the person who started the run. */
function askerOf({ deployment: { by, starterId } }: Held): string {
  return `${by.id} ${by.bot ? starterId : ""}`;
}

async function refuse(context: PolicyContext, held: Held, why: string): Promise<undefined> {
  const { id, sha, environment, by } = held.deployment;
  await recordInLedger(context, context.store.db, {
    key: `too-many:${context.repo.id}:deploy:${id}`,
    event: "refused",
    action: actionOf(context.policy, held.deployment),
    names: [environment],
    actor: by,
    sha,
    detail: `No request was made to deploy ${code(short(sha))} to ${code(environment)}: ${why}`,
  });
  await answerDeployment(context, held, "no", `No request was made: ${why}`);
  return undefined;
}

/** GitHub redirects an issue's URL to the pull request with that number, so this serves both. */
export function threadUrl({ github, repo }: RepoContext, thread: number): string {
  return `${github.webUrl}/${fullName(repo)}/issues/${thread}`;
}

/** The stored number of the thread where this environment's requests are asked. Makes no call to GitHub. */
async function knownThread(context: RepoContext, environment: string): Promise<number | undefined> {
  const issue = await knownIssue(context, environmentKey(environment));
  return issue ?? (await knownEnvironment(context.repo.id, environmentKey(environment)).get(context.store.db))?.issue;
}

async function environmentIssue(context: RepoContext, environment: string): Promise<number | undefined> {
  const key = environmentKey(environment);
  const opening = ensureIssue(context, key, standingIssue(environment));
  const issue = await tolerate(opening, (error) => error instanceof NoThread);
  if (issue !== undefined) await knownEnvironment(context.repo.id, key).set(context.store.db, { issue });
  return issue;
}
