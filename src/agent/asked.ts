import { existsSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { z } from "zod";
import { Ask } from "../core/agent-api.ts";
import { writeAtomically } from "./disk.ts";
import { git, type Project } from "./git.ts";
import { jsonOrUndefined } from "./http.ts";

const AskRecord = z.object({
  /** Says which local refs to update after the yes. Left out for a local action, whose text may hold a password. */
  ask: Ask.optional(),
  /** True once a caller has been told of the yes. */
  reported: z.boolean().optional(),
});
type AskRecord = z.infer<typeof AskRecord>;

const KEEP_MS = 60 * 24 * 3600_000;

/** What this clone has asked for, kept in its git folder so that a later `wait` can finish what `ask` began. */
export class AskedHere {
  readonly #folder: string;

  constructor({ root }: Project) {
    this.#folder = resolve(root, git(root, ["rev-parse", "--git-common-dir"])?.trim() ?? "", "kotharo", "requests");
  }

  get(id: string): AskRecord | undefined {
    const path = this.#path(id);
    return existsSync(path) ? AskRecord.safeParse(jsonOrUndefined(readFileSync(path, "utf8"))).data : undefined;
  }

  set(id: string, entry: AskRecord): void {
    writeAtomically(this.#path(id), JSON.stringify(entry));
    for (const name of readdirSync(this.#folder)) {
      const path = join(this.#folder, name);
      const written = statSync(path, { throwIfNoEntry: false })?.mtimeMs;
      if (written && written < Date.now() - KEEP_MS) rmSync(path, { force: true });
    }
  }

  #path(id: string): string {
    return join(this.#folder, `${encodeURIComponent(id)}.json`);
  }
}
