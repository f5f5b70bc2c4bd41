import { z } from "zod";
import { isOpen } from "../../core/approval/request.ts";
import type { Ending } from "../../core/cards/view.ts";
import { digestOf } from "../../core/digest.ts";
import { branchRef, classOf, type Move, NO_SHA, STAGING_PREFIX, shortName } from "../../core/refs.ts";
import { code, nameOf, oneLine } from "../../core/text.ts";
import { HOUR_MS } from "../../core/time.ts";
import { closeIssue, ensureIssue, NoThread } from "../../engine/app-issue.ts";
import { type PolicyContext, type RepoContext, recordInLedger } from "../../engine/context.ts";
import { THREAD } from "../../engine/inputs.ts";
import { enqueue, ofRepo, subjectKey } from "../../engine/subjects.ts";
import { tolerate } from "../../github/errors.ts";
import { retryWhileLagging } from "../../github/read-lag.ts";
import { pullsFrom } from "../../github/ref-history.ts";
import { clearBranch, readRef } from "../../github/refs.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { pendingInputs } from "../../store/inputs.ts";
import { reportProblem } from "../shared/reports/record.ts";
import { whyTooManyRefRequests } from "./ask.ts";
import { endings } from "./endings.ts";
import { askers, type RefFacts, type RefRequest, refRequests } from "./facts.ts";
import { REFS } from "./state.ts";
import { readTip } from "./tip-table.ts";

/** By staging branch: the id of the request that the latest push to it made. */
const latestOf = checkpoints("repo", "latest-staged", z.string());

/** By staging branch: since when reads have not shown the push of commit `to`. */
const unseenPush = checkpoints("repo", "unseen-staged", z.object({ to: z.string(), since: z.number() }));

/** Keeps a new push from coming between an ended request and the removal of its staging branch or issue. */
function withStaging(context: RepoContext, staging: string, work: () => Promise<void>): Promise<void> {
  return context.store.withLock(`staging:${context.repo.id}:${staging}`, work);
}

/** Makes the request that a push to a staging branch stands for. Each push is its own request, with its own yes. */
export function askForPush(context: PolicyContext, move: Move, key: string): Promise<void> {
  if (move.to === NO_SHA) return closeIssue(context, move.ref);
  const { api, repo, store } = context;
  const branch = shortName(move.ref).slice(STAGING_PREFIX.length);
  const ref = branchRef(branch);
  return withStaging(context, move.ref, async () => {
    if (["staging", "queue"].includes(classOf(context, ref))) return;
    const latestId = await latestOf(context.repo.id, move.ref).get(store.db);
    const earlier = latestId ? await refRequests.find(store.db, latestId) : undefined;
    const isSame = earlier?.sha === move.to && earlier.facts.requester?.id === move.by?.id;
    if (isSame && isOpen(earlier.state)) return;
    // A push that replaces a waiting request does not count against the request limit.
    const tooMany = earlier?.state === "waiting" ? undefined : await whyTooManyRefRequests(context, move.by);
    if (tooMany) return refusePush(context, move, key, tooMany);
    if (!(await holdsPush(context, move))) return;

    const thread = await threadFor(context, branch, move.ref);
    if (!thread) return;
    const facts: RefFacts = {
      kind: "force-push",
      changes: [{ swap: { ref, from: (await readRef(api, repo, ref)) ?? NO_SHA, to: move.to } }],
      requester: move.by,
      backup: true,
      staged: { ref: move.ref, replaces: earlier?.id, earlierPushers: earlier ? askers(earlier.facts) : [] },
    };
    await store.transaction(async (session) => {
      const draft = { repoId: repo.id, thread, key, sha: move.to, facts, createdAt: api.now() };
      await latestOf(context.repo.id, move.ref).set(session.db, (await refRequests.add(session.db, draft)).id);
      await enqueue(session, [ofRepo(THREAD, repo, thread)]);
    });
  });
}

