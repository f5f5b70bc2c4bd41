import type { z } from "zod";
import { LEVEL_ACTIONS } from "./actions.ts";
import { actionNamed, actionNear, isLevelAction, nearest, quoted, suggestion } from "./names.ts";
import type { Problem } from "./policy.ts";
import { KEYS, MAX_ENTRIES, type Settings } from "./schema.ts";
import type { Path } from "./toml-lines.ts";

/** A problem that does not know its file and line yet. */
export interface Finding {
  severity: Problem["severity"];
  path: Path;
  message: string;
}

export function findingsOfIssue(issue: z.core.$ZodIssue): Finding[] {
  if (issue.code !== "unrecognized_keys") return [finding("error", issue.path, issue.message)];
  return issue.keys.slice(0, MAX_ENTRIES).map((key) => unknownKey(issue.path, key));
}

/** Names that the schema lets through because they may be the client's, but that look like slips or cannot be allowed. */
export function findingsOfNames(document: Record<string, unknown>): Finding[] {
  const autonomy = isTable(document.autonomy) ? document.autonomy : {};
  const strays = Object.keys(document).filter(
    (key) => nearest(key, keysOf([])) || (!isTable(document[key]) && keysOf(["autonomy"]).includes(key)),
  );
  return [
    ...strays.filter((key) => !keysOf([]).includes(key)).map((key) => unknownKey([], key)),
    ...Object.keys(autonomy).flatMap(checkAutonomyKey),
    ...(["allow", "ask"] as const).flatMap((key) => {
      const names: unknown[] = Array.isArray(autonomy[key]) ? autonomy[key].slice(0, MAX_ENTRIES) : [];
      return names.flatMap((name, index) => (typeof name === "string" ? checkAction(key, name, index) : []));
    }),
  ];
}

export function findingsOfRules({ github }: Settings): Finding[] {
  return (github?.approval ?? []).flatMap(({ from = [], count = 1 }, index) => {
    const people = new Set(from.map(accountName)).size;
    if (people === 0 || people >= count || from.some((name) => name.includes("/"))) return [];
    const message = `is ${count}, but "from" names only ${people}, so the rule can never be met. Lower it or name more people.`;
    return [finding("error", ["github", "approval", index, "count"], message)];
  });
}

/** A login or team as it is compared. */
export function accountName(name: string): string {
  return name.toLowerCase().replace(/^@|\[bot\]$/g, "");
}

export function isTable(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function checkAutonomyKey(key: string): Finding[] {
  const known = keysOf(["autonomy"]);
  if (known.includes(key)) return [];
  if (nearest(key, known) || keysOf(["github"]).includes(key)) return [unknownKey(["autonomy"], key)];
  return [finding("warning", ["autonomy", key], `is not known here and has no effect. ${suggestion(key, known)}`)];
}

function checkAction(key: "allow" | "ask", name: string, index: number): Finding[] {
  const found = (severity: Finding["severity"], message: string): Finding[] => [
    finding(severity, ["autonomy", key, index], `${quoted(name)} ${message}`),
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

function unknownKey(table: Path, key: string): Finding {
  const home = nearest(key, keysOf(table)) ? undefined : homeOf(key);
  const header = home === "github.approval" ? `[[${home}]]` : `[${home}]`;
  const remedy = home ? `Move it under ${header}.` : suggestion(key, keysOf(table));
  return finding("error", [...table, key], `is not a setting${home ? " here" : ""}. ${remedy}`);
}

function homeOf(key: string): string | undefined {
  return Object.keys(KEYS).find((table) => KEYS[table]?.includes(key));
}

function keysOf(table: Path): string[] {
  return KEYS[dotted(table)] ?? [];
}

function finding(severity: Finding["severity"], path: Path, message: string): Finding {
  return { severity, path, message: `${dotted(path).slice(0, 80)}${message.startsWith('"') ? ":" : ""} ${message}` };
}

function dotted(path: Path): string {
  return path.filter((part) => typeof part === "string").join(".");
}
