import picomatch from "picomatch";
import { accepts, compile, matcher, type State, UnsupportedPattern } from "./automaton.ts";
import { memo } from "./memo.ts";

// Case is ignored, and neither a leading dot nor a line break hides a name.
const OPTIONS = { dot: true, flags: "is", windows: false };

/** picomatch keeps wildcards off the folders `.` and `..`, which no path in git has. */
const DOT_FOLDER_GUARDS = [String.raw`(?!(?:^|\/)\.{1,2}(?:\/|$))`, String.raw`(?!\.{1,2}(?:\/|$))`];
/** How the source of a glob that starts with two stars and a slash begins. It leaves one group open. */
const ANY_FOLDERS = sourceOf("**/x").slice(0, -"x)$".length);

const automata = memo<State>(2000);
const lists = memo<State>(16);

/** Why picomatch cannot read the glob, or why it cannot be matched in linear time, with what to write instead. */
export function whyUnmatchable(glob: string): string | undefined {
  const unsupported = 'Use only *, **, ?, [a-z], {a,b} and (a|b). A glob cannot hold "!(…)" or "(?…)".';
  try {
    if (glob.includes("!(")) return unsupported;
    picomatch.makeRe(glob, { strictBrackets: true, debug: true });
    for (const form of new Set([glob, withoutSlashes(glob), ...pathGlobs(glob)]))
      compile(sourceOf(form), OPTIONS.flags);
    return undefined;
  } catch (error) {
    return error instanceof UnsupportedPattern ? unsupported : "Close its brackets, or put a backslash before them.";
  }
}

export function matchesGlob(glob: string, name: string): boolean {
  if (name === "") return false;
  if (name === glob) return true;
  const automaton = automata(glob, () => compile(sourceOf(glob), OPTIONS.flags));
  return accepts(automaton, name);
}

/** Tests many names against all the globs at once. Undefined for a name that is left when `maxSteps` are spent. */
export function anyGlobMatcher(globs: string[], maxSteps: number): (name: string) => boolean | undefined {
  const first = lists(JSON.stringify(globs), () => {
    const sources = globs.map(sourceOf);
    // Most globs start with `**/`. Sharing that start keeps few states in play.
    const isShared = (source: string, at: number): boolean =>
      source.startsWith(ANY_FOLDERS) && !/[|()]/.test(globs[at] as string);
    const ends = sources.filter(isShared).map((source) => source.slice(ANY_FOLDERS.length, -")$".length));
    const others = sources.filter((source, at) => !isShared(source, at));
    const shared = ends.length > 0 ? [`${ANY_FOLDERS}(?:${ends.join("|")}))$`] : [];
    return compile([...shared, ...others].join("|"), OPTIONS.flags);
  });
  const matches = matcher(first, maxSteps);
  const literal = new Set(globs);
  return (name) => literal.has(name) || matches(name);
}

/** The globs for a path from the repo's root, and for all that is in a folder of that name. */
export function pathGlobs(glob: string): string[] {
  const bare = glob.replace(/^\.?\/|\/$/g, "") || "**";
  return bare.endsWith("**") ? [bare] : [bare, `${bare}/**`];
}

/** An environment's name is no path, so a slash in it must not stop a `*`. */
export function withoutSlashes(text: string): string {
  return text.trim().replaceAll("/", "∕");
}

/** picomatch only translates. Its regular expression is never run. */
function sourceOf(glob: string): string {
  const { source } = picomatch.makeRe(glob, OPTIONS);
  return DOT_FOLDER_GUARDS.reduce((rest, guard) => rest.replaceAll(guard, ""), source);
}
