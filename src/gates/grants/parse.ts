import { BadClause, parseDuration, parseRepoGlobs, splitClauses } from "../../core/clauses.ts";
import { GRANT_KINDS } from "../../core/policy/actions.ts";
import { whyNotGlob } from "../../core/policy/entries.ts";
import { plainName } from "../../core/policy/names.ts";
import { MAX_LENGTH } from "../../core/policy/schema.ts";
import { code, codeList, oneLine } from "../../core/text.ts";
import { wordsOf } from "../../engine/commands/parse.ts";
import { KINDS } from "../shared/grants/kinds/index.ts";
import type { GrantTerms } from "../shared/grants/terms.ts";

/** A grant as it was typed. Nothing in it has been checked against GitHub or the settings. */
export interface TypedGrant extends Omit<GrantTerms, "to" | "durationMs"> {
  /** A login, `org/team` or an app's slug. Missing for anyone with write access. */
  to?: string;
  /** Null for "until it is ended", and missing for the default. */
  durationMs?: number | null;
}

export const GRANT_SYNTAX =
  "grant <kind> <glob>… [to <who>] [for <time>] [in <repo glob>] [paths <glob>…] [because <text>]";

const MOST_GLOBS = 20;
const LONGEST_REASON = 300;
const ANYONE = /^(anyone|everyone|anyone with write access)$/i;
const FOREVER = /^(ever|forever|good)$/i;

/** Reads what follows `/kotharo grant`. Throws `BadClause` with what is wrong. */
export function parseGrant(text: string): TypedGrant {
  const typed = wordsOf(
    text.replace(/^(.*?\s)(?:for\s+)?(?:until\s+ended|forever)(?=\s|$)/is, (all, before: string) =>
      /\sbecause:?\s/i.test(before) ? all : `${before}for ever`,
    ),
  );
  const { lead, clauses, because } = splitClauses(typed, ["to", "for", "in", "paths"]);
  const [name = "", ...words] = lead;
  const kind = GRANT_KINDS.find((one) => one === plainName(unquoted(name)));
  if (!kind) {
    const kinds = codeList(GRANT_KINDS, 10, "disjunction");
    throw new BadClause(
      `${name ? `${code(name, 40)} is no kind of grant. ` : ""}To ask for a grant, write ${code(`/kotharo ${GRANT_SYNTAX}`)}, where the kind is ${kinds}`,
    );
  }
  if (clauses.paths && !KINDS[kind].takesPaths)
    throw new BadClause(`${code(kind)} cannot be limited to \`paths\`. Leave them out`);

  const time = clauses.for?.join(" ");
  return {
    kind,
    globs: parseGlobs(words, KINDS[kind].whyNotGlob),
    to: clauses.to && parseWho(clauses.to),
    durationMs: time === undefined ? undefined : FOREVER.test(time) ? null : parseDuration(time),
    repos: clauses.in && parseRepoGlobs(clauses.in),
    paths: clauses.paths && parseGlobs(clauses.paths, (glob) => whyNotGlob(glob.replace(/^!(?=.)/, ""))),
    because: because && oneLine(because, LONGEST_REASON),
  };
}

function parseGlobs(words: string[], whyNot: (glob: string) => string | undefined): string[] {
  // A comma between braces belongs to its glob. People put a backslash before a star to keep Markdown from eating it.
  const split = words
    .flatMap((word) => word.split(/,(?![^{]*\})/))
    .map((word) => unquoted(word).replace(/\\([*_])/g, "$1"));
  const globs = [...new Set(split.filter(Boolean))];
  if (globs.length === 0 || globs.length > MOST_GLOBS || globs.some(({ length }) => length > MAX_LENGTH))
    throw new BadClause(`give 1 to ${MOST_GLOBS} names or globs, each of at most ${MAX_LENGTH} characters`);
  for (const glob of globs) {
    const why = whyNot(glob);
    if (why) throw new BadClause(`${code(glob)} cannot be used: ${code(why.replace(/\.$/, ""))}`);
  }
  return globs;
}

function parseWho(words: string[]): string | undefined {
  const who = unquoted(words.join(" ")).replace(/^@/, "").toLowerCase();
  if (ANYONE.test(who)) return undefined;
  if (/^[\w-]{1,100}(\/[\w.-]{1,100}|(\[bot\])?(:\d{1,12})?)$/.test(who)) return who;
  throw new BadClause(`${code(who, 60)} is not one person, team or app. Write a login, \`org/team\` or an app's slug`);
}

function unquoted(word: string): string {
  return word.replace(/^[`'"“‘]+|[`'"”’]+$/g, "");
}
