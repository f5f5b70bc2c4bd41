// PLACEHOLDER
import type { Routes } from "./route.ts";

export const repoRoutes: Routes = {};
