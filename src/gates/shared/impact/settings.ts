import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { policyChangeSection, problemLine } from "../../../core/cards/settings.ts";
import type { Section } from "../../../core/cards/view.ts";
import { comparePolicies, type PolicyChange } from "../../../core/policy/compare.ts";
import { SETTINGS_PATH } from "../../../core/policy/files.ts";
import type { Policy, Problem, SettingsFile } from "../../../core/policy/policy.ts";
import { hasError, problemsOf } from "../../../core/policy/read-layer.ts";
import { resolvePolicy } from "../../../core/policy/resolve.ts";
import { fullName, type Repo } from "../../../core/repo.ts";
import { bullets, code, codeList, count, list } from "../../../core/text.ts";
import type { GateContext } from "../../../engine/gate.ts";
import { rememberedFiles } from "../../../engine/policy/load.ts";
import { guardPasskeyRules } from "../../../engine/policy/passkey-rules.ts";
import { readLinkedFiles } from "../../../github/files.ts";
import { activeRepos } from "../../../store/repos.ts";
import type { CommitDiff, ImpactPart } from "./change.ts";
import { lockoutSections, rulesInRepo } from "./lockout.ts";
import { changesOnlySettings, readChangedSettings } from "./settings-files.ts";

const LOOSEST: SettingsFile = {
  layer: "repo",
  file: SETTINGS_PATH,
  content: { kind: "text", text: 'autonomy.level = "autonomous"' },
};

export interface SettingsImpact {
  found?: ImpactPart;
  errors: Problem[];
  /** The change is to settings files alone. */
  only: boolean;
  loosens?: boolean;
}

/** Validates and explains a change to the settings. The change itself is judged by the settings in force. */
export async function findSettings(context: GateContext, change: CommitDiff): Promise<SettingsImpact> {
  const changed = await readChangedSettings(context, change);
  const profile = changed.find(({ layer }) => layer === "team");
  // A broken file would leave its last valid version in force.
  const valid = changed.filter((file) => !hasError(problemsOf(file)));
  const after = resolvePolicy(replace(context.files, valid));
  const changes = comparePolicies(context.policy, after);
  const problems = changed.flatMap(problemsOf);
  // Most edits of a CLAUDE.md are prose, which is no setting.
  // The policy in force may hold a passkey rule that no file has, so the files are compared with each other.
  const isProse = changed.every(({ layer }) => layer === "claude-md") && problems.length === 0;
  if (isProse && comparePolicies(resolvePolicy(context.files), after).length === 0) return { errors: [], only: false };

  const warnings = problems.filter(({ severity }) => severity === "warning");
  const loosens = [...changes, ...profileChanges(context.files, valid)].some((one) => one.loosens);
  const what = `${profile ? "the team profile" : "the settings"} in ${list(changed.map(nameOfFile))}`;
  const sections = [
    ...(await lockoutSections(context, after)),
    ...(changes.length > 0 || (!profile && valid.length === changed.length) ? [policyChangeSection(changes)] : []),
    ...(changes.length > 0 ? await staleSections(context, change, valid) : []),
    ...(profile && valid.includes(profile) ? [await reachSection(context, profile)] : []),
    ...(warnings.length > 0 ? [{ title: "Warnings", body: bullets(warnings.map(problemLine)), open: true }] : []),
  ];
  return {
    found: {
      item: {
        id: "settings",
        action: "merge",
        kind: "plain",
        role: profile && "admin",
        ...guardPasskeyRules(context.repo, context.policy, after, profile !== undefined),
        text: `${loosens ? "⚠️ **Loosen**" : "Change"} ${what}`,
      },
      sections,
    },
    errors: problems.filter(({ severity }) => severity === "error"),
    only: changesOnlySettings(context, change),
    loosens,
  };
}

/** What a new profile changes for a repo with the loosest settings. The profile's own repo may be stricter. */
function profileChanges(files: SettingsFile[], changed: SettingsFile[]): PolicyChange[] {
  const under = (all: SettingsFile[]): Policy =>
    resolvePolicy([LOOSEST, ...all.filter(({ layer }) => layer === "team")]);
  return comparePolicies(under(files), under(replace(files, changed)));
}

/**
 * A warning for settings files that changed after the branch began, since the branch then seems to undo that change.
 */
async function staleSections(context: GateContext, { from }: CommitDiff, changed: SettingsFile[]): Promise<Section[]> {
  if (!from) return [];
  const paths = changed.map(({ file }) => file);
  const start = await readLinkedFiles(context.api, context.repo, from, paths);
  const stale = changed.filter(
    (one) => !isDeepStrictEqual(start.get(one.file), context.files.find((file) => isSameFile(file, one))?.content),
  );
  if (stale.length === 0) return [];
  const main = code(context.repo.defaultBranch);
  const body = `It starts from another ${list(stale.map(({ file }) => code(file)))} than ${main} has now. Merge ${main} into it to see only its own changes.`;
  return [{ title: "Some of these changes may not be its own", body, open: true }];
}

function nameOfFile({ file, content }: SettingsFile): string {
  const target = content.via?.at(-1);
  return target === undefined || target === file ? code(file) : `${code(file)} (linked to ${code(target)})`;
}

async function reachSection(context: GateContext, profile: SettingsFile): Promise<Section> {
  const repos = await activeRepos(context.store.db, context.repo.installationId);
  const reached: { repo: Repo; changes: PolicyChange[] }[] = [];
  for (const repo of repos) {
    // An org may have thousands of repos, and other jobs must not wait for them all.
    await setImmediate();
    const files = (await rememberedFiles(context.store.db, repo)) ?? [];
    const changes = comparePolicies(policyIn(repo, files), policyIn(repo, replace(files, [profile])));
    if (changes.length > 0) reached.push({ repo, changes });
  }
  const loosens = ({ changes }: (typeof reached)[number]): number => Number(changes.some((one) => one.loosens));
  const title = `It would change ${reached.length} of ${count(repos.length, "repo")}`;
  if (!context.isPrivate) {
    const loosened = `It loosens ${count(reached.filter(loosens).length, "repo")}.`;
    return { title, body: `${loosened} No repo is named, because anyone can read this card.`, open: true };
  }
  const lines = reached
    .sort((a, b) => loosens(b) - loosens(a) || a.repo.name.localeCompare(b.repo.name))
    .map((one) => {
      const keys = one.changes.map(({ key }) => key);
      return `${code(fullName(one.repo))}: ${loosens(one) ? "**loosens** " : ""}${codeList(keys, 3)}`;
    });
  return { title, body: bullets(lines, 100) || "Every repo keeps its policy.", open: lines.length <= 10 };
}

function policyIn(repo: Repo, files: SettingsFile[]): Policy {
  const policy = resolvePolicy(files);
  return { ...policy, approval: rulesInRepo(policy, repo) };
}

function replace(files: SettingsFile[], changed: SettingsFile[]): SettingsFile[] {
  const kept = files.map((file) => changed.find((one) => isSameFile(one, file)) ?? file);
  return [...kept, ...changed.filter((one) => !kept.includes(one))];
}

function isSameFile(a: SettingsFile, b: SettingsFile): boolean {
  return a.layer === b.layer && (a.layer === "team" || a.file === b.file);
}
