// PLACEHOLDER
import { Hono } from "hono";
import type { Services } from "../service/services.ts";

export function webRoutes(_services: Services): Hono {
  return new Hono();
}
