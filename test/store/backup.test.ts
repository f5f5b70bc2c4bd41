import { readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import type { QueuedJob } from "../../src/core/queue.ts";
import { backUp, moveToPostgres, restore } from "../../src/service/backup.ts";
import { record } from "../../src/store/ledger.ts";
import type { Store } from "../../src/store/store.ts";
import { until } from "../until.ts";
import { POSTGRES_URL } from "./postgres.ts";
import { background, KINDS, live, sample, useStores } from "./stores.ts";

const stores = useStores();
const JOBS = [live("a", 2 ** 33), background("b")];

function fill(store: Store) {
  return store.accept({ id: "d", event: "push" }, async ({ db, addJobs }) => {
    const entries = Array.from({ length: 1200 }, (_, n) => ({ at: 2e12 + n, event: "done", detail: `ü'${n}` }));
    await db.insertInto("ledger").values(entries).execute();
    await sample(0, "k").set(db, { kept: true });
    await addJobs(JOBS);
  });
}

async function expectFilled(store: Store) {
  await record(store.db, { at: 1, event: "done", detail: "after" });
  const ledger = await store.db.selectFrom("ledger").select(["id", "at", "detail"]).orderBy("id").execute();
  expect(ledger).toHaveLength(1201);
  expect(ledger.slice(-2)).toEqual([
    { id: 1200, at: 2e12 + 1199, detail: "ü'1199" },
    { id: 1201, at: 1, detail: "after" },
  ]);
  expect(await sample(0, "k").get(store.db)).toEqual({ kept: true });
  expect(await store.accept({ id: "d", event: "push" }, async () => {})).toBe(false);
  const runs: QueuedJob[] = [];
  await store.startWork(async (job) => void runs.push(job));
  await until(store.isIdle);
  expect(runs.toSorted((a, b) => a.subject.localeCompare(b.subject))).toMatchObject(JOBS);
}

describe.each(KINDS)("a backup of %s", (kind) => {
  async function backedUp() {
    const source = await stores.location(kind);
    await fill(await stores.open(source));
    const folder = stores.folder();
    const file = join(folder, "backup.db");
    expect(await backUp(source, file)).toEqual({ rows: 1202, jobs: 2 });
    return { source, folder, file };
  }

  test.each(KINDS)("is one private file, made while it is open, that restores to %s with its jobs", async (to) => {
    const { folder, file } = await backedUp();
    const target = await stores.location(to);
    await restore(file, target);
    await expectFilled(await stores.open(target));
    expect(readdirSync(folder)).toEqual(["backup.db"]);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("overwrites no file and no data", async () => {
    const { source, file } = await backedUp();
    await expect(backUp(source, file)).rejects.toThrow("exists");
    await expect(restore(file, source)).rejects.toThrow("not empty");
  });
});

test.each(["", "not a database"])("a file that holds %j is no backup", async (text) => {
  const file = join(stores.folder(), "backup.db");
  writeFileSync(file, text);
  await expect(restore(file, await stores.location("sqlite"))).rejects.toThrow("not a backup");
});

(POSTGRES_URL ? test : test.skip)("SQLite's data moves to PostgreSQL with its pending jobs", async () => {
  const [from, to] = [await stores.location("sqlite"), await stores.location("postgres")];
  await fill(await stores.open(from));
  await moveToPostgres(from.file, to.url);
  await expectFilled(await stores.open(to));
});
