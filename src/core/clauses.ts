import { whyUnmatchable } from "./policy/glob.ts";
import { selects } from "./policy/match.ts";
import { fullName, type RepoName } from "./repo.ts";
import { code } from "./text.ts";
import { DAY_MS, HOUR_MS } from "./time.ts";

// The clauses that several commands share: `for <time>`, `in <repo glob>` and `because <text>`.

/** Something typed that cannot be read. The message is Markdown that completes "Nothing was changed: …". */
export class BadClause extends Error {}

const UNITS: [RegExp, number][] = [
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, HOUR_MS],
  [/^(d|days?)$/, DAY_MS],
  [/^(w|weeks?)$/, 7 * DAY_MS],
];
const MOST_GLOBS = 20;
const LONGEST_GLOB = 200;

export interface Clauses<Keyword extends string> {
  /** The words before the first keyword. */
  lead: string[];
  /** The words after each keyword that was typed. Never empty. */
  clauses: Partial<Record<Keyword, string[]>>;
  /** All that follows `because`, keywords included. */
  because?: string;
}

/** Splits a command's words at its keywords, which may come in any order and letter case. */
export function splitClauses<Keyword extends string>(words: string[], keywords: readonly Keyword[]): Clauses<Keyword> {
  const end = words.findIndex((word) => /^because:?$/i.test(word));
  const found: Clauses<Keyword> = { lead: [], clauses: {} };
  let current = found.lead;
  for (const word of end < 0 ? words : words.slice(0, end)) {
    const keyword = keywords.find((one) => one === word.toLowerCase());
    if (!keyword) current.push(word);
    else if (found.clauses[keyword]) throw new BadClause(`${code(keyword)} is there twice`);
    else current = found.clauses[keyword] = [];
  }
  const empty = keywords.find((keyword) => found.clauses[keyword]?.length === 0);
  if (empty) throw new BadClause(`nothing follows ${code(empty)}`);
  return end < 0 ? found : { ...found, because: words.slice(end + 1).join(" ") || undefined };
}

/** Such as `90m`, `2h`, `3 days` or `a week`, in milliseconds. */
export function parseDuration(typed: string): number {
  const text = typed.toLowerCase().replaceAll("`", "").trim().replace(/^an? /, "1").replace(/[.,]$/, "");
  const [, number, unit = ""] = /^(\d{1,5}(?:\.\d{1,2})?) ?([a-z]+)$/.exec(text) ?? [];
  const ms = Math.round(Number(number) * (UNITS.find(([names]) => names.test(unit))?.[1] ?? 0));
  if (ms >= 60_000) return ms;
  throw new BadClause(`${code(typed, 40)} is no length of time. Write it like \`30m\`, \`2h\`, \`3d\` or \`1w\``);
}

/** Globs for a repo's name or `owner/name`, apart by spaces or commas. One that starts with `!` leaves repos out. */
export function parseRepoGlobs(words: string[]): string[] {
  // A comma between braces belongs to its glob.
  const globs = words.flatMap((word) => word.replaceAll("`", "").split(/,(?![^{]*\})/)).filter(Boolean);
  if (globs.length === 0 || globs.length > MOST_GLOBS || globs.some(({ length }) => length > LONGEST_GLOB))
    throw new BadClause(`give 1 to ${MOST_GLOBS} repo globs, each of at most ${LONGEST_GLOB} characters`);
  for (const glob of globs) {
    const why = glob === "!" ? "Name what to leave out." : whyUnmatchable(glob.replace(/^!/, ""));
    if (why) throw new BadClause(`${code(glob)} is no glob. ${why.replace(/\.$/, "")}`);
  }
  return globs;
}

export function matchesRepo(globs: readonly string[], repo: RepoName): boolean {
  return selects(globs, [repo.name, fullName(repo)]);
}
