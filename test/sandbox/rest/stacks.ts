import { randomUUID } from "node:crypto";
import { z } from "zod";
import { mergeStack } from "../actions/merging.ts";
import { stackPulls } from "../actions/pulls.ts";
import { enqueue } from "../actions/queue.ts";
import { rulesOn } from "../actions/rulesets.ts";
import { branchRef } from "../git/names.ts";
import { created, input, Reply, type RepoCall, type Router } from "../http/router.ts";
import { ApiError, found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import type { Pull } from "../model/types.ts";
import { apiUrl, nodeId } from "../shapes/common.ts";
import { minimalPullShape, simplePullShape } from "../shapes/pulls.ts";
import { MERGE, pullAt, pullOf } from "./pulls.ts";

const STACK = z.object({ pull_requests: z.array(z.int()).min(2).max(100) });
const ASYNC_MERGE = MERGE.extend({
  merge_action: z.enum(["default", "direct_merge", "merge_queue"]).default("default"),
});

/** Stacks, and the merge route that can take a stack or use a merge queue. */
export function stackRoutes(api: Router, hub: Hub): void {
  const results = new Map<string, object>();

  api.repo("POST /stacks", "pull_requests:write", (call) => {
    const pulls = input(call, STACK).pull_requests.map((number) => pullAt(call.repo, number));
    const { id, number, base } = stackPulls(hub, call.repo, call.caller.account, pulls);
    return created({
      ...{ id, number, node_id: nodeId("PRS", id), url: `${apiUrl(hub, call.repo)}/stacks/${number}` },
      ...{ base: { ref: base }, open: true, created_at: hub.timestamp() },
      pull_requests: pulls.map((pull) => ({ ...simplePullShape(hub, pull), ...minimalPullShape(hub, pull) })),
    });
  });

  // The work is done at once, but as on GitHub its result has to be fetched.
  api.repo("PUT /pulls/{pull_number}/merge-async", "contents:write", (call) => {
    const [pull, options, uuid] = [pullOf(call), input(call, ASYNC_MERGE), randomUUID()];
    if (pull.merged) return merged(pull.merged.sha);
    if (pull.state !== "open" || pull.draft) return new Reply(400, failed("Pull request is not ready to be merged"));
    const { merge_method = "default", merge_action, sha = pull.head } = options;
    results.set(`${pull.id} ${uuid}`, attempt(call, pull, options));
    const details = { message: "Merge request accepted", uuid, merge_method, merge_action, expected_head_sha: sha };
    return new Reply(202, { status: "pending", details });
  });

  api.repo("GET /pulls/{pull_number}/merge-async/{uuid}", "contents:write", (call) =>
    found(results.get(`${pullOf(call).id} ${call.param("uuid")}`)),
  );
}

function attempt({ hub, repo, caller }: RepoCall, pull: Pull, options: z.output<typeof ASYNC_MERGE>): object {
  const hasQueue = rulesOn(repo, branchRef(pull.base), "merge_queue").length > 0;
  const queues = options.merge_action === "default" ? hasQueue : options.merge_action === "merge_queue";
  try {
    if (!queues) return merged(mergeStack(hub, pull, caller, options));
    enqueue(hub, pull, caller);
    return { status: "enqueued", details: { message: "Pull request was added to the merge queue" } };
  } catch (error) {
    if (error instanceof ApiError) return failed(error.message);
    throw error;
  }
}

function merged(sha: string): object {
  return { status: "merged", details: { message: "Pull Request successfully merged", sha } };
}

function failed(message: string): object {
  return { status: "failed", details: { message } };
}
