/** Users' text on one line, without the characters that hide or reorder what a reader sees. */
export function oneLine(text: string, limit = 300): string {
  const characters = [...text.slice(0, limit * 2 + 2).toWellFormed()];
  const cut = characters.length > limit ? `${characters.slice(0, limit).join("")}…` : characters.join("");
  return cut
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ")
    .replace(/\p{Bidi_Control}/gu, "\uFFFD")
    .trim();
}

/** Users' text as a code span: the one place where GitHub makes no mention, link, markup or command of it. */
export function code(text: string, limit?: number): string {
  const line = oneLine(text, limit) || " ";
  const fence = longerThanAnyRun(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

/** Lines as a code block, which GitHub gives a copy button. */
export function codeBlock(lines: string[]): string {
  return fenced(lines.map((line) => oneLine(line, 500)).join("\n"));
}

/** A code block that holds the text as it is. */
export function fenced(text: string): string {
  const fence = longerThanAnyRun(text, 3);
  return `${fence}\n${text}\n${fence}`;
}

/** An account's name, which notifies nobody. */
export function nameOf({ login }: { login: string }): string {
  return /^[a-z\d-]+$/i.test(login) ? `**${login}**` : code(login);
}

export function short(sha: string): string {
  return sha.slice(0, 12);
}

export function count(number: number, noun: string): string {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** Each is made on first use, since making one is slow. */
const listFormats: Partial<Record<Intl.ListFormatType, Intl.ListFormat>> = {};

/** "a, b and c", or "a, b and 7 more". */
export function list(parts: string[], limit = 10, type: "conjunction" | "disjunction" = "conjunction"): string {
  listFormats[type] ??= new Intl.ListFormat("en-GB", { type });
  return listFormats[type].format(capped(parts, limit));
}

/** Users' texts as a `list` of code spans. */
export function codeList(texts: readonly string[], limit?: number, type?: "conjunction" | "disjunction"): string {
  const spans = texts.map((text) => code(text));
  return list(spans, limit, type);
}

export function bullets(lines: string[], limit = 20): string {
  return capped(lines, limit)
    .map((line) => `- ${line}`)
    .join("\n");
}

/** Joins the parts that are there into paragraphs. */
export function paragraphs(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}

function capped(parts: string[], limit: number): string[] {
  return parts.length > limit ? [...parts.slice(0, limit), `${parts.length - limit} more`] : parts;
}

function longerThanAnyRun(text: string, least: number): string {
  const runs = text.match(/`+/g) ?? [];
  return "`".repeat(Math.max(least, ...runs.map((run) => run.length + 1)));
}

/** GitHub refuses a comment or a check summary past 65,535 characters. */
const LONGEST_COMMENT = 60_000;

/** Cuts between lines: no code span crosses one, so none is left open for users' text to fall out of. */
export function fitComment(text: string, instead: string): string {
  return text.length <= LONGEST_COMMENT
    ? text
    : paragraphs(text.slice(0, text.lastIndexOf("\n", LONGEST_COMMENT)), instead);
}
