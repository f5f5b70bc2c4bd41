import { readsPaths } from "../../core/approval/applying.ts";
import { dangersWhere } from "../../core/approval/danger.ts";
import { standingDenials } from "../../core/approval/denials.ts";
import type { Involved } from "../../core/approval/request.ts";
import { approvers } from "../../core/cards/card.ts";
import type { Ending } from "../../core/cards/view.ts";
import { changedPaths } from "../../core/changes/changed-file.ts";
import { environmentClass } from "../../core/policy/match.ts";
import type { Scope } from "../../core/policy/scope.ts";
import { fullName } from "../../core/repo.ts";
import { list } from "../../core/text.ts";
import type { Gate, ThreadContext } from "../../engine/gate.ts";
import { enqueue, ofRepo } from "../../engine/subjects.ts";
import { broughtBy, type CommitsBrought } from "../shared/commits-brought.ts";
import { filesBetween, findMigrations } from "../shared/impact/impact.ts";
import { mergeRequests } from "../shared/merge-requests.ts";
import { readOpenGates } from "../shared/risks/of-range.ts";
import { isHold } from "../shared/risks/risks.ts";
import { releaseRisks } from "../shared/risks/table.ts";
import { threadUrl } from "./ask.ts";
import { DEPLOYS, type DeployFacts, type DeployRequest, deployRequests } from "./facts.ts";
import {
  deployGrant,
  deployItem,
  EXCEPTIONS,
  exceptionFor,
  exemptionFor,
  releaseByException,
  releaseUnasked,
  releaseUnderGrant,
} from "./let-through.ts";
import { enqueueOvertaken } from "./overtaken.ts";
import { answerDeployment, type DeployProgress, readProgress } from "./progress.ts";
import { readRange } from "./range.ts";
import { describeDeployment, ENDINGS } from "./view.ts";

export const deployGate: Gate<DeployRequest, ThreadContext> = {
  requests: deployRequests,
  isFreezable: () => true,
  brings: ({ facts }) => broughtBy(facts.range),
  restore: {
    // The first section names the workflow run, which tells two deploys of one commit apart.
    hadCard: (_request, { title, sections }, card) =>
      card.title === title && !card.ending && card.body.includes(sections[0]?.body ?? ""),
  },

  async read(context, request) {
    const { deployment, runId, pull, madeInFreeze } = request.facts;
    const progress = await readProgress(context, request.facts);
    if (!progress.waiting) return endingOf(request, progress);

    const range = await readRange(context, deployment, request.facts.range);

    const migration = await readMigration(context, request.facts, range);

    const content = `${deployment.id} ${deployment.sha}`;
    const gates = await readOpenGates(context, { ...request, content, heldIn: request.thread, pull }, range);
    const migrationItems = migration?.item ? [migration.item] : [];
    const items = [deployItem(context.policy, deployment), ...migrationItems, ...gates.items];
    const involved = [...(await involvedIn(context, request.facts)), ...gates.involved];
    const dangers = dangersWhere({
      rollback: range.behind > 0,
      production: items.some(({ action }) => action === "deploy-production"),
    });
    const scope: Scope = {
      paths: migration?.paths,
      environments: [deployment.environment],
      notAbout: ["branches"],
      authorIds: involved.map(({ id }) => id),
    };
    const retrying = context.failures > 0 && (request.state === "approved" || request.state === "denied");
    const repoUrl = `${context.github.webUrl}/${fullName(context.repo)}`;
    return {
      question: {
        content,
        handle: request.id,
        items,
        involved,
        scope,
        allowance: exemptionFor(context, deployment) ?? (await deployGrant(context, deployment, gates.items)),
        followsLevel: madeInFreeze && environmentClass(context.policy, deployment.environment).value === "dev",
        dangers,
        waiter: "job",
      },
      description: describeDeployment({ deployment, runId, range, repoUrl, retrying }),
      facts: { deployment, runId, pull, range, migration, madeInFreeze },
      sha: deployment.sha,
    };
  },

  async carryOut(context, request) {
    const { facts } = request;
    const { verdict } = request.decision;
    const url = threadUrl(context, request.thread);
    const [denial] = standingDenials(verdict);
    if (denial) {
      await answerDeployment(context, facts, "no", `Denied by ${denial.by.login}.`, url);
      return ENDINGS.denied(denial);
    }
    if (verdict.state === "approved") {
      if (await answerDeployment(context, facts, "yes", `Approved by ${list(approvers(verdict))}.`, url))
        return ENDINGS.released;
      // Either an earlier try got through, or the run was cancelled a moment ago.
      const progress = await readProgress(context, facts);
      return progress.waiting ? ENDINGS.released : endingOf(request, progress);
    }
    if (verdict.allowance?.by === "level") {
      await releaseUnasked(context, facts, facts.pull, verdict.allowance.reason);
      return ENDINGS.excepted(verdict.allowance.reason);
    }
    if (verdict.allowance?.grantId) {
      await releaseUnderGrant(context, facts, verdict.allowance.grantId, request.thread);
      return ENDINGS.excepted(verdict.allowance.reason);
    }
    const exception = verdict.state === "allowed" && exceptionFor(context, facts.deployment);
    if (!exception) return undefined;
    await releaseByException(context, facts, exception);
    return ENDINGS.excepted(EXCEPTIONS[exception]);
  },

  async tidy(context, request) {
    if (!context.thread.exists && request.state === "closed" && (await readProgress(context, request.facts)).waiting) {
      const text = "The issue that asked for a yes is gone. Deploy again to ask afresh.";
      await answerDeployment(context, request.facts, "no", text);
    }
    // Once a hold has been released by name, later deployments in this thread do not wait for it.
    const met = (request.decision?.verdict.items ?? []).filter((entry) => entry.met).map(({ item }) => item.id);
    const { deployment, pull, range } = request.facts;
    // Release label gates only if this deploy brings the thread's own commits. Otherwise the card showed another
    // thread's gate of the same name.
    const showedLabels = pull !== undefined || range.pulls.some(({ number }) => number === request.thread);
    await releaseRisks(context.store.db, context.repo.id, request.thread, showedLabels ? met : met.filter(isHold));
    // `kotharo gate deploy` reports no success, so its yes counts as one.
    if (deployment.step && request.state === "done") await enqueueOvertaken(context, deployment);
    // Another job of the same run may have been sharing this request.
    await enqueue(context.store, [ofRepo(DEPLOYS, context.repo)]);
  },
};

