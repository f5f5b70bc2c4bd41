import type { Queue, SqlDatabase } from "../core/queue.ts";
import { describeError } from "../github/errors.ts";
import { openSqliteQueue } from "../queue/sqlite/open.ts";
import { createStore } from "../store/create-store.ts";
import { asSql, type Database, type Location } from "../store/database.ts";
import { openSqlite } from "../store/sqlite/open.ts";
import type { Store } from "../store/store.ts";
import { ConfigError, loadEnvironment } from "./environment.ts";
import { existingLocation } from "./variables.ts";

type OnError = (error: unknown) => void;

/** For an operator's command that needs only the database, and so no credentials. It can run beside the server. */
export async function withStore<T>(work: (store: Store) => Promise<T>, env = loadEnvironment()): Promise<T> {
  const store = await openOrExplain(existingLocation(env));
  return work(store).finally(() => store.close());
}

/** Like `openStore`, but an error names the variable to put right. */
export async function openOrExplain(location: Location, onError?: OnError): Promise<Store> {
  try {
    return await openStore(location, onError);
  } catch (cause) {
    const name = location.kind === "sqlite" ? "KOTHARO_DATA_DIR" : "DATABASE_URL";
    throw new ConfigError(`The database in ${name} cannot be opened: ${describeError(cause)}`, { cause });
  }
}

/** Brings the schema up to date. `onError` receives the database errors that no caller is waiting for. */
export async function openStore(location: Location, onError: OnError = () => {}): Promise<Store> {
  const { database, queue } = await openStorage(location, onError);
  return createStore(database, queue);
}

/** Opens a database and the queue that lives in it. */
export async function openStorage(location: Location, onError: OnError): Promise<{ database: Database; queue: Queue }> {
  if (location.kind === "sqlite") {
    const database = await openSqlite(location.file);
    const transaction: SqlDatabase["transaction"] = (work) => database.transaction((db) => work(asSql(db)));
    return { database, queue: openSqliteQueue({ ...asSql(database.db), transaction }, onError) };
  }
  // Loaded only here, since pg-boss needs a newer Node than the rest of the app.
  const { connectionOptions, openPostgres } = await import("../store/postgres/open.ts");
  const { openPostgresQueue } = await import("../queue/postgres/open.ts");
  const database = await openPostgres(location.url, onError);
  try {
    return { database, queue: await openPostgresQueue(connectionOptions(location.url), onError) };
  } catch (error) {
    await database.close();
    throw error;
  }
}
