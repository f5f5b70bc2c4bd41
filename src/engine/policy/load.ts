import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Config } from "../../core/config.ts";
import { DEFAULT_PROFILE_REPO, PROFILE_PATH, profileRepoNamed } from "../../core/policy/files.ts";
import { withShortLived } from "../../core/policy/grant-limits.ts";
import { type Policy, SettingsFile } from "../../core/policy/policy.ts";
import { hasError, problemsOf } from "../../core/policy/read-layer.ts";
import { resolvePolicy } from "../../core/policy/resolve.ts";
import { fullName, type Repo, type RepoName } from "../../core/repo.ts";
import { code } from "../../core/text.ts";
import { readSettings, type Settings } from "../../github/settings.ts";
import { type Checkpoint, checkpoints } from "../../store/checkpoints.ts";
import { keepPolicy } from "../../store/policies.ts";
import { findActiveRepoNamed, saveRepo } from "../../store/repos.ts";
import type { Db } from "../../store/store.ts";
import type { RepoContext } from "../context.ts";
import { keepPasskeyRules } from "./passkey-rules.ts";
import { acceptProfile } from "./profile-repo.ts";

export interface LoadedPolicy {
  repo: Repo;
  policy: Policy;
  files: SettingsFile[];
  /** Markdown that says why the team profile could not be read, or why a rule that no file has is in force. */
  profileNote?: string;
}

const repoFiles = checkpoints("repo", "settings-files", z.array(SettingsFile));
// By installation, because an org can change its name.
const profileFiles = checkpoints("installation", "profile-files", z.array(SettingsFile));

/** The built-in long-lived patterns that grants in force make short-lived. The repo's job keeps it up to date. */
export const shortLivedByGrant = checkpoints("repo", "short-lived-by-grant", z.array(z.string()));

export function profileRepoOf({ profileRepo }: Config, repo: Repo): RepoName {
  return profileRepoNamed(profileRepo, repo.owner);
}

export function isProfileRepo(config: Config, repo: Repo): boolean {
  return fullName(profileRepoOf(config, repo)).toLowerCase() === fullName(repo).toLowerCase();
}

export function currentSettings(context: Pick<RepoContext, "api" | "config" | "repo">): Promise<Settings> {
  const { api, config, repo } = context;
  return readSettings(api, repo, profileRepoOf(config, repo));
}

/** The policy as it is on GitHub now. */
export async function readPolicy(context: RepoContext): Promise<LoadedPolicy> {
  return loadPolicy(context, await currentSettings(context));
}

/** The stored policy, which may be out of date. Use it to choose which jobs to queue, and never to pass anything. */
export async function rememberedPolicy(db: Db, repo: Repo): Promise<Policy | undefined> {
  const files = await rememberedFiles(db, repo);
  return files && withGrantedBranches(db, repo, resolvePolicy(files));
}

export async function rememberedFiles(db: Db, repo: Repo): Promise<SettingsFile[] | undefined> {
  const files = await repoFiles(repo.id).get(db);
  return files && [...files, ...((await profileFiles(repo.installationId).get(db)) ?? [])];
}

/** Turns fresh settings into the policy, and remembers each file so that its last valid version can stay in force. */
export async function loadPolicy(start: RepoContext, settings: Settings): Promise<LoadedPolicy> {
  const { db } = start.store;
  const { repo } = settings;
  if (!isDeepStrictEqual(repo, start.repo)) await saveRepo(db, repo);
  const context = { ...start, repo };

  const profileRepo = fullName(profileRepoOf(context.config, repo));
  const lastProfile = (await profileFiles(repo.installationId).get(db)) ?? [];
  const profile = (await acceptProfile(context, profileRepo, settings, lastProfile)) ? settings.profile : undefined;
  const team = profile
    ? await saveWithLastValid(db, profileFiles(repo.installationId), [
        { layer: "team", file: `${profileRepo}/${PROFILE_PATH}`, content: profile },
      ])
    : lastProfile;
  const files = [...(await saveWithLastValid(db, repoFiles(repo.id), settings.files)), ...team];
  const profileNote = profile ? undefined : await whyNoProfile(context, team);
  const { policy, note } = await keepPasskeyRules(context, await withGrantedBranches(db, repo, resolvePolicy(files)));
  await keepPolicy(db, policy);
  return { repo, files, policy, profileNote: [profileNote, note].filter(Boolean).join(" ") || undefined };
}

export async function withGrantedBranches(db: Db, repo: Repo, policy: Policy): Promise<Policy> {
  return withShortLived(policy, (await shortLivedByGrant(repo.id).get(db)) ?? []);
}

async function saveWithLastValid(
  db: Db,
  checkpoint: Checkpoint<SettingsFile[]>,
  files: SettingsFile[],
): Promise<SettingsFile[]> {
  const before = await checkpoint.get(db);
  const after = files.map((file, index) => {
    const old = before?.[index];
    const lastValid = old && isBroken(file) ? (isBroken(old) ? old.lastValid : textOf(old)) : undefined;
    return lastValid === undefined ? file : { ...file, lastValid };
  });
  if (!isDeepStrictEqual(before, after)) await checkpoint.set(db, after);
  return after;
}

function isBroken(file: SettingsFile): boolean {
  return hasError(problemsOf(file));
}

function textOf({ content }: SettingsFile): string | undefined {
  return content.kind === "text" ? content.text : undefined;
}

/** GitHub shows a private repo outside the installation as missing, so warn only where one is known to be meant. */
async function whyNoProfile(
  { config, repo, store }: RepoContext,
  lastProfile: SettingsFile[],
): Promise<string | undefined> {
  const home = profileRepoOf(config, repo);
  const profileRepo = fullName(home);
  if (lastProfile.some(({ content }) => content.kind !== "absent")) {
    return `The team profile in ${code(profileRepo)} can no longer be read, so its last version stays in force. Give the app that repo again, under that name and with its ${code(PROFILE_PATH)}.`;
  }
  const isMeant =
    config.profileRepo !== DEFAULT_PROFILE_REPO || (await findActiveRepoNamed(store.db, home.owner, home.name));
  if (!isMeant) return undefined;
  return `No team profile could be read from ${code(profileRepo)}. Check that the repo exists, and add it to the app's installation.`;
}
