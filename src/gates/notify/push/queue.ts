import { oneLine } from "../../../core/text.ts";
import type { Services } from "../../../engine/services.ts";
import { sendInput } from "../../../engine/subjects.ts";
import type { Device } from "../../../store/push-devices.ts";
import type { Session } from "../../../store/store.ts";
import { type Notice, PUSH_SERVICE, type QueuedPush, type SendCondition } from "../subjects.ts";
import { pushServiceOf } from "./services.ts";

/** In characters. A push service takes 4,096 bytes, and a lock screen shows far less. */
const LONGEST = { title: 150, body: 400 };

/** Queues a notice for each of the devices, once for each key. */
export async function queuePush(
  { config, github }: Services,
  session: Session,
  devices: Device[],
  { key, notice, condition }: { key: string; notice: Notice; condition?: SendCondition },
): Promise<void> {
  const cut = { ...notice, title: oneLine(notice.title, LONGEST.title), body: oneLine(notice.body, LONGEST.body) };
  const at = github.asApp().now();
  for (const { id, user_id, endpoint } of devices) {
    const part = pushServiceOf(endpoint, config.pushServices) ?? "unknown";
    const push: QueuedPush = { kind: "push", deviceId: id, userId: user_id, notice: cut, condition, at };
    await sendInput(session, { kind: PUSH_SERVICE, installationId: 0, id: 0, part }, `${key}:${id}`, push);
  }
}
