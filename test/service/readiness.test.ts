import { sql } from "kysely";
import { expect, test } from "vitest";
import { Readiness } from "../../src/service/readiness.ts";
import { useStores } from "../store/stores.ts";
import { until } from "../until.ts";

const stores = useStores();

test("after a webhook fails, room for a small write is not enough, and more room is found without a webhook", async () => {
  const store = await stores.open("sqlite");
  const readiness = new Readiness(store);
  await sql`create trigger nearly_full before insert on checkpoints when length(new.value) > 1000
    begin select raise(abort, 'database or disk is full'); end`.execute(store.db);
  expect(await readiness.isReady()).toBe(true);

  readiness.noteFailedWrite();
  expect(await readiness.isReady()).toBe(false);

  await sql`drop trigger nearly_full`.execute(store.db);
  await until(() => readiness.isReady());
  expect(await store.db.selectFrom("deliveries").selectAll().execute()).toEqual([]);
});

test("a database that takes other writes but no delivery is not ready", async () => {
  const store = await stores.open("sqlite");
  await sql`alter table deliveries rename to elsewhere`.execute(store.db);
  expect(await new Readiness(store).isReady()).toBe(false);
});
