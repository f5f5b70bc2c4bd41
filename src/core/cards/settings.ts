import type { PolicyChange } from "../policy/compare.ts";
import { originText, type SettingRow } from "../policy/describe.ts";
import type { Problem } from "../policy/policy.ts";
import { bullets, code, count } from "../text.ts";
import type { Section } from "./view.ts";

const MAX_ROWS = 60;

/** The message may quote the file, so all of it is a code span. */
export function problemLine({ severity, file, line, message }: Problem): string {
  return `**${severity === "error" ? "Error" : "Warning"}** in ${code(`${file}:${line}`)}: ${code(message, 400)}`;
}

export function policyChangeSection(changes: PolicyChange[]): Section {
  if (changes.length === 0) return { title: "Settings change", body: "The effective policy stays the same." };
  const loosenings = changes.filter(({ loosens }) => loosens).length;
  const lines = changes.map(
    ({ key, before, after, loosens }) =>
      `${loosens ? "⚠️ **Loosens**" : "Tightens"} \`${key}\`: ${code(before, 600)} → ${code(after, 600)}`,
  );
  const title = loosenings > 0 ? `loosens ${count(loosenings, "setting")}` : "only tightens";
  return { title: `Settings change: ${title}`, body: bullets(lines), open: loosenings > 0 };
}

export function policyTable(rows: SettingRow[], withOrigin: boolean): string {
  // In a table GitHub splits cells at a bar even inside a code span.
  const cell = (text: string): string => code(text.replaceAll("|", "¦"), rows.length > 3 ? 400 : 2000);
  const line = (cells: string[]): string => `| ${cells.slice(0, withOrigin ? 3 : 2).join(" | ")} |`;
  const body = rows.slice(0, MAX_ROWS).map(({ key, value, origin }) => {
    const from = origin.layer === "default" ? "default" : `${origin.layer}: ${cell(originText(origin))}`;
    return line([cell(key), cell(value), from]);
  });
  const rest = rows.length > MAX_ROWS ? ["", `${count(rows.length - MAX_ROWS, "more row")} left out.`] : [];
  return [line(["Key", "Value", "Set by"]), line(["---", "---", "---"]), ...body, ...rest].join("\n");
}
