import { isDeepStrictEqual } from "node:util";
import { looksLikeHandle } from "../../core/approval/target.ts";
import { personOf } from "../../github/actors.ts";
import { hasOpenRequest } from "../../store/requests.ts";
import { commandInputs, readComment, type Written } from "../commands/inputs.ts";
import { type NotRead, parseCommands, type Typed, wordsOf } from "../commands/parse.ts";
import { type SharedInput, THREAD } from "../inputs.ts";
import { ofRepo, sendInput } from "../subjects.ts";
import { goneKey } from "../thread/announced.ts";
import type { EventHandlers, RepoArrival } from "./handlers.ts";

export const threadEvents: EventHandlers = {
  async pull_request_review({ action, review, pull_request: pull }, arrival) {
    const state = (["approved", "changes_requested"] as const).find((name) => name === review.state.toLowerCase());
    if (action === "dismissed")
      return sendToThread(arrival, pull.number, { kind: "activity" }, goneKey(review.node_id));
    if (action !== "submitted") return;
    const { id, node_id: nodeId, user, submitted_at, commit_id: sha } = review;
    const written = { id: Number(id), nodeId, by: personOf(user), at: Date.parse(submitted_at ?? "") };
    if (state)
      await sendToThread(arrival, pull.number, { kind: "review", review: { ...written, state, sha } }, `review:${id}`);

    const typed = state ? parseCommands(review.body ?? "") : readComment(arrival, written, review.body ?? "");
    const isImplied = ({ name, rest }: Typed): boolean =>
      state === "approved"
        ? name === "approve" && wordsOf(rest).every(looksLikeHandle)
        : state === "changes_requested" && name === "deny";
    const meant = "why" in typed ? typed.meant : undefined;
    if ("why" in typed ? !meant : typed.every(isImplied)) return;
    const why = "it is in the text of a review";
    await refuseCommand(arrival, pull.number, written, { why, meant }, `review:${id}:text`);
  },

  async issues({ action, issue }, arrival) {
    // Nobody can answer in an issue that is gone, so its thread's job has to end what waits there.
    const isGone = action === "deleted" || action === "transferred";
    if (isGone && (await hasOpenRequest(arrival.db, arrival.repo.id, issue.number)))
      await sendToThread(arrival, issue.number, { kind: "activity" }, goneKey("thread"));
  },

  async issue_comment(payload, arrival) {
    const { action, comment, issue, sender } = payload;
    const ours = comment.performed_via_github_app?.id === arrival.config.appId && comment.user?.type === "Bot";
    const key = action === "deleted" ? goneKey(comment.node_id) : arrival.deliveryId;
    if (ours) {
      const isTampering = action !== "created" && sender.id !== comment.user?.id;
      return isTampering ? sendToThread(arrival, issue.number, { kind: "activity" }, key) : undefined;
    }

    const now = parseCommands(comment.body);
    const before = action === "edited" ? parseCommands(payload.changes.body?.from ?? comment.body) : now;
    const { id, node_id: nodeId, user, created_at } = comment;
    const written = { id: Number(id), nodeId, by: personOf(user), at: Date.parse(created_at) };
    if (action === "created") {
      const viaApp = Boolean(comment.performed_via_github_app);
      for (const input of commandInputs(written, readComment(arrival, written, comment.body), viaApp)) {
        await sendToThread(arrival, issue.number, input, input.attempt.source);
      }
      return;
    }
    if (!isDeepStrictEqual(now, []) && !isDeepStrictEqual(now, before)) {
      const edit = { ...written, by: personOf(sender) };
      await refuseCommand(arrival, issue.number, edit, { why: "an edit never makes a command" }, `edit:${comment.id}`);
    }
    // The comment may have held a yes. Any edit withdraws that yes, whatever the new text says.
    if (!isDeepStrictEqual(before, [])) await sendToThread(arrival, issue.number, { kind: "activity" }, key);
  },
};

/** Queues a reply that says why text that looks like a command was not run. */
async function refuseCommand(
  arrival: RepoArrival,
  thread: number,
  text: Written,
  why: NotRead,
  key: string,
): Promise<void> {
  for (const input of commandInputs({ ...text, nodeId: "" }, why, false))
    await sendToThread(arrival, thread, input, key);
}

export function sendToThread(
  arrival: RepoArrival,
  thread: number,
  input: SharedInput,
  key = arrival.deliveryId,
): Promise<void> {
  return sendInput(arrival, ofRepo(THREAD, arrival.repo, thread), key, input);
}
