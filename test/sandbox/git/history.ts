import { readCommit } from "./commits.ts";
import type { Objects } from "./objects.ts";

/** The commits that the tips reach, each after its parents. */
export function ancestry(objects: Objects, ...tips: string[]): Set<string> {
  const done = new Set<string>();
  const stack = [...tips];
  for (let sha = stack.at(-1); sha; sha = stack.at(-1)) {
    const parent = readCommit(objects, sha).parents.find((one) => !done.has(one));
    if (parent) {
      stack.push(parent);
    } else {
      done.add(sha);
      stack.pop();
    }
  }
  return done;
}

export function isAncestor(objects: Objects, ancestor: string, tip: string): boolean {
  return objects.memo(`ancestor ${ancestor} ${tip}`, () => ancestry(objects, tip).has(ancestor));
}

/** `git log base..head`, oldest first. */
export function commitsBetween(objects: Objects, base: string, head: string): string[] {
  return objects.memo(`between ${base} ${head}`, () => {
    const known = ancestry(objects, base);
    return [...ancestry(objects, head)].filter((sha) => !known.has(sha));
  });
}

export function mergeBase(objects: Objects, one: string, other: string): string | undefined {
  return objects.memo(`base ${one} ${other}`, () => {
    const known = ancestry(objects, one);
    return [...ancestry(objects, other)].findLast((sha) => known.has(sha));
  });
}
