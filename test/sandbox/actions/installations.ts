import { covers } from "../model/access.ts";
import type { Hub } from "../model/hub.ts";
import type { Account, Installation, Repo } from "../model/types.ts";
import { installationShape, userShape } from "../shapes/accounts.ts";
import { briefRepoShape } from "../shapes/repos.ts";

export function reposOf(hub: Hub, installation: Installation): Repo[] {
  return [...hub.repos.values()].filter((repo) => covers(installation, repo));
}

export function createInstallation(
  hub: Hub,
  account: Account,
  by: Account,
  repos: Installation["repos"],
): Installation {
  const installation = { id: hub.nextId(), app: hub.app, account, repos, createdAt: hub.timestamp() };
  hub.installations.push(installation);
  announceInstallation(hub, installation, by, "created");
  return installation;
}

/** Installs the app under test on a repo. */
export function install(hub: Hub, repo: Repo, by: Account): void {
  const installation = hub.installationOn(repo.owner);
  if (!installation) createInstallation(hub, repo.owner, by, new Set([repo]));
  else if (installation.repos === "all") announceSelection(hub, installation, by, [repo], []);
  else if (!installation.repos.has(repo)) {
    installation.repos.add(repo);
    announceSelection(hub, installation, by, [repo], []);
  }
}

export function uninstall(hub: Hub, repo: Repo, by: Account): void {
  const installation = hub.installationOn(repo.owner);
  if (!installation || !covers(installation, repo)) return;
  installation.repos = new Set(reposOf(hub, installation).filter((other) => other !== repo));
  announceSelection(hub, installation, by, [], [repo]);
}

export function setSuspended(hub: Hub, installation: Installation, by: Account, suspended: boolean): void {
  installation.suspended = suspended ? { at: hub.timestamp(), by } : undefined;
  announceInstallation(hub, installation, by, suspended ? "suspend" : "unsuspend");
}

export function deleteInstallation(hub: Hub, installation: Installation, by: Account): void {
  hub.installations.splice(hub.installations.indexOf(installation), 1);
  for (const [token, caller] of hub.tokens) if (caller.installation === installation) hub.tokens.delete(token);
  announceInstallation(hub, installation, by, "deleted");
}

// These two events arrive without a subscription.
function announceInstallation(hub: Hub, installation: Installation, by: Account, action: string): void {
  hub.webhooks.send("installation", {
    action,
    installation: installationShape(hub, installation),
    repositories: action.endsWith("suspend") ? undefined : reposOf(hub, installation).map(briefRepoShape),
    sender: userShape(hub, by),
  });
}

function announceSelection(hub: Hub, installation: Installation, by: Account, added: Repo[], removed: Repo[]): void {
  hub.webhooks.send("installation_repositories", {
    action: added.length > 0 ? "added" : "removed",
    installation: installationShape(hub, installation),
    repository_selection: installation.repos === "all" ? "all" : "selected",
    repositories_added: added.map(briefRepoShape),
    repositories_removed: removed.map(briefRepoShape),
    requester: null,
    sender: userShape(hub, by),
  });
}
