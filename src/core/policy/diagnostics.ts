import type { z } from "zod";
import { LEVEL_ACTIONS } from "./actions.ts";
import { CONDITION_NAMES, CONDITIONS } from "./conditions/index.ts";
import {
  accountName,
  actionNamed,
  actionNear,
  CODE_OWNERS,
  isLevelAction,
  nearest,
  quoted,
  suggestion,
} from "./names.ts";
import type { Problem } from "./policy.ts";
import { KEYS, MAX_ENTRIES, type ParsedSettings, settingsSchema } from "./schema.ts";
import type { Path } from "./toml-lines.ts";

/** A problem that does not know its file and line yet. */
export interface Diagnostic {
  severity: Problem["severity"];
  path: Path;
  message: string;
}

export function diagnosticsOfIssue(issue: z.core.$ZodIssue): Diagnostic[] {
  if (issue.code !== "unrecognized_keys") return [diagnostic("error", issue.path, issue.message)];
  return issue.keys.slice(0, MAX_ENTRIES).map((key) => unknownKey(issue.path, key));
}

/**
 * Finds likely typos, and actions that cannot be allowed, among the names that the schema leaves to the Kotharo client.
 */
export function diagnosticsOfNames(document: Record<string, unknown>): Diagnostic[] {
  const autonomy = isTable(document.autonomy) ? document.autonomy : {};
  return [
    ...Object.entries(document).flatMap(([key, value]) => checkTopKey(key, value)),
    ...Object.keys(autonomy).flatMap(checkAutonomyKey),
    ...(["allow", "ask"] as const).flatMap((key) => {
      const names: unknown[] = Array.isArray(autonomy[key]) ? autonomy[key].slice(0, MAX_ENTRIES) : [];
      return names.flatMap((name, index) => (typeof name === "string" ? checkAction(key, name, index) : []));
    }),
  ];
}

export function diagnosticsOfRules({ github }: ParsedSettings): Diagnostic[] {
  return (github?.approval ?? []).flatMap((rule, index) => {
    const { from = [], count = 1 } = rule;
    const path = ["github", "approval", index];
    const unseen = (rule.for ?? []).filter((action) => isLevelAction(action) && action !== "deploy-dev");
    const warnings = unseen.map((action) => {
      const message = `"${action}" is never asked about on GitHub, so no rule applies to it. Remove it.`;
      return diagnostic("warning", [...path, "for"], message);
    });
    warnings.push(...checkConditions(rule, path));
    const people = new Set(from.map(accountName)).size;
    if (people === 0 || people >= count || from.some(isGroup)) return warnings;
    const message = `is ${count}, but "from" names only ${people}, so the rule can never be met. Lower it or name more people.`;
    return [diagnostic("error", [...path, "count"], message), ...warnings];
  });
}

type RuleSettings = NonNullable<NonNullable<ParsedSettings["github"]>["approval"]>[number];

function isGroup(name: string): boolean {
  return name.includes("/") || accountName(name) === CODE_OWNERS;
}

