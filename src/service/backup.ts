import { copyFileSync, existsSync, mkdtempSync, renameSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { sql } from "kysely";
import Libsql from "libsql";
import { type Copied, copyDatabase, type Side } from "../store/copy.ts";
import type { Location } from "../store/database.ts";
import { markRestored } from "../store/restored.ts";
import { lockDatabase } from "../store/sqlite/open.ts";
import { openStorage } from "./storage.ts";

/** A backup of either database is one SQLite file. The server may be running. */
export async function backUp(source: Location, file: string): Promise<Copied> {
  if (existsSync(file)) throw new Error(`${file} exists. Name a new file.`);
  if (!existsSync(dirname(file))) throw new Error(`There is no folder ${dirname(file)}.`);
  return withTemporaryFile(dirname(file), async (partial) => {
    const copied = await usingBoth(source, { kind: "sqlite", file: partial }, async (from, to) => {
      const totals = await copyDatabase(from, to);
      await sql`pragma journal_mode = delete`.execute(to.db);
      return totals;
    });
    renameSync(partial, file);
    return copied;
  });
}

/** Copies a backup into `target`, and marks it as restored so that the app looks for what happened since. */
export async function restore(file: string, target: Location): Promise<Copied> {
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw new Error(`There is no file ${file}.`);
  // Opening a database brings its schema up to date, which must not happen to the backup itself.
  return withTemporaryFile(tmpdir(), (scratch) => {
    copyFileSync(file, scratch);
    if (existsSync(`${file}-wal`)) copyFileSync(`${file}-wal`, `${scratch}-wal`);
    if (!isKotharoDatabase(scratch)) throw new Error(`${file} is not a backup of Kotharo.`);
    return usingBoth({ kind: "sqlite", file: scratch }, target, (from, to) => copyDatabase(from, to, markRestored));
  });
}

/** Refuses while a server uses `file`, since whatever it stored afterwards would be left behind. */
export async function moveToPostgres(file: string, url: string): Promise<Copied> {
  const unlock = lockDatabase(file);
  return usingBoth({ kind: "sqlite", file }, { kind: "postgres", url }, copyDatabase).finally(unlock);
}

function usingBoth<T>(source: Location, target: Location, work: (from: Side, to: Side) => Promise<T>): Promise<T> {
  return using(source, (from) => using(target, (to) => work(from, to)));
}

async function using<T>(location: Location, work: (side: Side) => Promise<T>): Promise<T> {
  const { database, queue } = await openStorage(location, () => {});
  return work({ ...database, queue }).finally(() => queue.close().finally(database.close));
}

async function withTemporaryFile<T>(parent: string, work: (file: string) => Promise<T>): Promise<T> {
  const folder = mkdtempSync(join(parent, ".kotharo-"));
  try {
    return await work(join(folder, "kotharo.db"));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function isKotharoDatabase(file: string): boolean {
  const database = new Libsql(file);
  try {
    database.exec("select 1 from ledger, kysely_migration limit 1");
    return true;
  } catch {
    return false;
  } finally {
    database.close();
  }
}
