import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { z } from "zod";
import { Ask } from "../core/agent-api.ts";
import { jsonOrUndefined } from "../core/json.ts";
import { writeAtomically } from "./disk.ts";
import { git, type Project } from "./git.ts";

const AskRecord = z.object({
  /** Says which local refs to update after the yes. Left out for a local action, whose text may hold a password. */
  ask: Ask.optional(),
  /** True once a caller has been told of the yes. */
  reported: z.boolean().optional(),
});
export type AskRecord = z.infer<typeof AskRecord>;

const KEEP_MS = 60 * 24 * 3600_000;

// What this clone has asked for is kept in its git folder, so that a later `wait` can finish what `ask` began.

export function readAskRecord(project: Project, id: string): AskRecord | undefined {
  const path = pathOf(project, id);
  return path && existsSync(path) ? AskRecord.safeParse(jsonOrUndefined(readFileSync(path, "utf8"))).data : undefined;
}

export function writeAskRecord(project: Project, id: string, record: AskRecord): void {
  const path = pathOf(project, id);
  if (!path) return;
  writeAtomically(path, JSON.stringify(record));
  for (const name of readdirSync(dirname(path))) {
    const other = join(dirname(path), name);
    const written = statSync(other, { throwIfNoEntry: false })?.mtimeMs;
    if (written && written < Date.now() - KEEP_MS) rmSync(other, { force: true });
  }
}

function pathOf({ root, isRepo }: Project, id: string): string | undefined {
  if (!isRepo) return undefined;
  const gitFolder = git(root, ["rev-parse", "--git-common-dir"])?.trim() ?? "";
  return resolve(root, gitFolder, "kotharo", "requests", `${encodeURIComponent(id)}.json`);
}
