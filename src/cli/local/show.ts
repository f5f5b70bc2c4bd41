import { loadLocalPolicy } from "../../agent/layers.ts";
import type { TeamOption } from "../../agent/team.ts";
import { describePolicy, originText, type SettingRow, unaskedActions, whyNoRows } from "../../core/policy/describe.ts";
import { hasError } from "../../core/policy/read-layer.ts";
import { paint, plain, printNotice, printProblems } from "./print.ts";

export interface ShowOptions extends TeamOption {
  origin?: boolean;
  json?: boolean;
}

const WIDEST_VALUE = 56;

export async function show(key: string | undefined, options: ShowOptions): Promise<void> {
  const { policy, notice } = await loadLocalPolicy(options);
  const rows = describePolicy(policy, key);
  if (key && rows.length === 0) throw new Error(whyNoRows(policy, key));

  const { level, problems } = policy;
  if (options.json) {
    const unasked = unaskedActions(policy);
    console.log(JSON.stringify({ level: level.value, levelOrigin: level.origin.layer, unasked, problems }, null, 2));
  } else {
    printRows(rows, options.origin ?? false);
    printProblems(problems);
  }
  printNotice(notice);
  if (hasError(problems)) process.exitCode = 1;
}

function printRows(rows: SettingRow[], withOrigin: boolean): void {
  const keyWidth = Math.max(...rows.map(({ key }) => key.length));
  const valueWidth = Math.min(WIDEST_VALUE, Math.max(...rows.map(({ value }) => value.length)));
  for (const { key, value, origin } of rows) {
    const from = origin.layer === "default" ? "default" : `${origin.layer}: ${originText(origin)}`;
    const rest = withOrigin ? `${plain(value).padEnd(valueWidth)}  ${paint("dim", from)}` : plain(value);
    console.log(`${key.padEnd(keyWidth)}  ${rest}`);
  }
}