/** How a deployment that no longer waits has ended. If it was released with no stored yes, it bypassed the app. */
function endingOf({ state, decision }: DeployRequest, { released, expired }: DeployProgress): Ending {
  if (released && decision?.verdict.allowance) return ENDINGS.excepted(decision.verdict.allowance.reason);
  if (released) return state === "approved" ? ENDINGS.released : ENDINGS.bypassed;
  const [denial] = decision ? standingDenials(decision.verdict) : [];
  if (denial) return ENDINGS.denied(denial);
  return expired ? ENDINGS.expired : ENDINGS.cancelled;
}

/** The commits of an open pull request have had no review yet, so those who made them are involved too. */
async function involvedIn(context: ThreadContext, { deployment, pull }: DeployFacts): Promise<Involved[]> {
  const merge = pull && (await mergeRequests.byKey(context.store.db, context.repo.id, String(pull.number)));
  const author = pull && context.thread.pull?.author;
  return [
    { id: deployment.by.id, as: "requester" },
    ...(deployment.starterId ? [{ id: deployment.starterId, as: "requester" } as const] : []),
    ...(author ? [{ id: author.id, as: "author" } as const] : []),
    ...(merge?.decision?.involved ?? []),
  ];
}

async function readMigration(
  context: ThreadContext,
  known: DeployFacts,
  range: CommitsBrought,
): Promise<DeployFacts["migration"]> {
  const { sha, environment } = known.deployment;
  const policy = context.policy.digest;
  if (range === known.range && known.migration?.policy === policy) return known.migration;
  if (range.base === sha) return { policy, paths: [] };
  const isDev = environmentClass(context.policy, environment).value === "dev";
  const needsPaths = context.policy.approval.some(readsPaths);
  if (isDev && !needsPaths) return { policy };

  const files = await filesBetween(context, range.base, sha);
  const item = isDev ? undefined : findMigrations(context, { head: sha, files })?.item;
  return { policy, item, paths: needsPaths ? changedPaths(files) : undefined };
}
