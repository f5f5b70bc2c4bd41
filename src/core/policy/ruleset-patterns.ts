import { accepts, compile, type State } from "./automaton.ts";
import { memo } from "./memo.ts";

const MAX_ALTERNATIVES = 32;
const BRACES = /(?<!\\)\{((?:[^{}\\]|\\.)*)\}/;
const SET = /\[(?:[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|[\w.])+-?\]/g;
const ESCAPED = /\\([{}()|"!,])/g;

class Untranslatable extends Error {}

/** A picomatch glob as the fnmatch patterns of a ruleset. Throws if `whyUntranslatable` gives a reason. */
export function rulesetPatterns(glob: string, kind: "heads" | "tags"): string[] {
  return translate(glob).map((pattern) => `refs/${kind}/${pattern}`);
}

/** What keeps a ruleset from selecting the same refs as the glob, and what to write instead. */
export function whyUntranslatable(glob: string): string | undefined {
  try {
    translate(glob);
    return undefined;
  } catch (error) {
    if (error instanceof Untranslatable) return error.message;
    throw error;
  }
}

const automata = memo<State>(1000);

/** Matches with the translated patterns, so that a check and its ruleset cannot disagree about a branch. */
export function matchesRef(glob: string, name: string): boolean {
  const automaton = automata(glob, () => compile(translate(glob).map(sourceOf).join("|"), "u"));
  return accepts(automaton, name);
}

/** The glob that selects one ref and no other. Git already keeps `*`, `?`, `[` and `\` out of names. */
export function literalGlob(name: string): string {
  return name.replace(/[{}()|"]|^!/g, "\\$&");
}

function translate(glob: string): string[] {
  if (glob.startsWith("!")) throw new Untranslatable('A ruleset cannot negate. Name the branches without "!".');
  return [...new Set(expandBraces(glob).flatMap(fnmatchOf))];
}

function expandBraces(glob: string): string[] {
  const globs = [glob];
  for (let index = 0; index < globs.length; ) {
    const current = globs[index] as string;
    const found = BRACES.exec(current);
    const choices = found?.[1]?.split(/(?<!\\),/) ?? [];
    if (!found || choices.length < 2) index++;
    else globs.splice(index, 1, ...choices.map((choice) => current.replace(BRACES, () => choice)));
    if (globs.length > MAX_ALTERNATIVES) {
      throw new Untranslatable(`Its braces make more than ${MAX_ALTERNATIVES} patterns. Use "*" instead.`);
    }
  }
  return globs;
}

function fnmatchOf(glob: string): string[] {
  const bare = glob.replace(ESCAPED, "x").replace(SET, (set) => (isAscending(set) ? "x" : set));
  const odd = /[{}()|"[\]\\]/.exec(bare)?.[0];
  if (odd) {
    throw new Untranslatable(`A ruleset cannot follow "${odd}" as used here. Use only *, **, ?, [a-z0-9] and {a,b}.`);
  }
  if (/[\0- \x7f~^:]|\.\.|(^|\/)(\.|\/|$)/.test(bare)) {
    throw new Untranslatable('No branch can have such a name. Write one name or glob per entry, like "hotfix/*".');
  }
  if (/[^/]\*\*|\*\*[^/]/.test(bare)) {
    throw new Untranslatable('"**" must stand alone between slashes. Use "*" within a name.');
  }
  const pattern = glob.replace(ESCAPED, "$1").replace(/(\*\*\/)+\*\*/g, "**");
  // In fnmatch a trailing `**` stops at a slash. In picomatch it takes any depth, and `release/**` takes `release`.
  if (pattern === "**") return ["**/*"];
  if (!pattern.endsWith("/**")) return [pattern];
  return pattern.endsWith("*/**") ? [`${pattern}/*`] : [`${pattern}/*`, pattern.slice(0, -3)];
}

function isAscending(set: string): boolean {
  return [...set.matchAll(/(\w)-(\w)/g)].every(([, low = "", high = ""]) => low <= high);
}

function sourceOf(pattern: string): string {
  const wildcards: Record<string, string> = { "**/": "(?:[^/]+/)*", "*": "[^/]*", "?": "[^/]" };
  return pattern.replace(/\*\*\/|\[[^\]]+\]|[*?.+$(){}|]/g, (token) =>
    token.startsWith("[") ? token : (wildcards[token] ?? `\\${token}`),
  );
}
