import { atLeast, type Person } from "../../core/approval/person.ts";
import { isOpen } from "../../core/approval/request.ts";
import { runAllThenThrow } from "../../core/failures.ts";
import { slices } from "../../core/lists.ts";
import type { Policy } from "../../core/policy/policy.ts";
import { code, count, nameOf } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import type { PolicyContext, RepoContext, RepoJob } from "../../engine/context.ts";
import { subjectOfRequest } from "../../engine/inputs.ts";
import { People } from "../../engine/people.ts";
import { readPolicy, rememberedPolicy } from "../../engine/policy/load.ts";
import { enqueueRequests } from "../../engine/rejudge.ts";
import { requestUrl } from "../../engine/requests/judge.ts";
import { enqueue, sendInput } from "../../engine/subjects.ts";
import { isTeamMember } from "../../github/access.ts";
import { pullsFrom } from "../../github/ref-history.ts";
import { deviceOwners } from "../../store/push-devices.ts";
import { findRepo } from "../../store/repos.ts";
import type { Db } from "../../store/store.ts";
import { whyForbidden } from "../shared/grants/in-force.ts";
import { endGrant } from "../shared/grants/lifecycle.ts";
import { grantsAround } from "../shared/grants/table.ts";
import { expiryUnder, type Grant, onlyBranchOf } from "../shared/grants/terms.ts";
import { termsText, untilText } from "../shared/grants/text.ts";
import { recordAndReport, reportProblem } from "../shared/reports/record.ts";
import { MOST_GRANTS_IN_ONE_REQUEST, renewalOf } from "./ask.ts";
import { type GrantFacts, grantRequests } from "./requests.ts";

export const EXPIRED = "it expired";
const RESTORED_WHY = "the database was restored from a backup, and it may have been ended since";
const LONGEST_NOTICE_MS = 3 * DAY_MS;

/** Ends the grants whose time, approver or pull request is gone, and offers to renew those about to expire. */
export async function reviewGrants(job: RepoJob<never>): Promise<void> {
  const { api, repo, store } = job;
  const grants = (await grantsAround(store.db, repo)).filter(({ repoId }) => repoId === repo.id);
  if (grants.length === 0) return;
  const context = { ...job, policy: (await rememberedPolicy(store.db, repo)) ?? (await readPolicy(job)).policy };
  const restored = grants.filter(({ restoredAt }) => restoredAt !== undefined);
  await reportRestored(context, restored);

  const people = new People(api, repo);
  await runAllThenThrow(grants, async (grant) => {
    const why =
      whyOver(grant, context.policy, api.now()) ??
      (await whyLostApprover(context, people, grant)) ??
      (await whyPullEnded(context, grant));
    if (!why) return offerRenewal(context, grant);
    await store.transaction(async (session) => {
      await endGrant(context, session, grant, { why });
      const notice = await grantRequests.byKey(session.db, repo.id, noticeKey(grant));
      if (notice && isOpen(notice.state)) await enqueueRequests(session, repo.installationId, [notice]);
    });
  });
}

/** Whether the clock alone gives `reviewGrants` something to do for a grant. It makes no call to GitHub. */
export async function isGrantDue(db: Db, grant: Grant, now: number): Promise<boolean> {
  const repo = await findRepo(db, grant.repoId);
  const policy = repo && (await rememberedPolicy(db, repo));
  return !policy || whyOver(grant, policy, now) !== undefined || isNoticeDue(db, grant, policy, now);
}

function whyOver(grant: Grant, policy: Policy, now: number): string | undefined {
  if (grant.restoredAt !== undefined) return RESTORED_WHY;
  return now >= (expiryUnder(grant, policy) ?? Number.POSITIVE_INFINITY) ? EXPIRED : undefined;
}

async function whyLostApprover({ api }: RepoContext, people: People, { yeses }: Grant): Promise<string | undefined> {
  for (const { by, role, teams } of yeses) {
    if (!atLeast(await people.role(by), role)) return `its approver ${nameOf(by)} lost ${role} access`;
    for (const team of teams) {
      if (!(await isTeamMember(api, team, by.login))) return `its approver ${nameOf(by)} left ${code(`@${team}`)}`;
    }
  }
  return undefined;
}

