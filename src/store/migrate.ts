import { type Kysely, type Migration, Migrator, sql } from "kysely";
import { createTables } from "./migrations/001-tables.ts";
import { addTypedState } from "./migrations/002-typed-state.ts";
import { addAgentKeys } from "./migrations/003-agent-keys.ts";
import { addFreezes } from "./migrations/004-freezes.ts";
import { addLedgerEvidence } from "./migrations/005-ledger-evidence.ts";
import { addBreaches } from "./migrations/006-breaches.ts";
import { addReceipts } from "./migrations/007-receipts.ts";
import { addBaselines } from "./migrations/008-baselines.ts";
import { addListState } from "./migrations/009-lists.ts";
import { addNotifications } from "./migrations/010-notifications.ts";
import { addGrants } from "./migrations/011-grants.ts";
import { addObservations } from "./migrations/012-observations.ts";
import type { Db } from "./store.ts";

export type Dialect = "sqlite" | "postgres";

/** A released migration never changes: add another. */
const MIGRATIONS: Record<string, (db: Kysely<unknown>, dialect: Dialect) => Promise<void>> = {
  "001-tables": createTables,
  "002-typed-state": addTypedState,
  "003-agent-keys": addAgentKeys,
  "004-freezes": addFreezes,
  "005-ledger-evidence": addLedgerEvidence,
  "006-breaches": addBreaches,
  "007-receipts": addReceipts,
  "008-baselines": addBaselines,
  "009-lists": addListState,
  "010-notifications": addNotifications,
  "011-grants": addGrants,
  "012-observations": addObservations,
};

export async function migrate(db: Db, dialect: Dialect): Promise<void> {
  const migrations: Record<string, Migration> = {};
  for (const [name, up] of Object.entries(MIGRATIONS)) migrations[name] = { up: (session) => up(session, dialect) };
  const provider = { getMigrations: async () => migrations };
  // Kysely uses a transaction only on PostgreSQL, and a kill must not leave half a schema. SQLite has one connection.
  if (dialect === "sqlite") await sql`begin immediate`.execute(db);
  const { error } = await new Migrator({ db, provider }).migrateToLatest();
  if (error instanceof Error && error.message.includes("previously executed migration")) {
    throw new Error("It was written by a newer Kotharo. Run that version, or restore a backup.");
  }
  if (error) throw error;
  if (dialect === "sqlite") await sql`commit`.execute(db);
}
