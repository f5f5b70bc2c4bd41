import { groupBy } from "../../../core/lists.ts";
import type { GrantKindName } from "../../../core/policy/actions.ts";

// Narrow globs for names that were seen.

/** As many as one clause of a grant takes. */
export const MOST_GLOBS = 20;
/** With this many alike paths or repos, a glob is proposed in place of their names. */
export const MANY = 3;
/** Fewer repos than this are named one by one. */
const MANY_REPOS = 5;

/** Equal for names that one glob should cover. People's branches come and go, so those in no folder are one family. */
export function familyOf(kind: GrantKindName, name: string, isByApp: boolean): string {
  if (kind === "deploy") return firstWord(name);
  if (kind !== "rewrite") return name;
  return name.includes("/") ? `${name.split("/")[0]}/` : isByApp ? firstWord(name) : "";
}

/** The narrowest glob for one family's names. */
export function globFor(kind: GrantKindName, names: string[], isByApp: boolean): string {
  const [first = "", ...others] = new Set(names);
  if (others.length === 0 && (isByApp || kind !== "rewrite")) return literal(first);
  const shared = others.reduce(commonStart, first);
  if (kind === "rewrite" && first.includes("/")) return `${literal(shared.slice(0, shared.lastIndexOf("/")))}/**`;
  if (kind === "rewrite" && !isByApp) return "*";
  // `pr*` would take in `prd` and `preprod`.
  if (kind === "deploy" && /^pr\d*$/i.test(shared)) return "pr[0-9_-]*";
  return `${literal(/^.*[^a-z\d]/i.exec(shared)?.[0] ?? firstWord(shared))}*`;
}

/** Few globs that hold all these files. Undefined if even their top folders are too many. */
export function pathGlobsFor(paths: string[]): string[] | undefined {
  const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
  const byName = widen([...new Set(paths)], (path) => `**/${path.slice(folderOf(path).length)}`);
  const byFolder = widen(byName, (path) => (/^[^*]+\//.test(path) ? `${folderOf(path)}**` : path));
  const byTopFolder = [...new Set(byFolder.map((path) => path.replace(/^([^*/]+)\/.*/s, "$1/**")))];
  const globs = [byFolder, byTopFolder].find(({ length }) => length <= MOST_GLOBS);
  return globs?.map((glob) => glob.split("**").map(literal).join("**")).sort();
}

/**
 * The `in` clauses that together name the `wanted` repos. A glob stands in where they are at least half of the repos
 * that it matches. It leaves out those in `enforced`, which would otherwise be loosened with nothing seen there.
 */
export function repoGlobsFor(wanted: string[], observed: string[], enforced: string[]): string[][] {
  const starting = (prefix: string, names: string[]): string[] =>
    names.filter((name) => name.toLowerCase().startsWith(prefix));
  const clauseFor = (prefix: string): string[] => [
    `${prefix}*`,
    ...starting(prefix, enforced).map((name) => `!${name}`),
  ];
  const isCommon = (prefix: string): boolean =>
    starting(prefix, wanted).length >= Math.max(MANY_REPOS, starting(prefix, observed).length / 2) &&
    clauseFor(prefix).length <= MOST_GLOBS;
  const prefixOf = (name: string): string | undefined => /^[^-_.]+[-_.]/.exec(name.toLowerCase())?.[0];
  const prefixes = [...new Set(wanted.flatMap((name) => prefixOf(name) ?? []))].filter(isCommon).sort();
  const rest = wanted.filter((name) => !prefixes.includes(prefixOf(name) ?? "")).sort();
  const clauses = [...prefixes.map(clauseFor), ...rest.map((name) => [name])];
  // `*` is the widest, so it is used only where one grant could not name them otherwise.
  if (clauses.flat().length > MOST_GLOBS && isCommon("")) return [clauseFor("")];

  const packed: string[][] = [];
  for (const clause of clauses) {
    const last = packed.at(-1);
    if (last && last.length + clause.length <= MOST_GLOBS) last.push(...clause);
    else packed.push(clause);
  }
  return packed;
}

/** Puts a glob in the place of the paths that share it, where they are many. */
function widen(paths: string[], globOf: (path: string) => string): string[] {
  return [...groupBy(paths, globOf)].flatMap(([glob, same]) => (same.length >= MANY ? [glob] : same));
}

/** A `?` stands for each character that a glob or a command would read as syntax. */
function literal(name: string): string {
  return name.replace(/[^\p{L}\p{N}_./@+=-]/gu, "?");
}

function firstWord(name: string): string {
  return /^[a-z]+/i.exec(name)?.[0] ?? name;
}

function commonStart(one: string, other: string): string {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return one.slice(0, length);
}
