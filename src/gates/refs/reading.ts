import type { Involved } from "../../approval/request.ts";
import { READING_TIME_MS } from "../../approval/target.ts";
import { isBranchInUse } from "../../github/pulls.ts";
import { type CommitRange, commitsOnlyIn } from "../../github/ref-history.ts";
import { NO_SHA, readObject, readRef } from "../../github/refs.ts";
import type { ThreadJob } from "../../jobs/thread/job.ts";
import { threadRequests } from "../../store/requests.ts";
import { describeRequest, itemsOf } from "../../views/ref-request.ts";
import { problemLine } from "../../views/settings.ts";
import { bullets, code, paragraphs } from "../../views/text.ts";
import { readFindings } from "../findings.ts";
import type { Reading } from "../gate.ts";
import { type Loss, type RefFacts, type RefRequest, requestsOn } from "./facts.ts";
import { branchRef, classOf, isTag, shortName } from "./names.ts";

const NOTHING: CommitRange = { total: 0, commits: [], unrelated: false };

/** What an open request asks, and what its card says. */
export async function readRequest(job: ThreadJob, request: RefRequest): Promise<Reading<RefFacts>> {
  const { swap } = request.facts;
  const refClass = classOf(job, swap.ref);
  const loss = request.facts.loss ?? (await readLoss(job, request.facts));
  const lands = refClass === "long-lived" && swap.to !== NO_SHA;
  const facts = { ...request.facts, loss, findings: lands ? await findingsOf(job, request.facts) : undefined };

  const [action, ...others] = itemsOf(facts, loss, job.repo.defaultBranch);
  const role = refClass === "short-lived" ? undefined : "maintain";
  return {
    facts,
    sha: request.sha,
    description: describeRequest(facts, loss, request.createdAt),
    question: {
      content: `${swap.ref} ${swap.from} ${swap.to}`,
      handle: request.id,
      earlierHandles: await predecessors(job, request),
      items: [{ ...action, role }, ...others],
      involved: involvedIn(facts),
      blocker: whyImpossible(job, facts) ?? (await standingDenial(job, request)),
    },
  };
}

/** The requests whose place it took in its thread. A bare approve that was meant for one of them must not count. */
async function predecessors({ store, repo }: ThreadJob, request: RefRequest): Promise<string[]> {
  const { thread, createdAt, facts } = request;
  const justEnded = (await threadRequests(store.db, repo.id, thread))
    .filter(({ gate, state }) => gate === "ref" && state === "closed")
    .filter((other) => other.createdAt <= createdAt && other.changedAt >= createdAt - READING_TIME_MS)
    .map(({ id }) => id);
  return facts.staged?.replaces ? [facts.staged.replaces, ...justEnded] : justEnded;
}

function involvedIn({ requester, staged }: RefFacts): Involved[] {
  const ids = [...(requester ? [requester.id] : []), ...(staged?.earlierPushers ?? [])];
  return ids.map((id) => ({ id, as: "requester" }));
}

async function readLoss({ api, repo }: ThreadJob, { swap }: RefFacts): Promise<Loss> {
  const [from, to] = await Promise.all(
    [swap.from, swap.to].map((sha) => (sha === NO_SHA ? undefined : readObject(api, repo, sha))),
  );
  const trunk = branchRef(repo.defaultBranch);
  const deletesBranch = swap.to === NO_SHA && !isTag(swap.ref);
  return {
    lost: from?.commit ? await commitsOnlyIn(api, repo, from.commit, to?.commit ?? trunk) : NOTHING,
    gained: to?.commit ? await commitsOnlyIn(api, repo, to.commit, from?.commit ?? trunk) : undefined,
    dropsAnnotation: from !== undefined && from.sha !== from.commit && to !== undefined && to.sha === to.commit,
    inUse: deletesBranch && (await isBranchInUse(api, repo, shortName(swap.ref))),
  };
}

/** A branch that is made again is measured from the default branch. */
async function findingsOf(job: ThreadJob, { swap, findings }: RefFacts): Promise<RefFacts["findings"]> {
  const { api, repo, policy } = job;
  if (findings?.policy === policy.digest) return findings;
  const base = swap.from === NO_SHA ? await readRef(api, repo, branchRef(repo.defaultBranch)) : swap.from;
  return { ...(await readFindings(job, base ?? swap.to, swap.to)), policy: policy.digest };
}

function whyImpossible(job: ThreadJob, { kind, swap, staged, requester, findings }: RefFacts): string | undefined {
  const name = code(shortName(swap.ref));
  if (staged) {
    const withdraw = `Delete ${code(shortName(staged.ref))} to close this request.`;
    if (swap.from === NO_SHA) return `There is no branch ${name}. A new branch needs no force-push. ${withdraw}`;
    if (swap.from === swap.to) return `${name} is at that commit already. ${withdraw}`;
    if (!requester) return `GitHub did not say who pushed this. ${withdraw} Then push it again.`;
  }
  if (swap.to === NO_SHA && swap.ref === branchRef(job.repo.defaultBranch)) {
    return `${name} is the default branch, which GitHub never deletes. Make another branch the default first.`;
  }
  if (kind !== "restore" && findings?.errors.length) {
    return paragraphs(
      "It would break a settings file. Fix this and ask again:",
      bullets(findings.errors.map(problemLine)),
    );
  }
  return undefined;
}

/** Asking again, in another thread or with another push, does not get round a denial. */
async function standingDenial({ store, repo }: ThreadJob, { id, facts }: RefRequest): Promise<string | undefined> {
  const denied = (await requestsOn(store.db, repo, facts.swap.ref)).find(
    (other) =>
      other.id !== id &&
      other.state === "denied" &&
      other.facts.swap.from === facts.swap.from &&
      (other.facts.swap.to === facts.swap.to || (other.facts.staged && facts.staged)),
  );
  return (
    denied &&
    `Request ${code(denied.id)} in #${denied.thread} was denied. This one can be answered once that denial is lifted or has expired.`
  );
}
