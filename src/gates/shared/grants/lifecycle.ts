import { z } from "zod";
import { countedYeses, type ItemVerdict } from "../../../core/approval/decide.ts";
import { type Person, ROLES } from "../../../core/approval/person.ts";
import type { Answer } from "../../../core/approval/request.ts";
import { ruleKey } from "../../../core/approval/rules.ts";
import type { Repo } from "../../../core/repo.ts";
import type { Request } from "../../../core/request.ts";
import { code } from "../../../core/text.ts";
import { type PolicyContext, recordInLedger } from "../../../engine/context.ts";
import type { GateContext } from "../../../engine/gate.ts";
import { REPO } from "../../../engine/inputs.ts";
import { shortLivedByGrant } from "../../../engine/policy/load.ts";
import { rejudge } from "../../../engine/rejudge.ts";
import { enqueue, ofRepo } from "../../../engine/subjects.ts";
import { pullsFrom } from "../../../github/ref-history.ts";
import type { Entry } from "../../../store/ledger.ts";
import { activeRepos, findRepo } from "../../../store/repos.ts";
import type { Db, Session } from "../../../store/store.ts";
import { actionsOfGrant, rulesForGrant } from "./rules.ts";
import { addGrant, findGrant, markGrantEnded } from "./table.ts";
import { appliesTo, type Grant, GrantTerms, liftedPatterns, onlyBranchOf } from "./terms.ts";
import { termsText, untilText } from "./text.ts";

/** The job that ends, or offers to renew, the grants that were approved in one repo. */
export const GRANTS = { name: "grants", input: z.never() };

/** A grant that a request asks for. `renews` is the id of the grant that it takes over from. */
export const WantedGrant = z.object({ terms: GrantTerms, renews: z.string().optional() });
export type WantedGrant = z.infer<typeof WantedGrant>;

/** More repos than this are opened at background priority, so that answers are not delayed. Closing never waits. */
const FEW_REPOS = 10;

/** The request's own id, followed by two digits if it makes several grants. */
export function grantIdOf(requestId: string, index: number, all: unknown[]): string {
  return all.length === 1 ? requestId : requestId + String(index + 1).padStart(2, "0");
}

/** Puts an approved request's grants in force. `approved` are the items of its verdict that stand for them. */
export async function startGrants(
  context: GateContext,
  { id: requestId, thread, decision }: Request,
  { wanted, requester, approved }: { wanted: WantedGrant[]; requester: Person; approved: ItemVerdict[] },
): Promise<Grant[]> {
  const { api, repo, store } = context;
  const yeses = decision ? yesesBehind(countedYeses(decision.verdict), approved) : [];
  const approval = { requestId, thread, requester, yeses };
  const grants: Grant[] = [];
  for (const [index, { terms }] of wanted.entries()) {
    const id = grantIdOf(requestId, index, wanted);
    const branch = onlyBranchOf(terms);
    const closedPulls = branch ? (await pullsFrom(api, repo, branch, "closed")).map(({ number }) => number) : undefined;
    const rulesMet = [...new Set(rulesForGrant(terms, context).map(ruleKey))];
    const startedAt = api.now();
    const expiresAt = terms.durationMs === null ? undefined : startedAt + terms.durationMs;
    const grant = { ...approval, id, repoId: repo.id, terms, rulesMet, closedPulls, startedAt, expiresAt };
    grants.push((await findGrant(store.db, id)) ?? grant);
  }

  await store.transaction(async (session) => {
    for (const [index, grant] of grants.entries()) {
      if (!(await addGrant(session.db, grant))) continue;
      const detail = `The grant ${code(grant.id)} lets ${termsText(grant.terms)}, ${untilText(grant, grant.expiresAt)}.`;
      await recordInLedger(context, session.db, { ...ledgerFieldsOf(grant), actor: grant.yeses[0]?.by, detail });
      const renewed = wanted[index]?.renews;
      if (renewed) await markGrantEnded(session.db, renewed, grant.startedAt, `it was renewed as ${code(grant.id)}`);
      const repos = await reposOfGrant(session.db, grant, repo.installationId);
      const subjects = repos.map((one) => ofRepo(REPO, one));
      await enqueue(session, subjects, repos.length > FEW_REPOS ? "background" : "live");
      // Its approver may have lost access, or its pull request closed, after this job read them.
      await enqueue(session, [ofRepo(GRANTS, repo)]);
      // What waits there may now need no yes.
      for (const { id } of repos) await rejudge(session, { installationId: repo.installationId, repoId: id }, "all");
    }
  });
  return grants;
}

/**
 * Ends a grant at once, and queues the jobs that close it on GitHub. `context.repo` is where it was approved, and `why`
 * completes "It ended because …". It may have ended already. The caller checks that `by` has write access.
 */
export async function endGrant(
  context: PolicyContext,
  session: Session,
  grant: Grant,
  { why, by }: { why: string; by?: Person },
): Promise<void> {
  const { db } = session;
  const { installationId } = context.repo;
  if (!(await markGrantEnded(db, grant.id, context.api.now(), why))) return;
  const detail = `The grant ${code(grant.id)} ended because ${why}. It let ${termsText(grant.terms)}.`;
  await recordInLedger(context, db, { ...ledgerFieldsOf(grant), actor: by, detail });
  for (const repo of await reposOfGrant(db, grant, installationId)) {
    if (liftedPatterns(grant.terms).length > 0) await shortLivedByGrant(repo.id).clear(db);
    await rejudge(session, { installationId, repoId: repo.id }, "with-yes");
    await enqueue(session, [ofRepo(REPO, repo)]);
  }
}

async function reposOfGrant(db: Db, grant: Grant, installationId: number): Promise<Repo[]> {
  const repos = grant.terms.repos ? await activeRepos(db, installationId) : [await findRepo(db, grant.repoId)];
  return repos.filter((repo) => repo !== undefined).filter((repo) => appliesTo(grant, repo));
}

function ledgerFieldsOf({ terms, requestId, thread }: Grant): Omit<Entry, "at" | "detail"> {
  const actions = actionsOfGrant(terms);
  return { event: "grant", action: actions[0], actions, names: terms.globs, requestId, thread };
}

function yesesBehind(yeses: Answer[], approved: ItemVerdict[]): Grant["yeses"] {
  const ids = approved.map(({ item }) => item.id);
  return yeses.flatMap(({ by, via, teams, covers }) => {
    const met = approved.flatMap(({ needs }) => needs).filter((need) => need.by.some(({ id }) => id === by.id));
    const role = ROLES.findLast((one) => met.some(({ rule }) => rule.role === one));
    return role && covers.some((id) => ids.includes(id)) ? [{ by, via, teams, role }] : [];
  });
}
