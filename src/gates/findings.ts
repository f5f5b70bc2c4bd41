import type { Item } from "../approval/request.ts";
import { type ChangedFile, touching } from "../changes/changed-file.ts";
import { type Comparison, compare } from "../github/compare.ts";
import { diffTrees } from "../github/trees.ts";
import type { ThreadJob } from "../jobs/thread/job.ts";
import type { Problem } from "../policy/policy.ts";
import { bullets, code, count } from "../views/text.ts";
import type { Section } from "../views/view.ts";
import type { Change, Found } from "./findings/change.ts";
import { findDependencies } from "./findings/dependencies.ts";
import { findSettings } from "./findings/settings.ts";

/** What a change brings with it, besides itself. Plain data, so that a gate can keep it while the content lasts. */
export interface Findings {
  /** `install-dependency`, `run-migration` and `settings`, where they apply. */
  items: Item[];
  sections: Section[];
  notes: string[];
  /** Errors in the settings files that it changes. */
  errors: Problem[];
  onlySettings: boolean;
  /** The commit that the change is measured from. */
  from?: string;
  /** The handoff files that it changes. */
  handoffFiles: ChangedFile[];
}

/** For replacing one commit with another, which need not descend from it. */
export async function readFindings(job: ThreadJob, base: string, head: string): Promise<Findings> {
  return findingsOf(job, { from: base, head, files: await filesBetween(job, base, head) });
}

/** What differs between two commits. Without a base, all of the head's files are new. */
export async function filesBetween(
  job: ThreadJob,
  base: string | undefined,
  head: string,
): Promise<ChangedFile[] | undefined> {
  const comparison = base === undefined ? undefined : await compare(job.api, job.repo, base, head);
  return comparison?.behind === 0 ? filesOf(job, comparison, head) : diffTrees(job.api, job.repo, base, head);
}

/** What a head changes against the merge base. */
export async function filesOf(
  job: ThreadJob,
  comparison: Comparison,
  head: string,
): Promise<ChangedFile[] | undefined> {
  return comparison.files ?? diffTrees(job.api, job.repo, comparison.mergeBase, head);
}

export async function findingsOf(job: ThreadJob, change: Change): Promise<Findings> {
  const [dependencies, settings] = await Promise.all([findDependencies(job, change), findSettings(job, change)]);
  const found = [dependencies, findMigrations(job, change), settings.found].filter((one) => one !== undefined);
  return {
    items: found.map(({ item }) => item),
    sections: found
      .flatMap(({ sections }) => sections)
      .sort((a, b) => Number(b.open ?? false) - Number(a.open ?? false)),
    notes: change.files ? [] : ["GitHub cannot list all of this change, so it is taken to touch everything."],
    errors: settings.errors,
    onlySettings: settings.only,
    from: change.from,
    handoffFiles: (change.files ?? []).filter(({ path }) => /^docs\/work\/[^/]+\/handoff\.md$/.test(path)).slice(0, 10),
  };
}

export function findMigrations({ policy }: ThreadJob, { files }: Change): Found | undefined {
  const item = { id: "run-migration", action: "run-migration", kind: "plain" } as const;
  if (!files) return { item: { ...item, text: "Run any migrations that it holds" }, sections: [] };
  const lines = touching(files, policy.migrationPaths).map(
    ({ path, status }) => `${code(path)}${status === "added" ? "" : ` (${status})`}`,
  );
  if (lines.length === 0) return undefined;
  const text = `Run migrations: ${lines.length <= 2 ? lines.join(", ") : count(lines.length, "file")}`;
  return {
    item: { ...item, text },
    sections: lines.length <= 2 ? [] : [{ title: "Migrations", body: bullets(lines, 50) }],
  };
}
