import { sql } from "kysely";
import type { Queue } from "../core/queue.ts";
import { asSql, type Database } from "./database.ts";
import type { Dialect } from "./migrate.ts";
import type { Db } from "./store.ts";

type Row = Record<string, unknown>;
export type Side = Database & { queue: Queue };

/** Small enough that a batch of the widest table stays under both databases' limits on parameters. */
const BATCH = 500;

export interface Copied {
  rows: number;
  jobs: number;
}

/** Copies a snapshot of `source`, pending jobs included, into an empty `target`: all of it or nothing. */
export function copyDatabase(source: Side, target: Side, amend?: (copy: Db) => Promise<void>): Promise<Copied> {
  const snapshot = source.db.transaction();
  return (source.dialect === "postgres" ? snapshot.setIsolationLevel("repeatable read") : snapshot).execute((from) =>
    target.transaction(async (to) => {
      let rows = 0;
      for (const table of await tablesOf(from, source.dialect)) {
        const into = to.withTables<Record<string, Row>>();
        if (await into.selectFrom(table).selectAll().limit(1).executeTakeFirst()) {
          throw new Error("The target database is not empty. Use a new one; nothing was changed.");
        }
        let hasSerial = false;
        for await (const batch of batchesOf(from, source.dialect, table)) {
          await into.insertInto(table).values(batch).execute();
          rows += batch.length;
          hasSerial = typeof batch[0]?.id === "number";
        }
        if (hasSerial && target.dialect === "postgres") {
          await sql`select setval(pg_get_serial_sequence(${table}, 'id'), max(id)) from ${sql.id(table)}`.execute(to);
        }
      }
      await amend?.(to);
      const jobs = await source.queue.list(asSql(from));
      await target.queue.enqueue(asSql(to), jobs);
      return { rows, jobs: jobs.length };
    }),
  );
}

/** Read from the database, so that a new table cannot be forgotten. */
async function tablesOf(db: Db, dialect: Dialect): Promise<string[]> {
  const query =
    dialect === "sqlite"
      ? sql<{ name: string }>`select name from sqlite_master where type = 'table'`
      : sql<{ name: string }>`select tablename as name from pg_tables where schemaname = current_schema()`;
  return (await query.execute(db)).rows
    .map(({ name }) => name)
    .filter((name) => !/^(sqlite_|kysely_|jobs$)/.test(name));
}

async function* batchesOf(db: Db, dialect: Dialect, table: string): AsyncGenerator<Row[]> {
  if (dialect === "postgres") await sql`declare batches cursor for select * from ${sql.id(table)}`.execute(db);
  for (let after: unknown = Number.MIN_SAFE_INTEGER; ; ) {
    const next =
      dialect === "postgres"
        ? sql<Row>`fetch ${sql.lit(BATCH)} from batches`
        : sql<Row>`select rowid as _rowid, * from ${sql.id(table)} where rowid > ${after} order by rowid limit ${BATCH}`;
    const { rows } = await next.execute(db);
    if (rows.length === 0) break;
    after = rows.at(-1)?._rowid;
    yield rows.map(({ _rowid, ...row }) => row);
  }
  if (dialect === "postgres") await sql`close batches`.execute(db);
}
