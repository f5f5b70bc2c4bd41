import { type Kysely, Migrator } from "kysely";
import { createTables } from "./migrations/001-tables.ts";
import type { Db } from "./store.ts";

export type Dialect = "sqlite" | "postgres";

/** A released migration never changes: add another. */
const MIGRATIONS: Record<string, (db: Kysely<unknown>, dialect: Dialect) => Promise<void>> = {
  "001-tables": createTables,
};

export async function migrate(db: Db, dialect: Dialect): Promise<void> {
  const migrations = Object.entries(MIGRATIONS).map(([name, up]) => [
    name,
    { up: (session: Kysely<unknown>) => up(session, dialect) },
  ]);
  const provider = { getMigrations: async () => Object.fromEntries(migrations) };
  const run = async (session: Db): Promise<void> => {
    const { error } = await new Migrator({ db: session, provider }).migrateToLatest();
    if (error instanceof Error && error.message.includes("previously executed migration")) {
      throw new Error("The database was written by a newer Kotharo. Run that version, or restore a backup.");
    }
    if (error) throw error;
  };
  // Kysely itself uses a transaction only on PostgreSQL, and a kill must not leave half a schema.
  await (dialect === "sqlite" ? db.transaction().execute(run) : run(db));
}
