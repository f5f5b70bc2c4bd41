import type { Hono } from "hono";
import { z } from "zod";
import type { Fleet } from "../app/fleet.ts";
import { read } from "./input.ts";

const START = z.object({ env: z.record(z.string(), z.string()).optional() });
const OK = { ok: true };

export function appControls(controls: Hono, fleet: Fleet): void {
  controls.post("/settle", async (c) => {
    await fleet.settle((await read(c, z.object({ timeoutMs: z.number().optional() }))).timeoutMs);
    return c.json(OK);
  });

  controls.post("/restart", async (c) => {
    const { env } = await read(c, START);
    await fleet.stop("SIGKILL");
    await fleet.start(env);
    return c.json(OK);
  });

  controls.post("/start", async (c) => {
    await fleet.start((await read(c, START)).env);
    return c.json(OK);
  });

  controls.post("/stop", async (c) => {
    const { replica } = await read(c, z.object({ replica: z.number().optional() }));
    await (replica === undefined ? fleet.stop("SIGKILL") : fleet.kill(replica));
    return c.json(OK);
  });

  controls.get("/log", (c) => c.text(fleet.log));
}
