import { z } from "zod";
import { created, input, page, type RepoCall, type Router } from "../http/router.ts";
import type { Hub } from "../model/hub.ts";
import { REACTIONS, type Reaction } from "../model/types.ts";
import { reactionShape } from "../shapes/issues.ts";
import { commentAt } from "./comments.ts";
import { issueAt, POST, READ } from "./issues.ts";

const TARGETS: Record<string, (call: RepoCall) => { reactions?: Reaction[] }> = {
  "/issues/{issue_number}/reactions": issueAt,
  "/issues/comments/{comment_id}/reactions": commentAt,
};

/** GitHub sends no webhook for a reaction. */
export function reactionRoutes(api: Router, hub: Hub): void {
  for (const [path, targetAt] of Object.entries(TARGETS)) {
    api.repo(`GET ${path}`, READ, (call) =>
      page(call, targetAt(call).reactions ?? [], (one) => reactionShape(hub, one)),
    );

    api.repo(`POST ${path}`, POST, (call) => {
      const [target, { content }] = [targetAt(call), input(call, z.object({ content: z.enum(REACTIONS) }))];
      const known = target.reactions?.find((one) => one.by === call.caller.account && one.content === content);
      if (known) return reactionShape(hub, known);
      const reaction = { id: hub.nextId(), by: call.caller.account, at: hub.timestamp(), content };
      target.reactions = [...(target.reactions ?? []), reaction];
      return created(reactionShape(hub, reaction));
    });
  }
}
