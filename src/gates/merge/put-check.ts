import { z } from "zod";
import { isOpen } from "../../core/approval/request.ts";
import { type Check, checkName } from "../../core/cards/check.ts";
import { digestOf } from "../../core/digest.ts";
import type { RepoContext } from "../../engine/context.ts";
import { writeCheck } from "../../github/checks.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { type MergeRequest, mergeRequests } from "../shared/merge-requests.ts";

/** One check: a commit and a long-lived pattern. */
export const Place = z.object({ sha: z.string(), pattern: z.string() });
export type Place = z.infer<typeof Place>;

/** The check as last written. During a write `digest` is unset, and `passes` is true if either version passes. */
export const Written = z.object({ digest: z.string().optional(), passes: z.boolean() });
export type Written = z.infer<typeof Written>;

const writtenCheck = checkpoints("repo", "written-check", Written);

/** Chooses the check to write, given the last one. `forget` deletes the record once no request needs the check. */
export type Wanted = (last: Written | undefined) => Promise<{ check?: Check; forget?: boolean; force?: boolean }>;

/** Writes a check if it differs from the last one. Pull requests with the same head share it, hence the lock. */
export function putCheck({ api, repo, store }: RepoContext, { sha, pattern }: Place, wanted: Wanted): Promise<void> {
  const key = `${sha}:${pattern}`;
  const checkpoint = writtenCheck(repo.id, key);
  return store.withLock(`${repo.id}:check:${key}`, async () => {
    const last = await checkpoint.get(store.db);
    const { check, forget, force } = await wanted(last);
    if (check && (force || digestOf(check) !== last?.digest)) {
      const passes = check.conclusion === "success";
      if (last || passes) await checkpoint.set(store.db, { passes: passes || last?.passes === true });
      await writeCheck(api, repo, sha, checkName(pattern), check);
      if (!forget) await checkpoint.set(store.db, { digest: digestOf(check), passes });
    }
    if (forget) await checkpoint.clear(store.db);
  });
}

/** Whether GitHub is known to have a passing check for each of the request's patterns. */
export async function havePassed({ repo, store }: RepoContext, { sha, facts }: MergeRequest): Promise<boolean> {
  const written = await Promise.all(
    facts.patterns.map((pattern) => writtenCheck(repo.id, `${sha}:${pattern}`).get(store.db)),
  );
  return written.length > 0 && written.every((check) => check?.passes && check.digest);
}

/** The open requests that share a check. */
export async function requestsAt({ store, repo }: RepoContext, { sha, pattern }: Place): Promise<MergeRequest[]> {
  const all = await mergeRequests.forSha(store.db, repo.id, sha);
  return all.filter(({ state, facts }) => isOpen(state) && facts.patterns.includes(pattern));
}
