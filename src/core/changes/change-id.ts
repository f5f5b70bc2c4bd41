import { digestOf } from "../digest.ts";
import type { FilePatch } from "./patches.ts";

/**
 * Equal for diffs that add and remove the same lines in the same files, wherever those lines stand, as after a rebase
 * or a squash. It is loose, so it may be used to hold a change but never to pass one. Undefined for an empty diff.
 */
export function changeIdOf(files: (FilePatch & { blob: string | null })[]): string | undefined {
  const edits = files
    .toSorted((one, other) => (one.path < other.path ? -1 : 1))
    .map(({ path, previousPath, patch, blob }) => [path, previousPath, patch?.match(/^[+-].*/gm) ?? blob]);
  return edits.length > 0 ? digestOf(edits) : undefined;
}
