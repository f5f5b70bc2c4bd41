import { parse, stringify } from "smol-toml";
import { jsonOrUndefined } from "../../core/json.ts";
import { isTable } from "../../core/policy/diagnostics.ts";

export type Table = Record<string, unknown>;

/** Applies `change` to a JSON file's text, and keeps its byte order mark, line ends and indentation. */
export function editJson(text: string, change: (document: Table) => void): string {
  const document = parseJson(text.trim() || "{}");
  const before = JSON.stringify(document);
  change(document);
  if (JSON.stringify(document) === before) return text;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const byteOrderMark = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  return byteOrderMark + withLineEndsOf(text, `${JSON.stringify(document, null, indent)}\n`);
}

function parseJson(text: string): Table {
  // The parser's own message would quote the file, which may hold keys.
  const document = jsonOrUndefined(text);
  if (isTable(document)) return document;
  throw new Error("It is not a plain JSON object. Correct it, and take out any comments, which would be lost.");
}

/** Appends `[section.name]` to a TOML file's text, unless it is there. */
export function addTomlTable(text: string, section: string, name: string, table: object): string {
  if (Object(parseToml(text)[section])[name]) return text;
  const gap = text.trim() === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  const edited = text + withLineEndsOf(text, `${gap}${stringify({ [section]: { [name]: table } }).trim()}\n`);
  parseToml(edited);
  return edited;
}

function parseToml(text: string): Table {
  try {
    return parse(text.replace(/^\uFEFF/, ""));
  } catch {
    throw new Error("It is not valid TOML, or has its MCP servers in an inline table. Correct it.");
  }
}

function withLineEndsOf(original: string, text: string): string {
  return original.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text;
}
