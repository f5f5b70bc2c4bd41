import { Hono } from "hono";
import { slot } from "../store/memory.ts";
import type { Store } from "../store/store.ts";
import { inTime } from "./in-time.ts";

const READY_FOR_MS = 1000;
/** Under the second that an orchestrator gives a liveness probe by default. */
const IDLE_WITHIN_MS = 500;
const READY_WITHIN_MS = 3000;
const PROBE = slot<number>("service", "readiness");

/** `/healthz` says that the process lives, whatever its database does. `/readyz` says that it can store a webhook. */
export function healthRoutes(store: Store): Hono {
  let probe = { at: 0, ready: Promise.resolve(false) };

  return new Hono()
    .get("/healthz", async (c) => c.json({ ok: true, idle: await inTime(IDLE_WITHIN_MS, store.isIdle(), false) }))
    .get("/readyz", async (c) => {
      // Only a write shows a full disk. The route is public, so callers share one a second.
      if (Date.now() - probe.at > READY_FOR_MS) {
        const written = store.transaction(({ db }) => PROBE.set(db, Date.now())).then(() => true);
        probe = { at: Date.now(), ready: inTime(READY_WITHIN_MS, written, false) };
      }
      const ok = await probe.ready;
      return c.json({ ok }, ok ? 200 : 503);
    });
}
