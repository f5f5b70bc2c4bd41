import { checkName, leftBehindCheck } from "../../core/cards/check.ts";
import { parseCard } from "../../core/cards/parse-card.ts";
import { patternsOf } from "../../core/policy/match.ts";
import { code, short } from "../../core/text.ts";
import type { PolicyContext } from "../../engine/context.ts";
import type { RestoreHooks, ThreadContext } from "../../engine/gate.ts";
import { readGap } from "../../engine/restore/gap.ts";
import { isRefusal, tolerate } from "../../github/errors.ts";
import { listNewCommits } from "../../github/new-commits.ts";
import { type OwnCheck, readOwnCheck } from "../../github/own-records.ts";
import type { Pull } from "../../github/pull.ts";
import { addPullCommits } from "../shared/inherited/pull-commits.ts";
import { type MergeRequest, mergeRequestOf } from "../shared/merge-requests.ts";
import { type Place, putCheck, requestsAt } from "./put-check.ts";

/** The passing check that the app wrote on a head before the restore, if it is still the latest one. */
export async function passFromGap(
  context: PolicyContext,
  { number, head }: { number: number; head: string },
  base: string,
): Promise<OwnCheck | undefined> {
  const { api, repo, config, policy } = context;
  const gap = await readGap(context);
  const [pattern] = patternsOf(policy, repo.defaultBranch, base);
  if (!gap || pattern === undefined) return undefined;
  const check = await readOwnCheck(api, repo, { appId: config.appId, sha: head, name: checkName(pattern) });
  return isPassFromGap(check, number, gap.until) ? check : undefined;
}

export const mergeRestore: RestoreHooks<MergeRequest, ThreadContext> = {
  hadCard: (_request, _description, card) => card.title.startsWith("merge "),

  async findEnding(context, { state, facts }) {
    const { pull } = context.thread;
    if (pull?.state !== "merged" || state === "approved" || !(await passFromGap(context, pull, pull.base)))
      return undefined;
    const text = `Merged at ${code(short(pull.head))}, which Kotharo's check had passed.`;
    // Do not delete the branch: it may have been deleted already, and made again on purpose.
    return { ending: { state: "done", label: "Merged", text }, facts: { ...facts, deletesBranch: false } };
  },

  // A check that still passes on an open pull request shows that its yeses are unused and were not taken back.
  async unusedYeses(context) {
    const { pull } = context.thread;
    const check = pull && (await passFromGap(context, pull, pull.base));
    return /^Approved by (.+)/.exec(check?.title ?? "")?.[1]?.split(/, | and /) ?? [];
  },
};

/**
 * Takes back the pass of a pull request that was approved in the gap, and then closed, retargeted or pushed to before
 * the app heard of it. The database has forgotten that pass, and a later pull request with its head would inherit it.
 */
export async function withdrawForgottenPass(context: ThreadContext, pull: Pull): Promise<void> {
  const { api, repo, policy, config } = context;
  const gap = await readGap(context);
  if (!gap) return;
  const patternsFor = (base: string): string[] => patternsOf(policy, repo.defaultBranch, base);
  const inUse = pull.state === "closed" ? [] : patternsFor(pull.base);
  for (const { head, base } of [...shownOnCards(context, gap.until), ...(pull.state === "closed" ? [pull] : [])]) {
    for (const pattern of patternsFor(base)) {
      if (pull.head.startsWith(head) && inUse.includes(pattern)) continue;
      const place = { appId: config.appId, sha: head, name: checkName(pattern) };
      // Any writer can edit a card, so it may name no commit at all.
      const check = await tolerate(readOwnCheck(api, repo, place), isRefusal);
      if (isPassFromGap(check, pull.number, gap.until)) await withdrawPass(context, pull, { sha: check.sha, pattern });
    }
  }
}

function isPassFromGap(check: OwnCheck | undefined, pull: number, until: number): check is OwnCheck {
  return check?.passes === true && check.thread === pull && check.at <= until;
}

/** The start of the head's SHA, and the base, on each merge card from before the restore. */
function shownOnCards({ thread }: ThreadContext, until: number): { head: string; base: string }[] {
  const comments = new Map([...thread.comments, ...thread.watched.values()].map((comment) => [comment.id, comment]));
  return [...comments.values()].flatMap(({ ours, at, body }) => {
    const base = ours && at <= until && / into `([^`]+)`$/.exec(parseCard(body)?.title ?? "")?.[1];
    const head = base && /`merge` Merge `([0-9a-f]{7,64})`/.exec(body)?.[1];
    return head ? [{ head, base }] : [];
  });
}

function withdrawPass(context: ThreadContext, { number }: Pull, place: Place): Promise<void> {
  const check = leftBehindCheck(number, context.config.publicUrl);
  return putCheck(context, place, async () => {
    // Another open pull request with this head writes the check itself.
    const isShared = (await requestsAt(context, place)).some(({ thread }) => thread !== number);
    return isShared ? {} : { check, forget: true, force: true };
  });
}

/**
 * Whether a pull request that was opened and closed in the gap may have been denied there. If so its commits are
 * stored, and it needs a request for the denial to be replayed into.
 */
export async function recoverLostDenial(context: ThreadContext, pull: Pull): Promise<boolean> {
  const { api, repo, store, thread } = context;
  const gap = pull.state === "closed" && (await readGap(context));
  if (!gap || (await mergeRequestOf(store.db, repo, pull.number))) return false;
  if (!thread.comments.some(({ ours, at, body }) => !ours && at <= gap.until && /\/kotharo:?\s+deny/i.test(body)))
    return false;
  const { shas } = await listNewCommits(api, repo, pull.baseSha ?? pull.base, pull.head);
  await addPullCommits(store.db, repo.id, pull.number, [...new Set([...shas, pull.head])]);
  return true;
}
