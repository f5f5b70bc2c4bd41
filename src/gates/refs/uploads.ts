import { NO_SHA, UPLOAD_PREFIX } from "../../core/refs.ts";
import type { RepoContext } from "../../engine/context.ts";
import { isRefusal, tolerate } from "../../github/errors.ts";
import { removeRef } from "../../github/refs.ts";
import { type RefFacts, refRequests, swapsOf } from "./facts.ts";

/** Deletes the upload refs of these commits, except those that an agent's open request still needs. */
export async function dropUploads({ api, repo, store }: RepoContext, shas: string[]): Promise<void> {
  if (shas.length === 0) return;
  const open = await refRequests.openWith(store.db, repo.id, ...shas);
  const needed = open.flatMap(({ facts }) => uploadsOf(facts));
  for (const sha of new Set(shas)) {
    if (needed.includes(sha)) continue;
    // An upload ref that stays does no harm, so a refusal must not hide the outcome of the ask.
    await tolerate(removeRef(api, repo, UPLOAD_PREFIX + sha), isRefusal);
  }
}

export function uploadsOf(facts: RefFacts): string[] {
  const targets = facts.agent ? swapsOf(facts).map(({ to }) => to) : [];
  return targets.filter((sha) => sha !== NO_SHA);
}
