import { z } from "zod";
import type { RepoContext } from "../../../engine/context.ts";
import { checkpoints } from "../../../store/checkpoints.ts";
import { mergeRequestOf } from "../merge-requests.ts";
import { standingObjections } from "./objections.ts";
import { addPullCommits, commitsOfPull } from "./pull-commits.ts";

/** By `changeIdOf` a whole diff: the pull requests that have ever made that change. */
const pullsWithChange = checkpoints("repo", "pulls-with-change", z.array(z.number()));

/**
 * A rebase, squash or cherry-pick gives a change new commits. If a denied or held pull request made the same change,
 * these commits are stored as its own, so that its objections follow them like any other. It makes no call to GitHub.
 * Call it before storing them for `pull`, since commits belong to the pull request that had them first.
 */
export async function traceCopiedChange(
  context: RepoContext,
  pull: number,
  changeId: string,
  shas: string[],
): Promise<void> {
  const { repo, store } = context;
  const makers = pullsWithChange(repo.id, changeId);
  const known = (await makers.get(store.db)) ?? [];
  for (const other of known.filter((number) => number !== pull)) {
    const original = await mergeRequestOf(store.db, repo, other);
    if (!original || (await standingObjections(context, original)).length === 0) continue;
    const sharesCommits = (await commitsOfPull(store.db, repo.id, other)).some((sha) => shas.includes(sha));
    if (!sharesCommits) await addPullCommits(store.db, repo.id, other, shas);
  }
  if (!known.includes(pull)) await makers.set(store.db, [...known, pull]);
}
