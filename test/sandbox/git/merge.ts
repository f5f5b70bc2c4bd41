import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Objects } from "./objects.ts";
import { runGit } from "./run.ts";
import { type Entry, filesOf, typeOfEntry, writeTree } from "./trees.ts";

/** The tree of a three-way merge, or undefined on a conflict. `git merge-tree` can do this only since git 2.40. */
export function mergeTrees(objects: Objects, base: string | undefined, ours: string, theirs: string) {
  return objects.memo(`merge ${base} ${ours} ${theirs}`, (): string | undefined => {
    const [old, merged, incoming] = [filesOf(objects, base), filesOf(objects, ours), filesOf(objects, theirs)];
    for (const path of new Set([...old.keys(), ...incoming.keys()])) {
      const [was, mine, other] = [old.get(path), merged.get(path), incoming.get(path)];
      if (same(was, other) || same(mine, other)) continue;
      const entry = same(was, mine) ? other : mergeFile(objects, was, mine, other);
      if (entry === "conflict") return undefined;
      if (entry) merged.set(path, entry);
      else merged.delete(path);
    }
    return writeTree(objects, merged.values());
  });
}

function same(one?: Entry, other?: Entry): boolean {
  return one?.sha === other?.sha && one?.mode === other?.mode;
}

function mergeFile(objects: Objects, was?: Entry, mine?: Entry, other?: Entry): Entry | "conflict" {
  if (!was || !mine || !other || [was, mine, other].some((entry) => typeOfEntry(entry) !== "blob")) return "conflict";
  const sides = { MERGE_OURS: mine, MERGE_BASE: was, MERGE_THEIRS: other };
  for (const [name, { sha }] of Object.entries(sides))
    writeFileSync(join(objects.gitDir, name), objects.read(sha).data);
  const { status, stdout } = runGit(objects.gitDir, ["merge-file", "-p", ...Object.keys(sides)]);
  if (status !== 0) return "conflict";
  return { path: mine.path, mode: mine.mode === was.mode ? other.mode : mine.mode, sha: objects.write("blob", stdout) };
}
