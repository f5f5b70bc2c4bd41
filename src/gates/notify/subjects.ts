import { z } from "zod";
import { ROLES } from "../../core/approval/person.ts";

// `forgetUnsentPushes` finds the subjects of Web Push by the prefix `push-`.

/** A request's review requests and mentions. */
export const ASK_ON_GITHUB = { name: "ask-on-github", input: z.never() };

/** A request's notices and reminders: works out who gets one. */
export const PUSH_REQUEST = { name: "push-request", input: z.never() };

/** A repo's breaches, for its admins. `text` is Markdown. */
export const PUSH_BREACHES = {
  name: "push-breaches",
  input: z.object({ kind: z.literal("breach"), text: z.string() }),
};

/** What a device shows, as plain text, and the path of the page that a tap opens. */
export const Notice = z.object({ title: z.string(), body: z.string(), path: z.string() });
export type Notice = z.infer<typeof Notice>;

/** What must still be true when a notice is sent: the person has this role, and the request still waits. */
export const SendCondition = z.object({
  repoId: z.number(),
  login: z.string(),
  role: z.enum(ROLES),
  requestId: z.string().optional(),
});
export type SendCondition = z.infer<typeof SendCondition>;

export const QueuedPush = z.object({
  kind: z.literal("push"),
  deviceId: z.string(),
  userId: z.number(),
  notice: Notice,
  condition: SendCondition.optional(),
  /** When it was queued, just after its condition was checked. */
  at: z.number(),
  /** A try has failed, and the next one is not due before this time on the server's clock. */
  retryAt: z.number().optional(),
});
export type QueuedPush = z.infer<typeof QueuedPush>;

/** The notices that wait for one push service, so that a slow service holds one worker and delays no other. */
export const PUSH_SERVICE = { name: "push-service", input: QueuedPush };
