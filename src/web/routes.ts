import { type Handler, Hono } from "hono";
import type { Services } from "../engine/services.ts";
import type { Site } from "./context.ts";

/** Takes every address that no earlier route has. `stopping` ends the API's long polls. */
export function webRoutes(services: Services, stopping: AbortSignal): Hono {
  const api = lazily(async () => (await import("./api/app.ts")).createApi(services, stopping));
  const site = lazily(async () => (await import("./site.tsx")).createSite(services));
  return new Hono().all("/api/v1/*", api).all("*", site);
}

/** Loads the routes at their first use, to keep idle memory low. */
function lazily(load: () => Promise<Site>): Handler {
  let site: Promise<Site> | undefined;
  return async (c) => {
    site ??= load();
    return (await site).fetch(c.req.raw, c.env as object | undefined);
  };
}
