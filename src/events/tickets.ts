// PLACEHOLDER
import type { Routes } from "./route.ts";

export const ticketRoutes: Routes = {};
