import { atLeast } from "../model/access.ts";
import { ORG } from "../model/cast.ts";
import { found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import type { Account, App, Installation, Role, Team } from "../model/types.ts";
import { nodeId, urls } from "./common.ts";

const EPOCH = "2020-01-01T00:00:00Z";

export function emailOf({ id, login }: Account): string {
  return `${id}+${login}@users.noreply.github.com`;
}

export function accountByEmail(hub: Hub, email: string): Account | undefined {
  return hub.account(/^(?:\d+\+)?(.+)@users\.noreply\.github\.com$/.exec(email)?.[1]);
}

export function accountNodeId({ type, id }: Account): string {
  return nodeId({ User: "U", Bot: "BOT", Organization: "O" }[type], id);
}

export function userShape(hub: Hub, account: Account) {
  const url = `${hub.url}/users/${encodeURIComponent(account.login)}`;
  return {
    login: account.login,
    id: account.id,
    node_id: accountNodeId(account),
    avatar_url: `${hub.url}/avatars/u/${account.id}`,
    gravatar_id: "",
    url,
    html_url: `${hub.url}/${account.type === "Bot" ? "apps/" : ""}${account.login.replace("[bot]", "")}`,
    ...urls(url, {
      followers: "followers",
      following: "following{/other_user}",
      gists: "gists{/gist_id}",
      starred: "starred{/owner}{/repo}",
      subscriptions: "subscriptions",
      organizations: "orgs",
      repos: "repos",
      events: "events{/privacy}",
      received_events: "received_events",
    }),
    type: account.type,
    user_view_type: "public",
    site_admin: false,
  };
}

export function optionalUser(hub: Hub, account: Account | undefined) {
  return account ? userShape(hub, account) : null;
}

export function profileShape(hub: Hub, account: Account) {
  const blank = { name: null, company: null, blog: "", location: null, email: null, hireable: null, bio: null };
  const counts = { public_repos: 0, public_gists: 0, followers: 0, following: 0 };
  return { ...userShape(hub, account), ...blank, ...counts, created_at: EPOCH, updated_at: EPOCH };
}

export function orgShape(hub: Hub, org: Account) {
  const url = `${hub.url}/orgs/${org.login}`;
  return {
    login: org.login,
    id: org.id,
    node_id: accountNodeId(org),
    url,
    ...urls(url, { repos: "repos", events: "events", hooks: "hooks", issues: "issues" }),
    ...urls(url, { members: "members{/member}", public_members: "public_members{/member}" }),
    avatar_url: `${hub.url}/avatars/u/${org.id}`,
    description: null,
  };
}

export function teamShape(hub: Hub, team: Team): Record<string, unknown> {
  const url = `${hub.url}/orgs/${team.org.login}/teams/${team.slug}`;
  return {
    id: team.id,
    node_id: nodeId("T", team.id),
    name: team.name,
    slug: team.slug,
    type: "organization",
    description: null,
    privacy: "closed",
    notification_setting: "notifications_enabled",
    permission: "pull",
    url,
    html_url: url,
    ...urls(url, { members: "members{/member}", repositories: "repos" }),
    parent: team.parent ? teamShape(hub, team.parent) : null,
  };
}

export function permissionsShape(role: Role) {
  const has = (least: Role): boolean => atLeast(role, least);
  return {
    admin: has("admin"),
    maintain: has("maintain"),
    push: has("write"),
    triage: has("triage"),
    pull: has("read"),
  };
}

export function appShape(hub: Hub, app: App) {
  return {
    id: app.id,
    slug: app.slug,
    node_id: nodeId("A", app.id),
    client_id: app === hub.app ? hub.credentials.clientId : `Iv23li${app.id}`,
    owner: userShape(hub, found(hub.org(ORG))),
    name: app.name,
    description: "",
    external_url: `${hub.url}/apps/${app.slug}`,
    html_url: `${hub.url}/apps/${app.slug}`,
    created_at: EPOCH,
    updated_at: EPOCH,
    permissions: app.permissions,
    events: app.events,
  };
}

export function installationShape(hub: Hub, { id, app, account, repos, createdAt, suspended }: Installation) {
  return {
    id,
    account: userShape(hub, account),
    repository_selection: repos === "all" ? "all" : "selected",
    access_tokens_url: `${hub.url}/app/installations/${id}/access_tokens`,
    repositories_url: `${hub.url}/installation/repositories`,
    html_url: `${hub.url}/organizations/${account.login}/settings/installations/${id}`,
    app_id: app.id,
    app_slug: app.slug,
    target_id: account.id,
    target_type: account.type,
    permissions: app.permissions,
    events: app.events,
    created_at: createdAt,
    updated_at: createdAt,
    single_file_name: null,
    suspended_by: optionalUser(hub, suspended?.by),
    suspended_at: suspended?.at ?? null,
  };
}

export function fullOrgShape(hub: Hub, org: Account) {
  const counts = { public_repos: 0, public_gists: 0, followers: 0, following: 0 };
  return {
    ...orgShape(hub, org),
    ...counts,
    ...{ html_url: `${hub.url}/${org.login}`, type: org.type, created_at: EPOCH, updated_at: EPOCH, archived_at: null },
    ...{ has_organization_projects: false, has_repository_projects: false },
  };
}

export function fullTeamShape(hub: Hub, team: Team) {
  const counts = { members_count: team.members.size, repos_count: team.repos.size };
  const organization = fullOrgShape(hub, team.org);
  return { ...teamShape(hub, team), ...counts, organization, created_at: EPOCH, updated_at: EPOCH };
}
