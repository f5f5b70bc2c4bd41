import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { SettingsFile } from "../../core/policy/policy.ts";
import { resolvePolicy } from "../../core/policy/resolve.ts";
import type { Settings } from "../../github/settings.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import type { RepoContext } from "../context.ts";
import { callHook } from "../feature.ts";

/** The node id of the repo that the team profile was last read from. */
const profileRepoId = checkpoints("installation", "profile-repo", z.string());

/**
 * Whether the team profile in `settings` may replace `lastRead`, the last one read from the repo called `name`. An
 * owner can delete, rename or transfer that repo and put another in its place, which no ruleset stops.
 */
export async function acceptProfile(
  context: RepoContext,
  name: string,
  { profile, profileRepo }: Settings,
  lastRead: SettingsFile[],
): Promise<boolean> {
  if (!profile || !profileRepo) return false;
  const { db } = context.store;
  const last = lastRead[0]?.content;
  const hadProfile = last !== undefined && last.kind !== "absent";
  // Refuse a renamed profile repo. GitHub still redirects to it, but edits there no longer count as profile changes.
  if (hadProfile && profileRepo.name.toLowerCase() !== name.toLowerCase()) return false;

  const source = profileRepoId(context.repo.installationId);
  const former = await source.get(db);
  if (former === profileRepo.nodeId) return true;
  if (former && hadProfile && !isDeepStrictEqual(last, profile)) {
    if (profile.kind === "absent") return false;
    const underFormer = { ...context, policy: resolvePolicy(lastRead) };
    await callHook(context, "onProfileRepoReplaced", underFormer, former, profileRepo);
  }
  await source.set(db, profileRepo.nodeId);
  return true;
}
