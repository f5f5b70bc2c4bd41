import { randomUUID } from "node:crypto";
import type { Person } from "../../core/approval/person.ts";
import { branchRef, isTag, type RefSwap, shortName, tagRef, UPLOAD_PREFIX } from "../../core/refs.ts";
import { code, short } from "../../core/text.ts";
import {
  type AskContext,
  type AskHandler,
  type AskOf,
  AskRefused,
  type NoRequest,
  withAskLock,
} from "../../engine/ask.ts";
import type { RepoContext } from "../../engine/context.ts";
import { readAgain } from "../../engine/rejudge.ts";
import { addAndEnqueue } from "../../engine/requests/make.ts";
import { pullsFrom } from "../../github/ref-history.ts";
import { whyPlainGitMay } from "./allowance.ts";
import { alreadyText, changesToMake, draftOf, findSame, readSwaps, swapsToRestore, type WantedRef } from "./ask.ts";
import { hasDenial, hasSwap, isExpired, type RefFacts, type RefRequest, refRequests, swapsOf } from "./facts.ts";
import { dropUploads } from "./uploads.ts";
import { refText, titleOf } from "./view.ts";

type RefAsk = AskOf<"force-push" | "delete-branch" | "delete-tag" | "move-tag">;

export const refAsks: AskHandler<RefAsk> = {
  isFreezable: () => true,

  async ask(context, asked) {
    try {
      return await joinOrMake(context, asked);
    } catch (error) {
      throw error instanceof AskRefused ? new AskRefused(`No request was made: ${error.markdown}`) : error;
    } finally {
      const uploaded = wantedBy(asked).flatMap(({ to }) => to ?? []);
      await dropUploads(context, uploaded);
    }
  },

  async clearance(context, asked) {
    const reasons = new Set<string>();
    for (const { ref, to } of wantedBy(asked)) {
      const why = await whyPlainGitMay(context, { ref, to }, context.asker);
      if (!why) return { cleared: false, reason: `GitHub refuses this for ${refText(ref)}. Ask for it.` };
      reasons.add(why);
    }
    return { cleared: true, reason: [...reasons].join(" ") };
  },
};

async function joinOrMake(context: AskContext, asked: RefAsk): Promise<RefRequest | NoRequest> {
  const { asker, why } = context;
  const swaps = await readSwaps(context, wantedBy(asked), howToUpload);
  const changes = changesToMake(context, swaps);
  const kind = asked.kind === "force-push" || asked.kind === "move-tag" ? asked.kind : "delete";
  if (changes.length === 0)
    return { title: titleOf(kind, swaps), reason: `There is nothing to do: ${alreadyText(swaps)}` };
  const facts: RefFacts = { kind, changes, requester: asker, backup: true, agent: { why } };
  if (asked.kind === "force-push") checkUnmoved(asked, swapsOf(facts));
  return joinOrAdd(context, facts);
}

/** Asks to put back what a backup holds, for someone on the web pages. */
export async function askToRestoreRefs(context: RepoContext, backup: string, asker: Person): Promise<RefRequest> {
  const swaps = await swapsToRestore(context, backup);
  const changes = changesToMake(context, swaps);
  if (changes.length === 0) throw new AskRefused(alreadyText(swaps));
  return joinOrAdd(context, { kind: "restore", changes, requester: asker, backup: true });
}

async function joinOrAdd(context: RepoContext, facts: RefFacts): Promise<RefRequest> {
  const toMake = swapsOf(facts);
  const thread = await openPullOf(context, toMake);
  return withAskLock(context, async () => {
    const known = (await findDenied(context, toMake)) ?? (await findSame(context, facts));
    if (known) {
      if (known.state === "blocked") await readAgain(context, [known]);
      return known;
    }
    const draft = { ...(await draftOf(context, facts)), thread, key: randomUUID(), createdAt: context.api.now() };
    return addAndEnqueue(context, refRequests, draft);
  });
}

function wantedBy(asked: RefAsk): WantedRef[] {
  switch (asked.kind) {
    case "force-push":
      return asked.branches.map(({ name, to }) => ({ ref: branchRef(name), to }));
    case "move-tag":
      return [{ ref: tagRef(asked.name), to: asked.to }];
    case "delete-branch":
      return asked.names.map((name) => ({ ref: branchRef(name) }));
    case "delete-tag":
      return asked.names.map((name) => ({ ref: tagRef(name) }));
  }
}

/** As `git push --force-with-lease` does. */
function checkUnmoved({ branches }: AskOf<"force-push">, swaps: RefSwap[]): void {
  for (const { name, from } of branches) {
    const tip = swaps.find(({ ref }) => ref === branchRef(name))?.from;
    if (from && tip && tip !== from)
      throw new AskRefused(
        `${code(name)} has moved to ${code(short(tip))} since you last fetched it. Fetch, look at what is new, then ask again.`,
      );
  }
}

/** A denied request that holds one of these swaps. The agent gets that one, and so its reason. */
async function findDenied({ api, repo, store }: RepoContext, swaps: RefSwap[]): Promise<RefRequest | undefined> {
  const likely = await refRequests.openWith(store.db, repo.id, ...swaps.map(({ ref }) => ref));
  return likely.find(
    (other) => hasDenial(other) && !isExpired(other, api.now()) && swaps.some((swap) => hasSwap(other.facts, swap)),
  );
}

/** The open pull request of the first branch that has one. */
async function openPullOf({ api, repo }: RepoContext, swaps: RefSwap[]): Promise<number | undefined> {
  for (const { ref } of swaps) {
    const [pull] = isTag(ref) ? [] : await pullsFrom(api, repo, shortName(ref), "open");
    if (pull) return pull.number;
  }
  return undefined;
}

function howToUpload({ to }: WantedRef): string {
  return `Upload it with ${code(`git push origin ${to}:${UPLOAD_PREFIX}${to}`)}, then ask again.`;
}
