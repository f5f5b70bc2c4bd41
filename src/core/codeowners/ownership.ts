import { digestOf } from "../digest.ts";
import { memo } from "../policy/memo.ts";
import { accountName } from "../policy/names.ts";
import type { FileContent } from "../policy/policy.ts";
import type { OwnerGroup, Ownership } from "../policy/scope.ts";
import { lastMatches } from "./patterns.ts";

/** GitHub uses the first that exists. */
export const CODEOWNERS_PATHS = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];
const MAX_CODEOWNERS_BYTES = 3 * 1024 * 1024;

const ACCOUNT = /^@[\w-]+(\/[\w.-]+)?$/;
/** A backslash keeps a space inside a pattern. */
const WORD = /(?:\\.|[^\s\\])+/g;

interface Line {
  pattern: string;
  owners: string[];
}

// Every event on a pull request asks the same again, and the file can have 50,000 lines.
const recentFiles = memo<Line[]>(4);
const recentResults = memo<Ownership>(100);

/** Groups the changed paths by their owners. Without `paths`, every owner's files may have changed. */
export function ownershipOf(file: FileContent, paths: string[] | undefined): Ownership {
  if (file.kind === "absent") return { problem: "the base branch has no CODEOWNERS file" };
  if (file.kind === "text" ? Buffer.byteLength(file.text) > MAX_CODEOWNERS_BYTES : file.why === "too-large")
    return { problem: "CODEOWNERS is over 3 MB" };
  if (file.kind !== "text" || file.text.includes("\0")) return { problem: "CODEOWNERS is not a file of UTF-8 text" };

  const digest = digestOf(file.text);
  const parse = (): Line[] => file.text.split(/\r\n?|\n/).flatMap(parseLine);
  return recentResults(digestOf({ digest, paths }), () => groupByOwners(recentFiles(digest, parse), paths));
}

function groupByOwners(lines: Line[], paths: string[] | undefined): Ownership {
  if (lines.every(({ owners }) => owners.length === 0)) return { problem: "CODEOWNERS names no owners" };
  const patterns = lines.map(({ pattern }) => pattern);
  const matches = paths && lastMatches(patterns, paths);
  const groups = new Map<string, OwnerGroup>();
  const groupOf = (names: string[]): OwnerGroup => {
    const owners = [...new Set(names.filter((name) => ACCOUNT.test(name)).map(accountName))].sort();
    const unusable = owners.length > 0 ? [] : names;
    const key = JSON.stringify([owners, unusable]);
    const group = groups.get(key) ?? { owners, unusable, paths: [] };
    groups.set(key, group);
    return group;
  };
  if (!matches) for (const owners of [[], ...lines.map((line) => line.owners)]) groupOf(owners);
  else {
    const byLine = new Map([...new Set(matches)].map((index) => [index, groupOf(lines[index]?.owners ?? [])]));
    for (const [at, path] of paths.entries()) byLine.get(matches[at] as number)?.paths.push(path);
  }
  return { groups: [...groups.values()] };
}

/** GitHub skips a line with a mistyped owner. Here it stays, so that a typo does not leave its files without owners. */
function parseLine(line: string): Line[] {
  const words = line.match(WORD) ?? [];
  const comment = words.findIndex((word) => word.startsWith("#"));
  const [pattern, ...owners] = comment < 0 ? words : words.slice(0, comment);
  if (pattern === undefined || pattern.startsWith("!")) return [];
  return [{ pattern: pattern.replace(/\\(.)/g, "$1"), owners: owners.join().split(",").filter(Boolean) }];
}
