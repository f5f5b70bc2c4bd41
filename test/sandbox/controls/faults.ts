import type { Hono } from "hono";
import { z } from "zod";
import { FAULTS } from "../http/faults.ts";
import { GITHUB_LIMITS } from "../http/limits.ts";
import { found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { read } from "./input.ts";

export function faultControls(controls: Hono, hub: Hub): void {
  controls.post("/faults", async (c) => {
    hub.faults.set(await read(c, FAULTS));
    hub.webhooks.pump();
    return c.json(hub.faults.now);
  });

  controls.post("/redeliver", async (c) => {
    const { event } = await read(c, z.object({ event: z.string() }));
    const last = hub.webhooks.made.findLast((one) => [one.event, `${one.event}.${one.action}`].includes(event));
    hub.webhooks.enqueue(found(last, `There was no ${event} webhook`), true);
    return c.json({ ok: true });
  });

  controls.post("/clock", async (c) => {
    hub.advance((await read(c, z.object({ seconds: z.number().min(0) }))).seconds);
    return c.json({ now: hub.timestamp() });
  });

  controls.post("/limits", async (c) => {
    hub.limits.enforce(await read(c, z.partialRecord(z.enum(Object.keys(GITHUB_LIMITS)), z.number())));
    return c.json(hub.limits.enforced);
  });

  controls.delete("/limits", (c) => {
    hub.limits.enforce(false);
    return c.json({ ok: true });
  });

  controls.get("/calls", (c) => c.json(hub.calls));
  controls.delete("/calls", (c) => c.json(hub.calls.splice(0)));
  controls.get("/gaps", (c) => c.json(hub.gaps));
}
