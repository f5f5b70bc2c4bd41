import { z } from "zod";
import { input, NO_CONTENT, page, type RepoCall, type Router } from "../http/router.ts";
import { atLeast, grantedRole, orgOf, roleOf } from "../model/access.ts";
import { found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import type { Account, Repo, Role, Team } from "../model/types.ts";
import { permissionsShape, teamShape, userShape } from "../shapes/accounts.ts";

const ROLE_NAMES = {
  pull: "read",
  read: "read",
  triage: "triage",
  push: "write",
  write: "write",
  maintain: "maintain",
  admin: "admin",
} as const;
const FOLDED: Partial<Record<Role, Role>> = { maintain: "write", triage: "read" };
const READ = { app: "metadata:read", role: "write" } as const;

export const GRANT = z.object({
  permission: z
    .enum(["pull", "read", "triage", "push", "write", "maintain", "admin"])
    .default("push")
    .transform((name) => ROLE_NAMES[name]),
});

export function collaboratorRoutes(api: Router, hub: Hub): void {
  const userAt = ({ param }: RepoCall) => found(hub.account(param("username")), `${param("username")} is not a user`);
  const shape = (repo: Repo, account: Account) => {
    const role = roleOf(repo, account);
    return { ...userShape(hub, account), permissions: permissionsShape(role), role_name: role === "none" ? "" : role };
  };

  api.repo("GET /collaborators", READ, (call) => {
    const least = ROLE_NAMES[call.query.permission as keyof typeof ROLE_NAMES] ?? "read";
    const people = hub.accounts.filter((one) => one.type === "User" && atLeast(grantedRole(call.repo, one), least));
    return page(call, people, (account) => shape(call.repo, account));
  });

  api.repo("GET /collaborators/{username}", READ, (call) =>
    found(grantedRole(call.repo, userAt(call)) === "none" ? undefined : NO_CONTENT),
  );

  api.repo("GET /collaborators/{username}/permission", READ, (call) => {
    const [role, user] = [roleOf(call.repo, userAt(call)), shape(call.repo, userAt(call))];
    return { permission: FOLDED[role] ?? role, role_name: user.role_name, user };
  });

  api.repo("GET /teams", "administration:read", (call) => {
    const teams = (orgOf(call.repo)?.teams ?? []).filter(({ repos }) => repos.has(call.repo));
    const permission = (team: Team) =>
      Object.entries(ROLE_NAMES).find(([, role]) => role === team.repos.get(call.repo))?.[0];
    return page(call, teams, (team) => ({ ...teamShape(hub, team), permission: permission(team) }));
  });

  // Invitations are not modelled: access starts at once, as it does for a member of the org.
  api.repo("GET /invitations", "administration:read", () => []);

  api.repo("PUT /collaborators/{username}", "administration:write", (call) => {
    const [{ repo, caller }, account, { permission: to }] = [call, userAt(call), input(call, GRANT)];
    const from = repo.collaborators.get(account);
    repo.collaborators.set(account, to);
    const change = from ? { action: "edited", changes: { permission: { from, to } } } : { action: "added" };
    if (from !== to) hub.emit("member", repo, caller.account, { ...change, member: userShape(hub, account) });
    return NO_CONTENT;
  });

  api.repo("DELETE /collaborators/{username}", "administration:write", (call) => {
    const [{ repo, caller }, account] = [call, userAt(call)];
    const payload = { action: "removed", member: userShape(hub, account) };
    if (repo.collaborators.delete(account)) hub.emit("member", repo, caller.account, payload);
    return NO_CONTENT;
  });
}
