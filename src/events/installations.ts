// PLACEHOLDER
import type { Arrival, Routes } from "./route.ts";

export const installationRoutes: Routes<Arrival> = {};
