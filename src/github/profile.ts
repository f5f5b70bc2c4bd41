import { PROFILE_PATH } from "../policy/files.ts";
import type { FileContent } from "../policy/policy.ts";
import type { Api } from "./api.ts";
import { contentOf, FILE_FRAGMENT } from "./files.ts";
import type { ProfileRepo, SettingsNodes } from "./settings.ts";

/** The team profile alone. Undefined when its repo does not exist or the token cannot see it. */
export async function readProfile(api: Api, { owner, name }: ProfileRepo): Promise<FileContent | undefined> {
  const { profileRepo } = await api.graphql<Pick<SettingsNodes, "profileRepo">>(
    `query Profile($owner: String!, $name: String!) {
      profileRepo: repository(owner: $owner, name: $name) {
        defaultBranchRef { name target { ... on Commit { profile: file(path: "${PROFILE_PATH}") { ...File } } } }
      }
    } ${FILE_FRAGMENT}`,
    { owner, name },
    { mayBeMissing: ["profileRepo", "profile"] },
  );
  return profileRepo ? contentOf(profileRepo.defaultBranchRef?.target.profile) : undefined;
}
