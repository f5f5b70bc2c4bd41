import { chatMessage } from "../../core/cards/chat.ts";
import { RetryLater } from "../../core/jobs.ts";
import { markHandled } from "../../store/inputs.ts";
import type { Job } from "../context.ts";
import type { InputOf, NOTICES } from "../inputs.ts";
import { postToSecretUrl } from "../post-to-secret-url.ts";

/** Posts each notice in order. A webhook cannot be read back, so a crash just after a post repeats that one. */
export async function runNotices({ config, store, log, inputs }: Job<InputOf<typeof NOTICES>>): Promise<void> {
  for (const input of inputs) {
    if (config.notifyUrl) {
      const body = JSON.stringify(chatMessage(input.data.text, input.data.url));
      const content = { headers: { "content-type": "application/json" }, body };
      const { ok, status, headers } = await postToSecretUrl(config.notifyUrl, "KOTHARO_NOTIFY_URL", content);
      if (status === 429) {
        const seconds = Math.min(Number(headers.get("retry-after")) || 30, 3600);
        throw new RetryLater(seconds * 1000, "KOTHARO_NOTIFY_URL asks for a pause");
      }
      if (status >= 500 || status === 408) throw new Error(`KOTHARO_NOTIFY_URL answered ${status}`);
      // Trying again would get the same answer, and hold up every later notice.
      if (!ok) log.error({ status }, "KOTHARO_NOTIFY_URL refused a notice, which is dropped. Check the URL.");
    }
    await markHandled(store.db, [input]);
  }
}
