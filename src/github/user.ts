import { Octokit } from "@octokit/rest";
import type { Person, Role } from "../core/approval/person.ts";
import type { ShownCommits } from "../core/cards/view.ts";
import type { Repo } from "../core/repo.ts";
import { roleOf } from "./access.ts";
import { personOf } from "./actors.ts";
import { at } from "./address.ts";
import { type ChangeDetails, readChangeDetails } from "./change-details.ts";
import { isRefusal, NO_LOG, orAbsent, tolerate } from "./errors.ts";
import { API_VERSION } from "./transport.ts";

const TIMEOUT_MS = 15_000;
const PAGE = 100;
const PAGES_AT_ONCE = 10;

/** GitHub, as the person who signed in. It shows only what both they and the app may see. */
export class UserApi {
  readonly #rest: Octokit;

  constructor(apiUrl: string, token: string) {
    this.#rest = new Octokit({ auth: token, baseUrl: apiUrl, log: NO_LOG });
    this.#rest.hook.before("request", (options) => {
      options.headers["x-github-api-version"] = API_VERSION;
      options.request = { signal: AbortSignal.timeout(TIMEOUT_MS), ...options.request };
    });
  }

  async person(): Promise<Person> {
    return personOf((await this.#rest.users.getAuthenticated()).data);
  }

  /** Their role in one repo, and GitHub's clock. */
  async roleIn(repo: Repo): Promise<{ role: Role; now: number }> {
    const reply = await orAbsent(this.#rest.repos.get(at(repo)));
    // After a rename, the old name may be another repo's.
    const role = reply && Number(reply.data.id) === repo.id ? roleOf(reply.data.permissions) : "none";
    return { role, now: Date.parse(reply?.headers.date ?? "") || Date.now() };
  }

  /** Never fails: a part that GitHub does not give is marked as unread. */
  changeDetails(repo: Repo, change: ShownCommits): Promise<ChangeDetails> {
    return readChangeDetails(this.#rest, repo, change);
  }

  /** Their role in each repo that has the app, by the repo's id, and the accounts where the app is suspended. */
  async roles(): Promise<{ roles: [number, Role][]; suspended: string[] }> {
    const { apps } = this.#rest;
    const installations = await this.#rest.paginate(apps.listInstallationsForAuthenticatedUser, { per_page: PAGE });
    const roles: [number, Role][][] = [];
    const suspended: string[] = [];
    for (const { id, account, suspended_at } of installations) {
      if (!suspended_at) roles.push(await this.#rolesUnder(Number(id)));
      else if (account) suspended.push("login" in account ? account.login : account.slug);
    }
    return { roles: roles.flat(), suspended };
  }

  /** As `org/slug` in lower case. A member of a team counts as one of each team above it, which GitHub does not list. */
  async teams(): Promise<string[]> {
    const own = await this.#rest.paginate(this.#rest.teams.listForAuthenticatedUser, { per_page: PAGE });
    const names = new Set(own.map(({ organization, slug }) => `${organization.login}/${slug}`.toLowerCase()));
    for (const team of own) {
      const org = team.organization.login;
      let above = team.parent?.slug;
      while (above && !names.has(`${org}/${above}`.toLowerCase())) {
        names.add(`${org}/${above}`.toLowerCase());
        above = (await orAbsent(this.#rest.teams.getByName({ org, team_slug: above })))?.data.parent?.slug;
      }
    }
    return [...names];
  }

  /** The id of the org that has this login now, if the person is one of its owners. */
  async ownedOrgId(org: string, { id, login: username }: Person): Promise<number | undefined> {
    const data = (await tolerate(this.#rest.orgs.getMembershipForUser({ org, username }), isRefusal))?.data;
    const isOwner = data?.role === "admin" && data.state === "active" && Number(data.user?.id) === id;
    return isOwner ? Number(data.organization.id) : undefined;
  }

  async #rolesUnder(installation_id: number): Promise<[number, Role][]> {
    const roles: [number, Role][] = [];
    const read = async (page: number): Promise<number> => {
      const parameters = { installation_id, per_page: PAGE, page };
      const { data } = await this.#rest.apps.listInstallationReposForAuthenticatedUser(parameters);
      for (const { id, permissions } of data.repositories) roles.push([Number(id), roleOf(permissions)]);
      return Math.ceil(data.total_count / PAGE);
    };
    const pages = await read(1);
    for (let next = 2; next <= pages; next += PAGES_AT_ONCE) {
      await Promise.all(Array.from({ length: Math.min(PAGES_AT_ONCE, pages - next + 1) }, (_, i) => read(next + i)));
    }
    return roles;
  }
}
