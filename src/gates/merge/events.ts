import type { EventHandlers } from "../../engine/events/handlers.ts";
import { sendToThread } from "../../engine/events/threads.ts";
import type { ClickInput } from "../../engine/inputs.ts";
import { enqueue, ofRepo, sendInput } from "../../engine/subjects.ts";
import { personOf } from "../../github/actors.ts";
import { ticketOf } from "../../github/checks.ts";
import { enqueuePulls, mergeRequests } from "../shared/merge-requests.ts";
import { requestsInto } from "./base-moves.ts";
import { MERGE_QUEUE, type PullInput } from "./inputs.ts";

const MOVES_A_PULL = ["opened", "reopened", "synchronize", "stacked"];

const CHANGES_ITS_CARD = [
  "closed",
  "edited",
  "labeled",
  "unlabeled",
  "assigned",
  "ready_for_review",
  "converted_to_draft",
];

export const mergeEvents: EventHandlers = {
  async pull_request(payload, arrival) {
    const { action, pull_request: pull, sender } = payload;
    if (MOVES_A_PULL.includes(action) || (action === "edited" && payload.changes.base)) {
      const stacked = Boolean((pull as { stack?: unknown }).stack);
      const push = action === "synchronize" ? { pusher: sender.id, earlier: payload.before } : {};
      const { head, base } = pull;
      const input: PullInput = { kind: "pull", head: head.sha, base: base.ref, baseSha: base.sha, stacked, ...push };
      await sendToThread(arrival, pull.number, input);
    } else if (CHANGES_ITS_CARD.includes(action)) {
      await sendToThread(arrival, pull.number, { kind: "activity" });
    }
  },

  async check_run(payload, arrival) {
    const { action, check_run: run, sender } = payload;
    if ((action !== "requested_action" && action !== "rerequested") || run.app?.id !== arrival.config.appId) return;
    const { thread, requestId, token } = ticketOf(run.external_id) ?? {};
    if (thread === undefined) return enqueue(arrival, [ofRepo(MERGE_QUEUE, arrival.repo)]);

    const button = action === "requested_action" ? payload.requested_action?.identifier : undefined;
    const says = button === "approve" ? "yes" : button === "deny" ? "no" : undefined;
    if (!says || !requestId || !token) return sendToThread(arrival, thread, { kind: "recheck" });
    const attempt = {
      source: `button:${arrival.deliveryId}`,
      by: personOf(sender),
      via: "button",
      // GitHub gives no time for a button press. The thread's job converts this one to GitHub's clock.
      at: Date.now(),
    } as const;
    const click: ClickInput = { kind: "click", says, attempt, requestId, token, names: [] };
    await sendToThread(arrival, thread, click);
  },

  async check_suite({ action, check_suite: suite }, arrival) {
    if (action !== "rerequested" || suite.app.id !== arrival.config.appId) return;
    for (const { thread } of await mergeRequests.forSha(arrival.db, arrival.repo.id, suite.head_sha)) {
      await sendToThread(arrival, thread, { kind: "recheck" });
    }
  },

  async merge_group({ action, merge_group: group }, arrival) {
    const queue = ofRepo(MERGE_QUEUE, arrival.repo);
    if (action !== "checks_requested") return enqueue(arrival, [queue]);
    const base = group.base_ref.replace(/^refs\/heads\//, "");
    const { head_sha: sha, head_ref: ref } = group;
    await sendInput(arrival, queue, arrival.deliveryId, { kind: "group", sha, ref, base });
  },

  // A base that was rewound makes each pull request into it a bigger change than the one that was approved.
  async push({ forced, ref }, arrival) {
    if (!forced) return;
    await enqueuePulls(arrival, arrival.repo, await requestsInto(arrival.db, arrival.repo, ref));
  },
};
