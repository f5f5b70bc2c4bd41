import { isDeepStrictEqual } from "node:util";
import { type FilePatch, isPartOfPatch } from "../../core/changes/patches.ts";
import type { RepoContext } from "../../engine/context.ts";
import { compare, readPatches } from "../../github/compare.ts";
import { diffTrees, type ExactChange } from "../../github/trees.ts";

/** A commit, and the one that its change is measured from. */
export type Span = [from: string, head: string];

/** Whether one of `others` changes the same paths from the same blobs and modes to the same. A cut-off list does not. */
export async function haveSameDiff({ api, repo }: RepoContext, one: Span, others: Span[]): Promise<boolean> {
  const [first, ...rest] = await Promise.all([one, ...others].map((span) => diffTrees(api, repo, ...span)));
  return first !== undefined && rest.some((other) => isDeepStrictEqual(first, other));
}

/** Whether `head` has every file that a span changes just as that span leaves it. A cut-off list does not. */
export async function keepsResult({ api, repo }: RepoContext, span: Span, head: string): Promise<boolean> {
  const [changes, since] = await Promise.all([diffTrees(api, repo, ...span), diffTrees(api, repo, span[1], head)]);
  const changed = new Set(changes?.map(({ path }) => path));
  return changes !== undefined && since !== undefined && !since.some(({ path }) => changed.has(path));
}

/** Whether one of `wholes` makes every change that `part` does. Undefined if GitHub does not show enough to tell. */
export async function isPartOfDiff(context: RepoContext, part: Span, wholes: Span[]): Promise<boolean | undefined> {
  if (wholes.some((whole) => isDeepStrictEqual(whole, part))) return true;
  const changes = await diffTrees(context.api, context.repo, ...part);
  if (!changes) return undefined;
  const answers: (boolean | undefined)[] = [];
  for (const whole of wholes) {
    answers.push(await areChangesIn(context, changes, part, whole));
    if (answers.includes(true)) return true;
  }
  return answers.includes(undefined) ? undefined : false;
}

/** Compares blobs first, and lines only for the files that the two spans find in different states. */
async function areChangesIn(
  { api, repo }: RepoContext,
  changes: ExactChange[],
  part: Span,
  whole: Span,
): Promise<boolean | undefined> {
  const all = await diffTrees(api, repo, ...whole);
  if (!all) return undefined;
  const allowed = new Map(all.map((change) => [change.path, change]));
  const differing = changes.filter((change) => !isDeepStrictEqual(change, allowed.get(change.path)));
  if (differing.length === 0) return true;
  if (differing.some((change) => changesModeUnlike(change, allowed.get(change.path)))) return false;

  // Where the base has renamed a file, git makes the edit under the new name.
  const changed = new Set(changes.map(({ path }) => path));
  const maybeRenamed = all.filter(({ path, status }) => status === "modified" && !changed.has(path));
  const sourcesOf = ({ path, status }: ExactChange): string[] =>
    allowed.has(path) ? [path] : status === "modified" ? maybeRenamed.map((change) => change.path) : [];
  if (differing.some((change) => sourcesOf(change).length === 0)) return false;

  const [made, shown] = await Promise.all([readPatches(api, repo, ...part), readPatches(api, repo, ...whole)]);
  const answers = differing.map((change) => {
    const found = sourcesOf(change).map((source) => isFileCovered(made.get(change.path), shown.get(source)));
    return found.includes(true) || (found.includes(undefined) ? undefined : false);
  });
  return answers.includes(false) ? false : answers.includes(undefined) ? undefined : true;
}

function isFileCovered(made: FilePatch | undefined, shown: FilePatch | undefined): boolean | undefined {
  return made && shown && isPartOfPatch(made, shown);
}

/** A patch leaves out a change of mode, such as making a file executable. */
function changesModeUnlike({ before, after }: ExactChange, allowed: ExactChange | undefined): boolean {
  const modeOf = (entry: string | undefined): string | undefined => entry?.split(" ")[0];
  if (!before || !after || modeOf(before) === modeOf(after)) return false;
  return modeOf(allowed?.after) !== modeOf(after) || modeOf(allowed?.before) === modeOf(after);
}

/** Whether two heads make the same change, each against its merge base with `base`. */
export async function isSameChange(context: RepoContext, base: string, one: string, other: string): Promise<boolean> {
  const [first, second] = await spansFrom(context, base, [one, other]);
  return first !== undefined && second !== undefined && haveSameDiff(context, first, [second]);
}

/** Like `isSameChange`, but also true if `base` has changed other lines of the same files. False when in doubt. */
export async function isCleanRebase(context: RepoContext, base: string, one: string, other: string): Promise<boolean> {
  const [first, second] = await spansFrom(context, base, [one, other]);
  if (!first || !second) return false;
  return (
    (await isPartOfDiff(context, first, [second])) === true && (await isPartOfDiff(context, second, [first])) === true
  );
}

function spansFrom({ api, repo }: RepoContext, base: string, heads: string[]): Promise<(Span | undefined)[]> {
  const spanTo = async (head: string): Promise<Span | undefined> => {
    const comparison = await compare(api, repo, base, head);
    return comparison && [comparison.mergeBase, head];
  };
  return Promise.all(heads.map(spanTo));
}