async function whyPullEnded(
  { api, repo }: RepoContext,
  { terms, closedPulls = [] }: Grant,
): Promise<string | undefined> {
  const branch = onlyBranchOf(terms);
  if (!branch) return undefined;
  const pull = (await pullsFrom(api, repo, branch, "closed")).find(({ number }) => !closedPulls.includes(number));
  if (!pull || (await pullsFrom(api, repo, branch, "open")).length > 0) return undefined;
  return `#${pull.number} was ${pull.merged ? "merged" : "closed"}`;
}

/** The notice is itself a request to renew, so that renewing takes one yes. */
async function offerRenewal(context: PolicyContext, grant: Grant): Promise<void> {
  const { api, repo, store, policy } = context;
  if (!(await isNoticeDue(store.db, grant, policy, api.now()))) return;
  const { thread, requester } = grant;
  const facts: GrantFacts = { wanted: [renewalOf(grant, policy)], requester, isNotice: true };
  const draft = { repoId: repo.id, thread, key: noticeKey(grant), sha: null, facts, createdAt: api.now() };
  const lasts = `The grant ${code(grant.id)} lasts ${untilText(grant, expiryUnder(grant, policy))}.`;
  const approvers = grant.yeses.map(({ by }) => by);
  // A grant for a few hours is meant to run out, and is not worth an issue.
  if (thread === undefined && (grant.terms.durationMs ?? Number.POSITIVE_INFINITY) > DAY_MS)
    await mentionUnnotified(context, grant, approvers, lasts);
  await store.transaction(async (session) => {
    const request = await grantRequests.add(session.db, draft);
    const subject = subjectOfRequest(repo, request);
    if (thread === undefined) return enqueue(session, [subject]);
    const body = `${mentionsOf(approvers)} ${lasts} To renew it, [say yes to request ${request.id}](${requestUrl(context, request.id)}). Otherwise there is nothing to do.`;
    await sendInput(session, subject, `reply:${noticeKey(grant)}`, { kind: "reply", body });
  });
}

/** For a grant with no thread. Web Push tells of its renewal request, so only approvers without a device are mentioned. */
async function mentionUnnotified(
  context: PolicyContext,
  grant: Grant,
  approvers: Person[],
  lasts: string,
): Promise<void> {
  const notified = await deviceOwners(context.store.db);
  const others = approvers.filter(({ id }) => !notified.has(id));
  if (others.length === 0) return;
  const detail = `${lasts} It lets ${termsText(grant.terms)}.`;
  const entry = { key: noticeKey(grant), event: "protection", detail } as const;
  await recordAndReport(context, entry, {
    topic: "problems",
    heading: "A grant is about to expire",
    advice: `${mentionsOf(others)} To renew it, say yes in [the Inbox](${context.config.publicUrl}/). Otherwise there is nothing to do.`,
  });
}

function mentionsOf(people: Person[]): string {
  return [...new Set(people.map(({ login }) => `@${login}`))].join(" ");
}

/** A notice comes for the last quarter of a grant's time, and three days ahead at most. */
async function isNoticeDue(db: Db, grant: Grant, policy: Policy, now: number): Promise<boolean> {
  const until = expiryUnder(grant, policy);
  if (until === undefined || now < until - Math.min(LONGEST_NOTICE_MS, (until - grant.startedAt) / 4)) return false;
  return !whyForbidden(grant.terms, policy) && !(await grantRequests.byKey(db, grant.repoId, noticeKey(grant)));
}

function noticeKey({ id }: Grant): string {
  return `expiring:${id}`;
}

async function reportRestored(context: PolicyContext, grants: Grant[]): Promise<void> {
  for (const batch of slices(grants, MOST_GRANTS_IN_ONE_REQUEST)) {
    const ids = batch.map(({ id }) => id);
    await reportProblem(
      context,
      `restored-grants:${ids[0]}:${grants[0]?.restoredAt}`,
      `Kotharo's database was restored from a backup, so it cannot tell which grants were ended since, and has ended ${count(ids.length, "grant")}. To ask for them again with one yes, comment ${code(`/kotharo renew ${ids.join(" ")}`, 500)}.`,
    );
  }
}
