import { type Call, page, type Router } from "../http/router.ts";
import { covers, grantedRole } from "../model/access.ts";
import { ApiError, found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import type { Account, Installation, Org, Repo } from "../model/types.ts";
import { fullTeamShape, installationShape, orgShape, permissionsShape } from "../shapes/accounts.ts";
import { repoShape } from "../shapes/repos.ts";

/** What a person can reach. A repo that is merely public is not listed. */
export function userRoutes(api: Router, hub: Hub): void {
  const orgs = (): Org[] => hub.accounts.filter((account): account is Org => account.type === "Organization");
  const granted = (installation: Installation, account: Account): Repo[] =>
    [...hub.repos.values()].filter((repo) => covers(installation, repo) && grantedRole(repo, account) !== "none");
  const installations = (call: Call): Installation[] => {
    const account = personOf(call);
    if (!call.caller.app)
      throw new ApiError(
        403,
        "You must authenticate with an access token authorized to a GitHub App in order to list installations",
      );
    return hub.installations.filter((one) => one.app === call.caller.app && granted(one, account).length > 0);
  };

  api.route("GET /user/installations", (call) => {
    const all = installations(call);
    return page(
      call,
      all,
      (one) => installationShape(hub, one),
      (rows) => ({ total_count: all.length, installations: rows }),
    );
  });

  api.route("GET /user/installations/{installation_id}/repositories", (call) => {
    const { account } = call.caller;
    const repos = granted(
      found(installations(call).find(({ id }) => String(id) === call.param("installation_id"))),
      account,
    );
    return page(
      call,
      repos,
      (repo) => ({ ...repoShape(hub, repo), permissions: permissionsShape(grantedRole(repo, account)) }),
      (repositories) => ({ total_count: repos.length, repositories }),
    );
  });

  api.route("GET /user/repos", (call) => {
    const account = personOf(call);
    const repos = [...hub.repos.values()].filter((repo) => grantedRole(repo, account) !== "none");
    return page(call, repos, (repo) => ({
      ...repoShape(hub, repo),
      permissions: permissionsShape(grantedRole(repo, account)),
    }));
  });

  api.route("GET /user/orgs", (call) => {
    const account = personOf(call);
    return page(
      call,
      orgs().filter(({ members }) => members.has(account)),
      (org) => orgShape(hub, org),
    );
  });

  // Only the teams that the person is in directly.
  api.route("GET /user/teams", (call) => {
    const account = personOf(call);
    const teams = orgs().flatMap((org) => org.teams);
    return page(
      call,
      teams.filter(({ members }) => members.get(account) === "active"),
      (team) => fullTeamShape(hub, team),
    );
  });
}

function personOf({ caller }: Call): Account {
  if (caller.installation) throw new ApiError(403, "Resource not accessible by integration");
  return caller.account;
}