/** Whether a staging branch still holds a push. Has the job retried while a read may be lagging behind its webhook. */
async function holdsPush(context: RepoContext, move: Move): Promise<boolean> {
  const { api, repo, store } = context;
  const shown = (await readRef(api, repo, move.ref)) ?? NO_SHA;
  const unseen = unseenPush(repo.id, move.ref);
  const earlier = await unseen.get(store.db);
  if (shown !== move.to && (await mayBeBehind(context, move, shown))) {
    const since = earlier?.to === move.to ? earlier.since : api.now();
    await unseen.set(store.db, { to: move.to, since });
    retryWhileLagging(api, `the push to ${shortName(move.ref)}`, since);
  }
  if (earlier?.to === move.to) await unseen.clear(store.db);
  return shown === move.to;
}

/** Whether `shown` is a tip from before a push that a webhook announced, and no webhook tells of a later one. */
async function mayBeBehind({ repo, store }: RepoContext, { ref, from, to }: Move, shown: string): Promise<boolean> {
  const tip = await readTip(store.db, repo, ref);
  if (shown !== from && shown !== tip.sha) return false;
  const inputs = await pendingInputs(store.db, subjectKey(ofRepo(REFS, repo)), REFS.input);
  const pushes = inputs.flatMap(({ data }) => (data.kind === "push" && data.ref === ref ? [data] : []));
  const wasReplaced = pushes.some(({ before }) => before === to) || tip.heard?.some((id) => id.startsWith(to));
  return !wasReplaced && pushes.some(({ after }) => after === to);
}

/** Each refused push is in the ledger, but a person's are reported only once an hour. */
async function refusePush(context: PolicyContext, { ref, to, by }: Move, key: string, why: string): Promise<void> {
  const detail = `No request was made for the push to ${code(shortName(ref))}: ${why}`;
  await recordInLedger(context, context.store.db, {
    key: `too-many:${context.repo.id}:${digestOf(key)}`,
    event: "refused",
    action: "force-push",
    actor: by,
    sha: to,
    detail,
  });
  await reportProblem(
    context,
    `too-many-pushes:${by?.id}:${Math.floor(context.api.now() / HOUR_MS)}`,
    `${detail} To do so, delete that staging branch and push it again. The ledger lists any further refused pushes${by ? ` by ${nameOf(by)}` : ""}.`,
  );
}

/** How a request has ended if its staging branch no longer holds the push that made it. */
export async function stagingEnding(context: RepoContext, { id, sha, facts }: RefRequest): Promise<Ending | undefined> {
  if (!facts.staged) return undefined;
  const tip = await readRef(context.api, context.repo, facts.staged.ref);
  if (!tip) return endings.withdrawn(facts.staged.ref);
  const isLatest = (await latestOf(context.repo.id, facts.staged.ref).get(context.store.db)) === id;
  return isLatest && tip === sha ? undefined : endings.replaced(facts.staged.ref);
}

/** Removes an ended request's staging branch, unless it was pushed to again, and closes its issue. */
export async function clearStaging(context: RepoContext, { id, sha, facts }: RefRequest): Promise<void> {
  const { api, repo, store } = context;
  const ref = facts.staged?.ref;
  if (!ref) return;
  await withStaging(context, ref, async () => {
    const latest = latestOf(context.repo.id, ref);
    const tip = await readRef(api, repo, ref);
    if ((await latest.get(store.db)) === id) {
      // The branch was pushed to again, and that push has no request yet, so keep the branch.
      if (tip && tip !== sha) return;
      if (tip) await clearBranch(api, repo, ref, tip);
      await latest.clear(store.db);
    }
    await closeIssue(context, ref);
  });
}

async function threadFor(context: RepoContext, branch: string, staging: string): Promise<number | undefined> {
  const [pull] = await pullsFrom(context.api, context.repo, branch, "open");
  if (pull) return pull.number;
  const title = `Kotharo: force-push ${oneLine(branch, 200)}?`;
  const body = `A push to ${code(shortName(staging))} asks to force-push ${code(branch)}. The card below shows what would be lost, and how to answer. This issue closes by itself.`;
  return tolerate(ensureIssue(context, staging, { title, body }), (error) => error instanceof NoThread);
}
