import { z } from "zod";
import { advanceQueue } from "../actions/queue.ts";
import { created, input, page, type Router } from "../http/router.ts";
import type { Hub } from "../model/hub.ts";
import { statusShape } from "../shapes/checks.ts";
import { apiUrl } from "../shapes/common.ts";
import { repoShape } from "../shapes/repos.ts";
import { commitAt } from "./commits.ts";

const STATUS = z.object({
  state: z.enum(["error", "failure", "pending", "success"]),
  context: z.string().default("default"),
  description: z.string().max(140).nullable().default(null),
  target_url: z.string().nullable().default(null),
});

export function statusRoutes(api: Router, hub: Hub): void {
  api.repo("POST /statuses/{sha}", "statuses:write", (call) => {
    const { repo, caller } = call;
    const [sha, { target_url: targetUrl, ...fields }] = [commitAt(repo, call.param("sha")), input(call, STATUS)];
    const by = { creator: caller.account, app: caller.installation?.app };
    const status = { id: hub.nextId(), ...fields, ...by, targetUrl, createdAt: hub.timestamp() };
    repo.statuses.set(sha, [...(repo.statuses.get(sha) ?? []), status]);
    advanceQueue(hub, repo);
    return created(statusShape(hub, repo, sha, status));
  });

  for (const path of ["/commits/{ref*}/statuses", "/statuses/{ref*}"]) {
    api.repo(`GET ${path}`, "statuses:read", (call) => {
      const sha = commitAt(call.repo, call.param("ref"));
      return page(call, call.repo.statuses.get(sha)?.toReversed() ?? [], (one) =>
        statusShape(hub, call.repo, sha, one),
      );
    });
  }

  api.repo("GET /commits/{ref*}/status", "statuses:read", ({ repo, param }) => {
    const sha = commitAt(repo, param("ref"));
    const latest = [...new Map(repo.statuses.get(sha)?.map((status) => [status.context, status])).values()];
    const has = (...states: string[]): boolean => latest.some(({ state }) => states.includes(state));
    const commit_url = `${apiUrl(hub, repo)}/commits/${sha}`;
    return {
      state: has("error", "failure") ? "failure" : has("pending") || latest.length === 0 ? "pending" : "success",
      statuses: latest.map((status) => statusShape(hub, repo, sha, status)),
      ...{ sha, total_count: latest.length, repository: repoShape(hub, repo), commit_url, url: `${commit_url}/status` },
    };
  });
}