/** Warns of a condition that one of the rule's actions can never be tested for, and of a mistyped keyword. */
function checkConditions(rule: RuleSettings, path: Path): Diagnostic[] {
  const meaningless = CONDITION_NAMES.filter((name) => rule[name]).flatMap((name) =>
    (rule.for ?? [])
      .filter((action) => CONDITIONS[name].meaninglessFor.includes(action))
      .map((action) => {
        const message = `says nothing about "${action}", so the rule applies to that action whatever this lists. Give "${action}" a rule of its own.`;
        return diagnostic("warning", [...path, name], message);
      }),
  );
  const mistyped = (key: "from" | "authors", keyword: string): Diagnostic[] =>
    (rule[key] ?? []).flatMap((name, index) => {
      if (name.startsWith("@") || accountName(name) === keyword || !nearest(name, [keyword])) return [];
      const message = `${quoted(name)} is taken for a login. Did you mean "${keyword}"? If not, put "@" before it.`;
      return [diagnostic("warning", [...path, key, index], message)];
    });
  return [...meaningless, ...mistyped("from", CODE_OWNERS), ...mistyped("authors", "agents")];
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** An unknown top-level key may belong to the Kotharo client, so a setting in the wrong place is only a warning. */
function checkTopKey(key: string, value: unknown): Diagnostic[] {
  if (keysOf([]).includes(key)) return [];
  if (nearest(key, keysOf([])) || (!isTable(value) && keysOf(["autonomy"]).includes(key))) return [unknownKey([], key)];
  const ignored = (remedy: string): Diagnostic[] => [diagnostic("warning", [key], `has no effect here. ${remedy}`)];
  if (/^(autonomy|github)\./.test(key)) return ignored("Take the quotes off its name.");
  if (key === "kotharo" && isTable(value) && keysOf([]).some((table) => table in value)) {
    return ignored('Take "kotharo." off the names of its tables.');
  }
  const home = homeOf(key);
  if (!home || !fitsIn(home, { [key]: value })) return [];
  return ignored(
    `${home}.${key}` in KEYS ? `Name it ${headerOf(`${home}.${key}`)}.` : `Move it under ${headerOf(home)}.`,
  );
}

function fitsIn(table: string, values: object): boolean {
  const wrap = (inner: object, name: string): object => ({ [name]: name === "approval" ? [inner] : inner });
  return settingsSchema.safeParse(table.split(".").reduceRight(wrap, values)).success;
}

function checkAutonomyKey(key: string): Diagnostic[] {
  const known = keysOf(["autonomy"]);
  if (known.includes(key)) return [];
  if (nearest(key, known) || keysOf(["github"]).includes(key)) return [unknownKey(["autonomy"], key)];
  const home = homeOf(key);
  const remedy = home ? `Move it under ${headerOf(home)}.` : suggestion(key, known);
  return [diagnostic("warning", ["autonomy", key], `is not known here and has no effect. ${remedy}`)];
}

function checkAction(key: "allow" | "ask", name: string, index: number): Diagnostic[] {
  const found = (severity: Diagnostic["severity"], message: string): Diagnostic[] => [
    diagnostic(severity, ["autonomy", key, index], `${quoted(name)} ${message}`),
  ];
  const action = actionNamed(name);
  const meant = action ?? actionNear(name);
  if (meant && key === "allow" && !isLevelAction(meant)) {
    const what = name === meant ? "always asks" : `${action ? "means" : "looks like"} "${meant}", which always asks`;
    return found("error", `${what}, whatever any settings file says. Take it out of the list.`);
  }
  if (action) return [];
  if (meant) return found("error", `is not an action. Did you mean "${meant}"?`);
  if (name.split(/[,\s]+/).filter(actionNamed).length > 1) {
    return found("error", "is several actions in one entry. Put each in quotes of its own.");
  }
  const dashed = actionNamed(name.trim().replace(/\s+/g, "-"));
  if (dashed) return found("error", `is not an action. Did you mean "${dashed}"?`);
  return found("warning", `is not an action known here and has no effect. Use one of: ${LEVEL_ACTIONS.join(", ")}.`);
}

function unknownKey(table: Path, key: string): Diagnostic {
  const home = nearest(key, keysOf(table)) ? undefined : homeOf(key);
  const remedy = home ? `Move it under ${headerOf(home)}.` : suggestion(key, keysOf(table));
  return diagnostic("error", [...table, key], `is not a setting${home ? " here" : ""}. ${remedy}`);
}

function headerOf(table: string): string {
  return table === "github.approval" ? `[[${table}]]` : `[${table}]`;
}

function homeOf(key: string): string | undefined {
  return Object.keys(KEYS).find((table) => KEYS[table]?.includes(key));
}

function keysOf(table: Path): string[] {
  return KEYS[dotted(table)] ?? [];
}

function diagnostic(severity: Diagnostic["severity"], path: Path, message: string): Diagnostic {
  return { severity, path, message: `${dotted(path).slice(0, 80)}${message.startsWith('"') ? ":" : ""} ${message}` };
}

function dotted(path: Path): string {
  return path.filter((part) => typeof part === "string").join(".");
}
