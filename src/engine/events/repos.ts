import { PROFILE_PATH, REPO_PATHS } from "../../core/policy/files.ts";
import { patternsOf } from "../../core/policy/match.ts";
import { REPO } from "../inputs.ts";
import { isProfileRepo, rememberedFiles, rememberedPolicy } from "../policy/load.ts";
import { rejudge, rereadProfile } from "../rejudge.ts";
import { enqueue, ofRepo } from "../subjects.ts";
import type { EventHandlers, Payload, RepoArrival } from "./handlers.ts";
import { syncInstallation } from "./installations.ts";

/** GitHub cuts a push's lists short without saying so. A list this long is not trusted to be whole. */
const MANY = { commits: 20, files: 300 };

/** Events that change a repo's policy or protections. */
export const repoEvents: EventHandlers = {
  async repository({ action }, arrival) {
    await syncInstallation(arrival);
    // A repo that becomes public or private gains or loses rulesets, and nothing in the list of repos shows it.
    if (action === "publicized" || action === "privatized") await enqueue(arrival, [ofRepo(REPO, arrival.repo)]);
  },

  async push(payload, arrival) {
    const { repo, config } = arrival;
    if (!payload.ref.startsWith("refs/heads/")) return;
    const branch = payload.ref.slice("refs/heads/".length);
    const isDefault = [repo.defaultBranch, payload.repository.default_branch].includes(branch);
    const files = (isDefault && (await rememberedFiles(arrival.db, repo))) || [];
    const linked = (inProfile: boolean): string[] =>
      files.filter(({ layer }) => (layer === "team") === inProfile).flatMap(({ content }) => content.via ?? []);
    if (isDefault && isProfileRepo(config, repo) && mayTouch(payload, [PROFILE_PATH, ...linked(true)])) {
      await rereadProfile(arrival, config, arrival.installationId, arrival.deliveryId);
    }

    const settingsMoved = isDefault && mayTouch(payload, [...REPO_PATHS, ...linked(false)]);
    if (settingsMoved) await rejudge(arrival, { installationId: repo.installationId, repoId: repo.id }, "with-yes");
    if (settingsMoved || ((payload.created || payload.deleted) && (await mayBeLongLived(arrival, branch)))) {
      await enqueue(arrival, [ofRepo(REPO, repo)]);
    }
  },
};

/** False only where the push shows in full that it left these paths, and the folders above them, alone. */
export function mayTouch(push: Pick<Payload<"push">, "commits" | "created" | "forced">, paths: string[]): boolean {
  const { commits, created, forced } = push;
  if (created || forced || commits.length === 0 || commits.length >= MANY.commits) return true;
  return commits.some(({ added, modified, removed }) => {
    if (!added || !modified || !removed) return true;
    const files = [...added, ...modified, ...removed];
    return files.length >= MANY.files || files.some((file) => paths.some((path) => `${path}/`.startsWith(`${file}/`)));
  });
}

async function mayBeLongLived({ db, repo }: RepoArrival, branch: string): Promise<boolean> {
  const policy = await rememberedPolicy(db, repo);
  return !policy || patternsOf(policy, repo.defaultBranch, branch).length > 0;
}
