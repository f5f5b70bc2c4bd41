import { ApiError } from "./errors.ts";
import type { Account, Caller, Installation, Org, Repo, Role, Team } from "./types.ts";

const ROLES: Role[] = ["none", "read", "triage", "write", "maintain", "admin"];

/** An app needs one of the permissions, as in `issues|pull_requests:write`. A person needs the role. */
export type Need = string | { app: string; role: Role };

export function atLeast(role: Role, least: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(least);
}

export function orgOf(repo: Repo): Org | undefined {
  return repo.owner.type === "Organization" ? (repo.owner as Org) : undefined;
}

/** Members of child teams count. */
export function teamMembers(team: Team): Account[] {
  const own = [...team.members].filter(([, state]) => state === "active").map(([account]) => account);
  const children = team.org.teams.filter(({ parent }) => parent === team);
  return [...new Set([...own, ...children.flatMap(teamMembers)])];
}

/** What someone was given, leaving out what a public repo gives everyone. */
export function grantedRole(repo: Repo, account: Account): Role {
  const org = orgOf(repo);
  if (repo.owner === account || org?.members.get(account) === "admin") return "admin";
  const teams = (org?.teams ?? []).filter((team) => team.repos.has(repo) && teamMembers(team).includes(account));
  const roles = [repo.collaborators.get(account), ...teams.map((team) => team.repos.get(repo))];
  return ROLES.findLast((role) => roles.includes(role)) ?? "none";
}

export function roleOf(repo: Repo, account: Account): Role {
  const role = grantedRole(repo, account);
  return role === "none" && !repo.private ? "read" : role;
}

export function covers(installation: Installation, repo: Repo): boolean {
  return installation.account === repo.owner && (installation.repos === "all" || installation.repos.has(repo));
}

export function canSee(caller: Caller, repo: Repo): boolean {
  if (!repo.private) return true;
  return caller.installation ? covers(caller.installation, repo) : roleOf(repo, caller.account) !== "none";
}

export function demandPermission({ app }: Caller, need: string): void {
  const [names = "", level] = need.split(":");
  const held = names.split("|").map((name) => app?.permissions[name]);
  if (app && !held.some((one) => one === "write" || one === level)) {
    throw new ApiError(403, "Resource not accessible by integration");
  }
}

export function demand(caller: Caller, repo: Repo, need: Need): void {
  if (!canSee(caller, repo)) throw new ApiError(404, "Not Found");
  const { app, role } = typeof need === "string" ? { app: need, role: usualRole(need) } : need;
  demandPermission(caller, app);
  if (caller.installation) {
    if (covers(caller.installation, repo) || (role === "read" && app.endsWith(":read"))) return;
    throw new ApiError(403, "Resource not accessible by integration");
  }
  if (atLeast(roleOf(repo, caller.account), role)) return;
  // GitHub hides most routes from those who may not use them.
  throw role === "triage" ? new ApiError(403, "Must have admin rights to Repository.") : new ApiError(404, "Not Found");
}

/** An installation has already shown its permission; a person needs the role. */
export function acts(caller: Caller, repo: Repo, role: Role): boolean {
  return caller.installation ? covers(caller.installation, repo) : atLeast(roleOf(repo, caller.account), role);
}

function usualRole(need: string): Role {
  if (need.startsWith("administration")) return "admin";
  return need.endsWith(":write") ? "write" : "read";
}
