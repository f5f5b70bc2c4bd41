import { copyFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { addInput, markHandled, pendingInputs } from "../../src/store/inputs.ts";
import { record } from "../../src/store/ledger.ts";
import { KEPT_MS, prune } from "../../src/store/prune.ts";
import { findRepo, saveRepo } from "../../src/store/repos.ts";
import { gateRequests, saveRequest } from "../../src/store/requests.ts";
import { KINDS, live, sample, useStores } from "./stores.ts";

const stores = useStores();
const delivery = (id: string) => ({ id, event: "push" });

describe.each(KINDS)("on %s", (kind) => {
  test("open requests are found by a value in their facts, whatever signs it has", async () => {
    const { db } = await stores.open(kind);
    const requests = gateRequests("test", z.object({ facts: z.object({ base: z.union([z.string(), z.number()]) }) }));
    const bases = ["main", "main-2", "100%", 'say-"no"', "back\\slash", "größe/😀", 4711];
    for (const base of bases)
      await requests.add(db, { repoId: 1, key: String(base), sha: null, facts: { base }, createdAt: 0 });

    for (const base of bases)
      expect((await requests.openWith(db, 1, base)).map(({ facts }) => facts)).toEqual([{ base }]);
    expect(await requests.openWith(db, 1, "10%")).toEqual([]);
    expect(await requests.openWith(db, 2, "main")).toEqual([]);
  });

  test("open requests are found by any of several values, and counted without the denied", async () => {
    const { db } = await stores.open(kind);
    const requests = gateRequests("test", z.object({ facts: z.string() }));
    for (const state of ["waiting", "blocked", "denied", "done"] as const) {
      const request = await requests.add(db, { repoId: 1, key: state, sha: null, facts: state, createdAt: 0 });
      await saveRequest(db, { ...request, state });
    }

    const found = await requests.openWith(db, 1, "waiting", "denied", "done");
    expect(found.map(({ facts }) => facts).sort()).toEqual(["denied", "waiting"]);
    expect(await requests.openWith(db, 1)).toEqual([]);
    expect([await requests.countUndenied(db, 1), await requests.countUndenied(db, 2)]).toEqual([2, 0]);
    expect(await gateRequests("other", z.object({})).countUndenied(db, 1)).toBe(0);
  });

  test("a delivery that arrives many times, even at once, acts once", async () => {
    const store = await stores.open(kind);
    let acted = 0;
    const accept = () => store.accept(delivery("d"), async () => void acted++);
    const fresh = [...(await Promise.all([accept(), accept(), accept()])), await accept()];
    expect(fresh.filter(Boolean)).toHaveLength(1);
    expect(acted).toBe(1);
  });

  test("a delivery that fails leaves nothing, can be sent again, and does not fail those beside it", async () => {
    const store = await stores.open(kind);
    const accept = (id: string, fails = false) =>
      store.accept(delivery(id), async ({ db, addJobs }) => {
        await addInput(db, "s", id, id);
        await addJobs([live(id)]);
        if (fails) await sql`select * from nowhere`.execute(db);
      });
    const results = await Promise.allSettled([accept("a"), accept("b", true), accept("c")]);
    expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
    expect((await pendingInputs(store.db, "s", z.unknown())).map(({ key }) => key).sort()).toEqual(["a", "c"]);
    expect((await store.stats()).pending).toBe(2);
    expect(await accept("b")).toBe(true);
  });

  test("hundreds of deliveries that queue the same subjects in any order are all stored", async () => {
    const store = await stores.open(kind);
    const jobs = [live("a"), live("b"), live("c")];
    const accept = (n: number) =>
      store.accept(delivery(`d${n}`), ({ addJobs }) => addJobs(n % 2 ? jobs : jobs.toReversed()));
    for (let first = 0; first < 200; first += 20) {
      expect(await Promise.all(Array.from({ length: 20 }, (_, n) => accept(first + n)))).not.toContain(false);
    }
    expect((await store.stats()).pending).toBe(3);
  });

  test("ids past 32 bits, times and any text come back as they went in", async () => {
    const store = await stores.open(kind);
    const repo = { id: 2 ** 40, nodeId: "R", installationId: 2 ** 33, owner: "o", name: "n", defaultBranch: "ü'\"" };
    await saveRepo(store.db, { ...repo, active: true });
    expect(await findRepo(store.db, repo.id)).toEqual({ ...repo, active: true });
    await sample(0, "k").set(store.db, "a\0b\ud800");
    expect(await sample(0, "k").get(store.db)).toBe("a\0b\ud800");
    await record(store.db, { at: 1_900_000_000_123, event: "denied", detail: "a\0b" });
    expect(await store.db.selectFrom("ledger").select(["id", "at", "detail"]).execute()).toEqual([
      { id: 1, at: 1_900_000_000_123, detail: "a\uFFFDb" },
    ]);
  });

  test("holders of a lock take turns, also after one has thrown, and other keys nest inside", async () => {
    const store = await stores.open(kind);
    const steps: string[] = [];
    const hold = (name: string) =>
      store.withLock("outer", async () => {
        steps.push(`${name} in`);
        await store.withLock("inner", () => sleep(20));
        steps.push(`${name} out`);
        if (name === "a") throw new Error("failed");
      });
    await Promise.allSettled([hold("a"), hold("b")]);
    expect(steps).toEqual(["a in", "a out", "b in", "b out"]);
  });

  test("pruning forgets old deliveries and handled inputs, and keeps the rest", async () => {
    const store = await stores.open(kind);
    const old = Array.from({ length: 2100 }, (_, n) => ({ id: `old${n}`, event: "push", received_at: 1 }));
    await store.db.insertInto("deliveries").values(old).execute();
    await store.accept(delivery("new"), async ({ db }) => {
      await addInput(db, "s", "handled", 1);
      await addInput(db, "s", "sweep:1", 1);
      await markHandled(db, await pendingInputs(db, "s", z.unknown()));
      await addInput(db, "s", "waiting", 2);
    });
    const keys = async () =>
      (await store.db.selectFrom("inputs").select("key").orderBy("id").execute()).map(({ key }) => key);

    await prune(store, Date.now());
    expect(await store.db.selectFrom("deliveries").select("id").execute()).toEqual([{ id: "new" }]);
    expect(await keys()).toEqual(["handled", "waiting"]);
    await prune(store, Date.now() + KEPT_MS + 1000);
    expect(await keys()).toEqual(["waiting"]);
  });

  test("a database from a newer version is refused", async () => {
    const location = await stores.location(kind);
    const store = await stores.open(location);
    await sql`insert into kysely_migration values ('999-future', '2999-01-01T00:00:00.000Z')`.execute(store.db);
    await store.close();
    await expect(stores.open(location)).rejects.toThrow("newer Kotharo");
  });
});

test("a full SQLite database refuses the whole group, and takes deliveries again once there is room", async () => {
  const store = await stores.open("sqlite");
  await sql`pragma max_page_count = 1`.execute(store.db);
  const accept = (id: string, size: number) =>
    store.accept(delivery(id), ({ db }) => addInput(db, "s", id, "x".repeat(size)));
  const results = await Promise.allSettled([accept("small", 1), accept("large", 1e6)]);
  const stored = (await pendingInputs(store.db, "s", z.unknown())).map(({ key }) => key);
  expect(results[1]).toMatchObject({ reason: { message: expect.stringContaining("full") } });
  expect(stored).toEqual(results[0].status === "fulfilled" ? ["small"] : []);

  await sql`pragma max_page_count = 100000`.execute(store.db);
  expect(await accept("large", 1e6)).toBe(true);
});

test("once SQLite is closed, its one file holds everything", async () => {
  const [location, copy] = [await stores.location("sqlite"), await stores.location("sqlite")];
  const store = await stores.open(location);
  await Promise.all(Array.from({ length: 200 }, (_, n) => store.addJobs([live(`s${n}`)])));
  await store.close();
  copyFileSync(location.file, copy.file);
  expect((await (await stores.open(copy)).stats()).pending).toBe(200);
});

test("a second server on one SQLite file is refused, until the first has stopped", async () => {
  const location = await stores.location("sqlite");
  const [first, second] = [await stores.open(location), await stores.open(location)];
  await first.startWork(async () => {});
  await expect(second.startWork(async () => {})).rejects.toThrow("Another kotharo process");
  await first.close();
  await expect(second.startWork(async () => {})).resolves.toBeUndefined();
});
