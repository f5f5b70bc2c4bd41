import { z } from "zod";
import { changeOf, moveRefs } from "../actions/refs.ts";
import { resolveCommit } from "../git/names.ts";
import { created, input, type Router } from "../http/router.ts";
import { invalid } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { userShape } from "../shapes/accounts.ts";
import { apiUrl, encodePath, nodeId, webUrl } from "../shapes/common.ts";

const RELEASE = z.object({
  tag_name: z.string(),
  target_commitish: z.string().optional(),
  name: z.string().nullable().default(null),
});

/** Releases are not kept. They matter here as one more way to make a tag. */
export function releaseRoutes(api: Router, hub: Hub): void {
  api.repo("POST /releases", "contents:write", (call) => {
    const { repo, caller } = call;
    const { tag_name, name, target_commitish = repo.defaultBranch } = input(call, RELEASE);
    const [ref, sha] = [`refs/tags/${tag_name}`, resolveCommit(repo, target_commitish)];
    if (!sha) throw invalid("Release", "target_commitish");
    if (!repo.refs.has(ref)) moveRefs(hub, repo, caller, [changeOf(repo, ref, sha)]);
    const id = hub.nextId();
    const url = `${apiUrl(hub, repo)}/releases/${id}`;
    return created({
      ...{ id, node_id: nodeId("RE", id), tag_name, target_commitish, name, draft: false, prerelease: false },
      ...{ url, assets_url: `${url}/assets`, upload_url: `${url}/assets{?name,label}`, assets: [] },
      ...{ created_at: hub.timestamp(), published_at: hub.timestamp(), tarball_url: null, zipball_url: null },
      html_url: `${webUrl(hub, repo)}/releases/tag/${encodePath(tag_name)}`,
      author: userShape(hub, caller.account),
    });
  });
}
