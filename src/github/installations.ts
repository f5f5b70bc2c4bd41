import type { Installation, Repo } from "../core/repo.ts";
import type { Api } from "./api.ts";
import { orAbsent } from "./errors.ts";
import { repoOfPayload } from "./repo-payload.ts";

/** The app's permissions and events. An installation keeps the old ones until its owner accepts a change. */
export interface AppAccess {
  permissions: Record<string, string | undefined>;
  events: string[];
}

export interface InstallationAccess extends Installation, AppAccess {
  personal: boolean;
}

interface InstallationReply extends AppAccess {
  id: number;
  target_type: string;
  account: { id: number | bigint; login?: string; slug?: string } | null;
  repository_selection: string;
  suspended_at: string | null;
}

export async function readInstallation(app: Api, id: number): Promise<Installation | undefined> {
  const reply = await orAbsent(app.rest.apps.getInstallation({ installation_id: id }));
  return reply && installationOf(reply.data);
}

export async function listInstallations(app: Api): Promise<InstallationAccess[]> {
  return (await app.rest.paginate(app.rest.apps.listInstallations, { per_page: 100 })).map(installationOf);
}

export async function listRepos(api: Api, installationId: number): Promise<Repo[]> {
  const all = await api.rest.paginate(api.rest.apps.listReposAccessibleToInstallation, { per_page: 100 });
  return all.map((repo) => repoOfPayload(repo, installationId));
}

export async function readRegistration(app: Api): Promise<AppAccess & { id: number; slug: string }> {
  const { data } = await app.rest.apps.getAuthenticated();
  const { id = 0, slug = "", permissions = {}, events = [] } = data ?? {};
  return { id, slug, permissions, events };
}

function installationOf(reply: InstallationReply): InstallationAccess {
  const { id, account, repository_selection, suspended_at, permissions, events } = reply;
  return {
    id,
    account: account?.login ?? account?.slug ?? "",
    accountId: account ? Number(account.id) : undefined,
    allRepos: repository_selection === "all",
    suspended: Boolean(suspended_at),
    personal: reply.target_type === "User",
    permissions,
    events,
  };
}
