import { z } from "zod";
import { ROLES } from "../../core/approval/person.ts";

// `forgetUnsentPushes` finds the subjects of Web Push by the prefix `push-`.

/** The job that requests reviews from, or mentions, the people whom a request's rules name. */
export const ASK_ON_GITHUB = { name: "ask-on-github", input: z.never() };

/** The job that works out who gets a push notice or a reminder for a request. */
export const PUSH_REQUEST = { name: "push-request", input: z.never() };

/** The job that queues push notices of a repo's breaches for its admins. `text` is Markdown. */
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

/** The job that sends to one push service. Each service has its own, so that a slow one delays no other. */
export const PUSH_SERVICE = { name: "push-service", input: QueuedPush };
