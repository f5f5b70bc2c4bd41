import { isDeepStrictEqual } from "node:util";
import { parseDocument } from "@decimalturn/toml-patch";
import { parse } from "smol-toml";
import { count } from "../text.ts";
import { entriesByKey, originText } from "./describe.ts";
import { isTable } from "./diagnostics.ts";
import { entriesOf, layersOf } from "./layers.ts";
import { actionNamed, notASetting, plainName, quoted } from "./names.ts";
import type { Policy, Problem, SettingsFile } from "./policy.ts";
import { problemsOf } from "./read-layer.ts";
import { KEYS } from "./schema.ts";

export interface Setting {
  key: string;
  value: string | number | string[];
}

/** Plain text that may quote what was typed. */
export interface Refusal {
  refused: string;
}

const RULES = "github.approval";
const MAX_DAYS = "github.grants.max_days";

export const SETTABLE = Object.entries(KEYS)
  .filter(([table]) => table !== "" && table !== RULES)
  .flatMap(([table, keys]) => keys.map((key) => `${table}.${key}`))
  .filter((key) => !(key in KEYS));

/** A key and value as typed. A list is `a, b`, `a b` or a TOML array; `[]` is the empty one. */
export function parseSetting(typedKey: string, typedValue: string): Setting | Refusal {
  const name = plainName(typedKey);
  if (name.startsWith(RULES)) return { refused: `Approval rules are tables. Write [[${RULES}]] in the file itself.` };
  const key = SETTABLE.find((each) => [name, `autonomy.${name}`, `github.${name}`].includes(plainName(each)));
  if (!key) return { refused: notASetting(typedKey, SETTABLE) };

  const text = typedValue.replace(/[“”]/g, '"').replace(/[‘’`]/g, "'").trim();
  const isList = key !== "autonomy.level" && key !== MAX_DAYS;
  if (text === "") return { refused: `Give a value for ${key}.${isList ? " To empty a list, give []." : ""}` };
  if (key === "autonomy.level") return { key, value: plainName(unquoted(text)) };
  // Anything but a number stays text, which the schema refuses with the range that it allows.
  if (key === MAX_DAYS) return { key, value: /^\d{1,9}$/.test(text) ? Number(text) : text };
  const entries = listIn(text);
  const isNames = key.startsWith("autonomy.") || key.startsWith("github.stops.");
  return { key, value: [...new Set(isNames ? entries.map(plainName) : entries)] };
}

export function settingText({ key, value }: Setting): string {
  return `${key} = ${Array.isArray(value) ? `[${value.map((entry) => JSON.stringify(entry)).join(", ")}]` : JSON.stringify(value)}`;
}

export interface FileEdit {
  text: string;
  /** Plain text that says which entries the new list leaves out. */
  dropped?: string;
}

/** The file's text with one value replaced. Comments, layout and other tables stay. The result is always valid. */
export function withSetting(file: SettingsFile, setting: Setting): FileEdit | Refusal {
  const { content } = file;
  const before = content.kind === "text" ? content.text : "";
  // Reading has replaced the bytes that are not UTF-8, so writing would lose them.
  if (before.includes("\uFFFD")) return { refused: `${file.file} is not UTF-8 text. Save it as UTF-8 first.` };
  const text = content.kind === "unusable" ? undefined : patched(before, setting);
  const errors = errorsIn(text === undefined ? file : { ...file, content: { kind: "text", text } });
  if (text !== undefined && errors.length === 0) return { text, dropped: droppedBy(setting, file) };

  const [error] = errors;
  if (!error)
    return { refused: `${file.file} cannot be edited without changing more than ${setting.key}. Edit it by hand.` };
  const old = errorsIn(file).find(({ message }) => message === error.message);
  return { refused: old ? `${old.file}:${old.line} needs repair first. ${old.message}` : error.message };
}

/** Why a value that was just set in `file` is not, or not wholly, in force in `policy`. */
export function whyNotInForce(policy: Policy, file: string, { key, value }: Setting): string[] {
  const warnings = policy.problems.filter((problem) => problem.file === file && problem.message.startsWith(key));
  const reasons = warnings.map(({ message }) => message);
  const { level } = policy;
  if (key === "autonomy.level" && level.value !== value && level.origin.layer !== "default")
    return [...reasons, `The level stays ${level.value}, as set in ${originText(level.origin)}.`];
  const { maxDays } = policy.grants;
  if (key === MAX_DAYS && maxDays && maxDays.value !== value)
    return [...reasons, `The limit stays ${count(maxDays.value, "day")}, as set in ${originText(maxDays.origin)}.`];
  if (key !== "autonomy.allow" || !Array.isArray(value) || reasons.length > 0) return reasons;

  const asks = entriesByKey(policy)["autonomy.ask"];
  const overruled = value.flatMap((entry) => asks?.find((ask) => ask.value === actionNamed(entry)) ?? []);
  return overruled.map((ask) => `${ask.value} still asks, because of ${originText(ask.origin)}. Ask always wins.`);
}

function droppedBy({ key, value }: Setting, file: SettingsFile): string | undefined {
  if (!Array.isArray(value) || errorsIn(file).length > 0) return undefined;
  const kept = new Set(value.map(plainName));
  const gone = entriesOf(layersOf(file), ...key.split(".")).filter((entry) => !kept.has(plainName(entry.value)));
  if (gone.length === 0) return undefined;
  return `That replaces the whole list, which no longer has ${gone.map((entry) => quoted(entry.value)).join(", ")}.`;
}

function errorsIn(file: SettingsFile): Problem[] {
  return problemsOf(file).filter(({ severity }) => severity === "error");
}

function patched(before: string, setting: Setting): string | undefined {
  const read = (text: string): unknown => parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" });
  try {
    const wanted = assign(read(before), setting);
    if (isDeepStrictEqual(wanted, read(before))) return before;
    const document = parseDocument(before);
    // New tables get headers: an inline one could not be added to by hand later.
    const format = { inlineTableStart: 3, bracketSpacing: false, ...(before.trim() === "" && { trailingNewline: 1 }) };
    document.patch(assign(document.toJsObject, setting), format);
    const text = document.toTomlString;
    return isDeepStrictEqual(wanted, read(text)) ? text : undefined;
  } catch {
    return undefined;
  }
}

function assign(document: unknown, { key, value }: Setting): unknown {
  const path = key.split(".");
  const last = path.pop() as string;
  let table = document as Record<string, unknown>;
  for (const name of path) {
    if (!isTable(table[name])) table[name] = Object.create(Object.getPrototypeOf(table));
    table = table[name] as Record<string, unknown>;
  }
  table[last] = value;
  return document;
}

function listIn(text: string): string[] {
  // A shell takes the quotes out of ["a", "b"], so they are optional. A comma within braces belongs to its glob.
  const inner = /^\[[^[\]]*\]$|^\[\s*["'].*\]$/s.test(text) ? text.slice(1, -1) : text;
  return (inner.match(/"[^"]*"|'[^']*'|(?:\{[^{}]*\}|[^\s,])+/g) ?? []).flatMap((entry) =>
    // Quotes around a whole list, as in "commit, push".
    /^["'].*,\s/.test(entry) && !entry.includes("{") ? unquoted(entry).split(/,\s*/) : [unquoted(entry)],
  );
}

function unquoted(text: string): string {
  return text.replace(/^(["'])(.*)\1$/s, "$2");
}
