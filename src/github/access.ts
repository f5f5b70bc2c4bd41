import type { Person, Role } from "../core/approval/person.ts";
import type { Repo } from "../core/repo.ts";
import { personOf } from "./actors.ts";
import { at } from "./address.ts";
import type { Api } from "./api.ts";
import { orAbsent } from "./errors.ts";

/** The account that has this login now, and its role in the repo. */
export async function readAccess(
  api: Api,
  repo: Repo,
  login: string,
): Promise<{ person: Person; role: Role } | undefined> {
  const reply = await orAbsent(api.rest.repos.getCollaboratorPermissionLevel({ ...at(repo), username: login }));
  if (!reply) return undefined;
  // `permission` folds maintain into write. `role_name` is exact, but may name a custom role.
  const { permission, role_name, user } = reply.data;
  const maintains = role_name === "maintain" || user?.permissions?.maintain === true;
  const role =
    permission === "write" && maintains
      ? "maintain"
      : (["admin", "write", "read"] as const).find((name) => name === permission);
  return { person: personOf(user), role: role ?? "none" };
}

/** An account as it is now, unless it is gone. */
export async function readPerson(api: Api, id: number): Promise<Person | undefined> {
  const reply = await orAbsent(api.rest.users.getById({ account_id: id }));
  return reply && personOf(reply.data);
}

/** `team` is `org/slug`. An invitation is no membership. */
export async function isTeamMember(api: Api, team: string, login: string): Promise<boolean> {
  const reply = await orAbsent(api.rest.teams.getMembershipForUserInOrg({ ...teamAddress(team), username: login }));
  return reply?.data.state === "active";
}

/** Nobody, if the team is gone. */
export async function listTeamMembers(api: Api, team: string): Promise<Person[]> {
  const parameters = { ...teamAddress(team), per_page: 100 };
  const members = await orAbsent(api.rest.paginate(api.rest.teams.listMembersInOrg, parameters));
  return (members ?? []).map(personOf);
}

/** Everyone with access, directly or through a team or the org. */
export async function listCollaborators(api: Api, repo: Repo): Promise<{ person: Person; role: Role }[]> {
  const all = await api.rest.paginate(api.rest.repos.listCollaborators, { ...at(repo), per_page: 100 });
  return all.map((user) => ({ person: personOf(user), role: roleOf(user.permissions) }));
}

export async function listWriters(api: Api, repo: Repo): Promise<Person[]> {
  return (await listCollaborators(api, repo)).filter(({ role }) => role !== "read").map(({ person }) => person);
}

/** For a repo that GitHub shows to the person, so they can at least read it. */
export function roleOf(permissions: { admin?: boolean; maintain?: boolean; push?: boolean } | undefined): Role {
  return permissions?.admin ? "admin" : permissions?.maintain ? "maintain" : permissions?.push ? "write" : "read";
}

function teamAddress(team: string): { org: string; team_slug: string } {
  const [org = "", team_slug = ""] = team.split("/");
  return { org, team_slug };
}
