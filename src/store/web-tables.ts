// PLACEHOLDER
import type { Kysely } from "kysely";

export type WebTables = Record<never, never>;

export async function createWebTables(_db: Kysely<unknown>): Promise<void> {}
