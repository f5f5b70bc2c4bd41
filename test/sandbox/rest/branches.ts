import { z } from "zod";
import { commitMerge } from "../actions/commits.ts";
import { applyRefs, changeOf, moveRefs, refusalOf, violationMessage } from "../actions/refs.ts";
import { rulesetsOn } from "../actions/rulesets.ts";
import { violations } from "../actions/violations.ts";
import { peel } from "../git/commits.ts";
import { isAncestor } from "../git/history.ts";
import { branchRef, refsUnder, resolveCommit, shortName, tipOf } from "../git/names.ts";
import { NO_SHA } from "../git/objects.ts";
import { created, input, NO_CONTENT, page, type Router } from "../http/router.ts";
import { demand } from "../model/access.ts";
import { ApiError, found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { openPulls, type Repo } from "../model/types.ts";
import { commitShape } from "../shapes/commits.ts";
import { apiUrl, encodePath, nodeId, webUrl } from "../shapes/common.ts";

const MERGE = z.object({ base: z.string(), head: z.string(), commit_message: z.string().optional() });

export function branchRoutes(api: Router, hub: Hub): void {
  const link = (repo: Repo, sha: string) => ({ sha, url: `${apiUrl(hub, repo)}/commits/${sha}` });
  const brief = (repo: Repo, ref: string, sha: string) => ({
    name: shortName(ref),
    commit: link(repo, sha),
    protected: rulesetsOn(repo, ref).length > 0,
  });
  const shape = (repo: Repo, branch: string): object => {
    const sha = found(tipOf(repo, branch), "Branch not found");
    const self = `${apiUrl(hub, repo)}/branches/${encodePath(branch)}`;
    return {
      ...brief(repo, branchRef(branch), sha),
      commit: commitShape(hub, repo, sha),
      _links: { self, html: `${webUrl(hub, repo)}/tree/${encodePath(branch)}` },
      protection: { enabled: false },
      protection_url: `${self}/protection`,
    };
  };

  api.repo("GET /branches", "contents:read", (call) =>
    page(call, refsUnder(call.repo, "refs/heads/"), ([ref, sha]) => brief(call.repo, ref, sha)),
  );

  // Classic branch protection is not modelled, so no branch has any.
  for (const method of ["GET", "DELETE"]) {
    api.repo(`${method} /branches/{branch*}/protection`, "administration:read", () =>
      found(null, "Branch not protected"),
    );
  }

  api.repo("GET /branches/{branch*}", "contents:read", ({ repo, param }) => shape(repo, param("branch")));

  api.repo("POST /branches/{branch*}/rename", "contents:write", (call) => {
    const { repo, caller } = call;
    const [old, { new_name: name }] = [call.param("branch"), input(call, z.object({ new_name: z.string() }))];
    const sha = found(tipOf(repo, old), "Branch not found");
    if (old === repo.defaultBranch) demand(caller, repo, "administration:write");
    const creation = { ref: branchRef(name), before: NO_SHA, after: sha };
    const deletion = changeOf(repo, branchRef(old), NO_SHA);
    const broken = violations(repo, caller, deletion);
    const problem = broken.length > 0 ? violationMessage(broken) : refusalOf(repo, caller, creation)?.reason;
    if (problem) throw new ApiError(422, problem);
    for (const pull of openPulls(repo)) if (pull.base === old) pull.base = name;
    const wasDefault = old === repo.defaultBranch;
    if (wasDefault) repo.defaultBranch = name;
    applyRefs(hub, repo, caller, [creation, deletion]);
    const changes = { default_branch: { from: old } };
    if (wasDefault) hub.emit("repository", repo, caller.account, { action: "edited", changes });
    return created(shape(repo, name));
  });

  api.repo("POST /merges", "contents:write", (call) => {
    const { repo, caller } = call;
    const { base, head, commit_message = `Merge ${head} into ${base}` } = input(call, MERGE);
    const ours = found(tipOf(repo, base), "Base does not exist");
    const theirs = found(resolveCommit(repo, head), "Head does not exist");
    if (isAncestor(repo.objects, theirs, ours)) return NO_CONTENT;
    const sha = found(commitMerge(hub, repo, caller.account, ours, theirs, commit_message), "Merge conflict", 409);
    moveRefs(hub, repo, caller, [changeOf(repo, branchRef(base), sha)], 409);
    return created(commitShape(hub, repo, sha));
  });

  api.repo("GET /tags", "contents:read", (call) =>
    page(call, refsUnder(call.repo, "refs/tags/").reverse(), ([ref, sha]) => ({
      name: shortName(ref),
      node_id: nodeId("REF", call.repo.id, ref),
      commit: link(call.repo, peel(call.repo.objects, sha)),
      zipball_url: `${apiUrl(hub, call.repo)}/zipball/${encodePath(ref)}`,
      tarball_url: `${apiUrl(hub, call.repo)}/tarball/${encodePath(ref)}`,
    })),
  );
}
