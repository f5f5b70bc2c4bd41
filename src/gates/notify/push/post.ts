import { DAY_MS } from "../../../core/time.ts";
import { postToSecretUrl } from "../../../engine/post-to-secret-url.ts";
import type { Services } from "../../../engine/services.ts";
import type { Device } from "../../../store/push-devices.ts";
import type { Notice } from "../subjects.ts";
import { vapidKeys } from "./keys.ts";

export type PushOutcome =
  | { is: "sent" | "gone" }
  /** `problem` completes "Its last notice was not delivered: …". */
  | { is: "refused"; problem: string }
  | { is: "failed"; problem: string; pauseMs?: number };

/** Encrypts a notice for one device, and posts it to the device's push service. Notices with one `tag` show as one. */
export async function postNotice(
  services: Services,
  device: Device,
  notice: Notice,
  tag: string,
): Promise<PushOutcome> {
  const { publicUrl } = services.config;
  const { endpoint, p256dh, auth } = device;
  // The contact for push services has to be an https: or a mailto: address.
  const subject = publicUrl.startsWith("https:") ? publicUrl : `mailto:kotharo@${new URL(publicUrl).hostname}`;
  const { generateRequestDetails } = await import("web-push");
  const { headers, body } = generateRequestDetails(
    { endpoint, keys: { p256dh, auth } },
    JSON.stringify({ ...notice, tag }),
    { vapidDetails: { subject, ...(await vapidKeys(services.store)) }, TTL: DAY_MS / 1000, urgency: "high" },
  );
  // web-push's own client has no limit on the whole call's time, and keeps all of a reply in memory.
  return postToSecretUrl(endpoint, "the push service", { headers, body }).then(outcomeOf, ({ message }: Error) => ({
    is: "failed",
    problem: message,
  }));
}

function outcomeOf({ ok, status, headers }: Response): PushOutcome {
  if (ok) return { is: "sent" };
  if (status === 404 || status === 410) return { is: "gone" };
  const problem = `the push service answered ${status}`;
  if (status < 500 && status !== 408 && status !== 429) return { is: "refused", problem };
  return { is: "failed", problem, pauseMs: Number(headers.get("retry-after")) * 1000 || undefined };
}
