import { setImmediate as pause } from "node:timers/promises";
import { meaningOf } from "../store/ledger-events.ts";
import { actionsOf, type LedgerPages, type LedgerRow, namesOf } from "../store/ledger-search.ts";

export type ExportFormat = "jsonl" | "csv";

type Cell = string | string[] | number | null;

const BATCH = 1000;
/** Without this byte order mark, Excel reads a CSV file in the legacy encoding of its locale. */
const BOM = "\uFEFF";
/** People's scripts read these by position too, so add new ones at the end. */
const COLUMNS: [string, (row: LedgerRow) => Cell][] = [
  ["id", (row) => row.id],
  ["at", (row) => new Date(row.at).toISOString()],
  ["event", (row) => row.event],
  ["repo", (row) => row.repo],
  ["thread", (row) => row.thread],
  ["request", (row) => row.request_id],
  ["action", (row) => row.action],
  ["actor", (row) => row.actor],
  ["actorId", (row) => row.actor_id],
  ["sha", (row) => row.sha],
  ["policy", (row) => row.policy],
  ["detail", (row) => row.detail],
  ["actions", actionsOf],
  ["names", namesOf],
  ["landed", (row) => row.landed],
  ["mergedBy", (row) => row.merged_by],
  ["answerUrl", (row) => row.answer_url],
  ["meaning", (row) => meaningOf(row.event)],
];

/** Oldest first, a batch at a time, so that memory does not grow with the ledger. */
export async function* exportLedger(pages: LedgerPages, format: ExportFormat): AsyncGenerator<string> {
  if (format === "csv") yield `${BOM}${COLUMNS.map(([name]) => name).join()}\r\n`;
  let rows = await pages("asc", BATCH);
  while (rows.length > 0) {
    yield rows.map(format === "csv" ? csvLine : jsonLine).join("");
    await pause();
    rows = rows.length < BATCH ? [] : await pages("asc", BATCH, rows.at(-1)?.id);
  }
}

function jsonLine(row: LedgerRow): string {
  const entry: Record<string, Cell> = {};
  for (const [name, read] of COLUMNS) entry[name] = read(row);
  return `${JSON.stringify(entry)}\n`;
}

function csvLine(row: LedgerRow): string {
  return `${COLUMNS.map(([, read]) => csvCell(read(row))).join()}\r\n`;
}

function csvCell(cell: Cell): string {
  if (Array.isArray(cell)) return csvCell(cell.join(", "));
  if (typeof cell !== "string") return String(cell ?? "");
  // A spreadsheet takes a cell that starts like this for a formula.
  const text = /^([\t\r]|\s*[=+\-@＝＋－＠])/.test(cell) ? `'${cell}` : cell;
  return /[",;\s]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
