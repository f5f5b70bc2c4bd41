import { z } from "zod";
import { loginOf, type Person } from "../core/approval/person.ts";
import { count, list } from "../core/text.ts";

const VERDICTS = ["unapproved", "acknowledged", "granted", "approved", "before-install"] as const;

/** One change to a branch. `kotharo audit verify --json` prints these. */
export const Row = z.object({
  sha: z.string(),
  pull: z.number().nullable(),
  verdict: z.enum(VERDICTS),
  approvers: z.array(z.string()),
  /** How the yes was given. It is `passkey` only if every yes that counted was. */
  proof: z.string().nullable(),
  /** `unknown` if GitHub has no record of how the commit came to be on the branch. */
  how: z.enum(["merge", "push", "force-push", "create", "delete", "unknown"]),
  /** When the branch changed and who changed it, by GitHub's record. */
  at: z.string().nullable(),
  by: z.string().nullable(),
  /** The id of the request that holds the yes. */
  request: z.string().nullable(),
  breach: z.string().nullable(),
  /** Plain text. For `unapproved`, it says why. */
  note: z.string().nullable(),
});
export type Row = z.infer<typeof Row>;

/** What the app's records say of a change. */
export type Finding = Pick<Row, "verdict"> &
  Partial<Pick<Row, "pull" | "approvers" | "proof" | "request" | "breach" | "note">>;

export function rowOf(
  sha: string,
  how: Row["how"],
  made: { at: number; by?: Person } | undefined,
  finding: Finding,
): Row {
  const { verdict, pull = null, approvers = [], proof = null, request = null, breach = null, note = null } = finding;
  const at = made ? new Date(made.at).toISOString() : null;
  const by = made?.by ? loginOf(made.by) : null;
  return { sha, pull, verdict, approvers, proof, how, at, by, request, breach, note };
}

export const Report = z.object({
  branch: z.string(),
  tip: z.string(),
  /** Newest first. */
  rows: z.array(Row),
  /** How many breaches were undone by an approved restore. They have no rows. */
  restored: z.number(),
});
export type Report = z.infer<typeof Report>;

export function passes({ rows }: Report): boolean {
  return rows.every(({ verdict }) => verdict !== "unapproved");
}

/** Such as "3 changes to main: 1 unapproved and 2 approved." */
export function summaryOf({ branch, rows, restored }: Report): string {
  const counts = VERDICTS.flatMap((verdict) => {
    const { length } = rows.filter((row) => row.verdict === verdict);
    return length > 0 ? `${length.toLocaleString("en")} ${verdict}` : [];
  });
  const undone =
    restored > 0 ? ` Not listed: ${count(restored, "change")} without a yes, since undone by a restore.` : "";
  return `${count(rows.length, "change")} to ${branch}${counts.length > 0 ? `: ${list(counts)}` : ""}.${undone}`;
}

/** The approvers and the note of a row, as one line of plain text. */
export function detailOf({ approvers, proof, note }: Row): string {
  const yes = approvers.length > 0 && `Yes from ${list(approvers)}${proof ? ` (${proof})` : ""}.`;
  return [yes, note].filter(Boolean).join(" ");
}
