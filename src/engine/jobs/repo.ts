import { z } from "zod";
import { digestOf } from "../../core/digest.ts";
import { runSteps } from "../../core/failures.ts";
import { longLivedPatterns } from "../../core/policy/match.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { isObserved, type PolicyContext, type RepoJob } from "../context.ts";
import { callHook } from "../feature.ts";
import type { SharedInput } from "../inputs.ts";
import { currentSettings, type LoadedPolicy, loadPolicy } from "../policy/load.ts";
import { rejudge } from "../rejudge.ts";

/** Digests of what a repo's requests were last judged under: its settings files, and which branches are held. */
export const lastJudged = checkpoints("repo", "last-judged", z.object({ settings: z.string(), reach: z.string() }));

/** Reads a repo's policy, rejudges its requests if that changed, and has each feature reconcile the repo. */
export async function runRepo(start: RepoJob<SharedInput>): Promise<void> {
  const settings = await currentSettings(start);
  const loaded = await loadPolicy(start, settings);
  const { repo, policy } = loaded;
  if (!repo.active) return;

  const job = { ...start, repo, policy };
  // Requests go first, so that trouble with a ruleset never leaves a pass standing under an old policy.
  await runSteps(
    () => followPolicy(job, loaded),
    () => callHook(job, "reconcileRepo", job, settings, loaded),
  );
}

/** Queues open requests to be judged again if the policy has changed. */
async function followPolicy(context: PolicyContext, { files, profileNote }: LoadedPolicy): Promise<void> {
  const { store, repo, policy } = context;
  const now = {
    settings: digestOf([files, profileNote]),
    reach: digestOf([isObserved(context), longLivedPatterns(policy, repo.defaultBranch)]),
  };
  const before = await lastJudged(repo.id).get(store.db);
  if (before?.settings === now.settings && before.reach === now.reach) return;

  await store.transaction((session) =>
    rejudge(session, { installationId: repo.installationId, repoId: repo.id }, "all"),
  );
  if (before?.reach !== now.reach) await callHook(context, "onHeldBranchesChanged", context);
  await lastJudged(repo.id).set(store.db, now);
}
