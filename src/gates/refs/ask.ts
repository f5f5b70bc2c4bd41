import { API_LIMITS } from "../../core/agent-api.ts";
import type { Person } from "../../core/approval/person.ts";
import { branchRef, classOf, isTag, NO_SHA, type RefSwap, shortName, tagRef } from "../../core/refs.ts";
import { code, list, short } from "../../core/text.ts";
import { AskRefused } from "../../engine/ask.ts";
import type { PolicyContext, RepoContext } from "../../engine/context.ts";
import { limitReached, type RequestLimit } from "../../engine/requests/limits.ts";
import { readObject, readRef } from "../../github/refs.ts";
import { BACKUP_DAYS, findBackups } from "../shared/backups.ts";
import { hasSwap, isExpired, type RefChange, type RefFacts, type RefRequest, refRequests, swapsOf } from "./facts.ts";
import { refText } from "./view.ts";

// What a comment and an agent's ask have in common. Each function throws `AskRefused` if no request can be made.

/** GitHub allows no longer name. */
const LONGEST_NAME = 255;

export const REF_LIMIT: RequestLimit = { noun: "branch and tag requests", person: 20, repo: 100 };

export interface WantedRef {
  ref: string;
  /** A SHA as it was typed. Missing for a deletion. */
  to?: string;
}

/** Each ref of a request counts as one request. */
export async function whyTooManyRefRequests(
  { store, repo }: RepoContext,
  requester: Person | undefined,
  refs = 1,
): Promise<string | undefined> {
  const waiting = (await refRequests.open(store.db, repo.id)).filter(({ state }) => state !== "denied");
  const own = waiting.filter(({ facts }) => facts.requester?.id === requester?.id);
  const before = (requests: RefRequest[]): number => requests.flatMap(({ facts }) => facts.changes).length + refs - 1;
  const why = limitReached(REF_LIMIT, before(own), before(waiting));
  return why && before(own) > own.length ? `${why} Each branch or tag in a request counts as one.` : why;
}

/** The swaps that would take refs that exist to where they are wanted. `ifNoCommit` says how to get a commit to GitHub. */
export async function readSwaps(
  context: PolicyContext,
  wanted: WantedRef[],
  ifNoCommit: (one: WantedRef) => string,
): Promise<RefSwap[]> {
  const distinct = [...new Map(wanted.map((one) => [`${one.ref} ${one.to}`, one])).values()];
  if (distinct.length > API_LIMITS.refsInOneRequest)
    throw new AskRefused(`one request can hold ${API_LIMITS.refsInOneRequest} branches or tags. Ask for fewer.`);
  const twice = distinct.find(({ ref }, index) => distinct.findIndex((other) => other.ref === ref) < index);
  if (twice) throw new AskRefused(`${refText(twice.ref)} is named twice, with different commits.`);
  const swaps: RefSwap[] = [];
  for (const one of distinct) {
    const to = one.to === undefined ? NO_SHA : await readTarget(context, one.ref, one.to, ifNoCommit(one));
    swaps.push({ ref: one.ref, from: await readHeldRef(context, one.ref), to });
  }
  return swaps;
}

/** `id` names one backup, or a request with all of its backups. */
export async function swapsToRestore(context: RepoContext, id: string): Promise<RefSwap[]> {
  const { api, repo } = context;
  const backups = await findBackups(context, id.toLowerCase());
  if (backups.length === 0) {
    throw new AskRefused(
      `this repo has no backup ${code(id)}. Copy the whole id from the card or the breach report. Backups last ${BACKUP_DAYS} days; after that the ledger still has the SHA.`,
    );
  }
  const swaps: RefSwap[] = [];
  for (const { ref, sha } of backups) {
    if (sha !== NO_SHA && !(await readObject(api, repo, sha)))
      throw new AskRefused(
        `GitHub no longer has ${code(sha)}. Push it from a clone to any new branch, then ask again.`,
      );
    swaps.push({ ref, from: (await readRef(api, repo, ref)) ?? NO_SHA, to: sha });
  }
  return swaps;
}

/** Leaves out the refs that are already where they are wanted. */
export function changesToMake({ repo }: RepoContext, swaps: RefSwap[]): RefChange[] {
  if (swaps.some(({ ref, to }) => to === NO_SHA && ref === branchRef(repo.defaultBranch)))
    throw new AskRefused(`${code(repo.defaultBranch)} is the default branch, which GitHub never deletes.`);
  return swaps.filter(({ from, to }) => from !== to).map((swap) => ({ swap }));
}

export function alreadyText(swaps: RefSwap[]): string {
  return `${list(swaps.map(({ ref, to }) => `${refText(ref)} is ${to === NO_SHA ? "gone" : `at ${code(short(to))}`}`))} already.`;
}

/** The open request for the same swaps, in any order. */
export async function findSame({ api, repo, store }: RepoContext, facts: RefFacts): Promise<RefRequest | undefined> {
  const likely = await refRequests.openWith(store.db, repo.id, ...swapsOf(facts).map(({ ref }) => ref));
  return likely.find(
    (other) =>
      other.facts.changes.length === facts.changes.length &&
      swapsOf(facts).every((swap) => hasSwap(other.facts, swap)) &&
      other.facts.backup === facts.backup &&
      !isExpired(other, api.now()),
  );
}

/** The draft of a new request, if the limits leave room for it. */
export async function draftOf(
  context: RepoContext,
  facts: RefFacts,
): Promise<Pick<RefRequest, "repoId" | "sha" | "facts">> {
  const tooMany = await whyTooManyRefRequests(context, facts.requester, facts.changes.length);
  if (tooMany) throw new AskRefused(tooMany);
  const [sha = null] = swapsOf(facts).map(({ from, to }) => (to === NO_SHA ? from : to));
  return { repoId: context.repo.id, sha, facts };
}

async function readTarget({ api, repo }: RepoContext, ref: string, typed: string, ifNoCommit: string): Promise<string> {
  if (!/^[0-9a-f]{7,40}$/i.test(typed))
    throw new AskRefused(
      `${code(typed)} is no SHA. Give 7 to 40 of its hex digits, as ${code("git rev-parse HEAD")} prints them.`,
    );
  const target = await readObject(api, repo, typed.toLowerCase());
  if (!target?.commit)
    throw new AskRefused(`GitHub has no commit ${code(typed)} in this repo, or more than one. ${ifNoCommit}`);
  return isTag(ref) ? target.sha : target.commit;
}

async function readHeldRef(context: PolicyContext, ref: string): Promise<string> {
  const { api, repo } = context;
  const name = shortName(ref);
  if (name.length > LONGEST_NAME) throw new AskRefused(`a name has at most ${LONGEST_NAME} characters.`);
  const tip = await readRef(api, repo, ref);
  if (!tip) {
    const namesake = isTag(ref) ? branchRef(name) : tagRef(name);
    const hint = (await readRef(api, repo, namesake))
      ? `There is a ${refText(namesake)}.`
      : "Type its name in its own letter case, without quotes, `origin/` or `refs/`.";
    throw new AskRefused(`there is no ${refText(ref)}. ${hint}`);
  }
  if (["staging", "queue"].includes(classOf(context, ref)))
    throw new AskRefused(`Kotharo does not hold ${refText(ref)}.`);
  return tip;
}
