import { fullName, type Repo, type RepoName } from "../../core/repo.ts";
import { at } from "../../github/address.ts";
import type { Api } from "../../github/api.ts";
import { describeError, orAbsent } from "../../github/errors.ts";
import { repoOfPayload } from "../../github/repo-payload.ts";
import { listRulesets } from "../../github/rulesets.ts";
import { tokenApi } from "../../github/token.ts";
import { readCredentials } from "../../service/credentials.ts";
import type { Environment } from "../../service/environment.ts";
import { readVariables } from "../../service/variables.ts";
import { createCommandClient } from "../app-client.ts";

/** The repo under test, and who acts in it. */
export interface Target {
  /** As the app. */
  api: Api;
  repo: Repo;
  app: { id: number; slug: string };
  /** False where the owner's plan has none. */
  hasRulesets: boolean;
  /** The owner of `GH_TOKEN`. */
  person?: { api: Api; id: number; login: string };
}

/** Only reads. */
export async function connect(named: RepoName, env: Environment): Promise<Target> {
  const config = { ...readVariables(env), ...readCredentials(env) };
  const github = await createCommandClient(config);
  const app = await github.identity();
  const installation = await orAbsent(github.asApp().rest.apps.getRepoInstallation(at(named)));
  if (!installation) {
    throw new Error(
      `${app.slug} is installed on no repo ${fullName(named)}. Install it at ${github.webUrl}/apps/${app.slug}.`,
    );
  }
  const api = await github.asInstallation(installation.data.id, "live");
  const repo = repoOfPayload((await api.rest.repos.get(at(named))).data, installation.data.id);
  if (!repo.active) throw new Error(`${fullName(repo)} is archived. Name a repo that can be written to.`);
  // In an empty repo, the first branch made would become the default one, and could not be removed.
  const { data: branches } = await api.rest.repos.listBranches({ ...at(repo), per_page: 1 });
  if (branches.length === 0) throw new Error(`${fullName(repo)} is empty. Add a commit, such as a README, first.`);

  const hasRulesets = (await listRulesets(api, repo)) !== undefined;
  const person = env.GH_TOKEN ? await signIn(env.GH_TOKEN, config.apiUrl, repo) : undefined;
  return { api, repo, app, hasRulesets, person };
}

async function signIn(token: string, apiUrl: string, repo: Repo): Promise<Target["person"]> {
  const api = tokenApi({ GH_TOKEN: token, GITHUB_API_URL: apiUrl });
  const remedy = `Set it to the token of a person who can push to ${fullName(repo)}, or unset it.`;
  const { data: user } = await api.rest.users.getAuthenticated().catch((error: unknown) => {
    throw new Error(`GH_TOKEN does not work: ${describeError(error)}. ${remedy}`);
  });
  const seen = await orAbsent(api.rest.repos.get(at(repo)));
  if (!seen?.data.permissions?.push) throw new Error(`GH_TOKEN is ${user.login}'s, who cannot push. ${remedy}`);
  return { api, id: user.id, login: user.login };
}
