import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { PgBoss } from "pg-boss";
import { describe, expect, test, vi } from "vitest";
import { z } from "zod";
import { confirmClaims } from "../../src/core/claims.ts";
import type { QueuedJob } from "../../src/core/queue.ts";
import { HEARTBEAT_SECONDS } from "../../src/queue/postgres/claim.ts";
import { QUEUE, QUICK_RETRIES } from "../../src/queue/postgres/jobs.ts";
import type { Location } from "../../src/store/database.ts";
import { addInput, markHandled, pendingInputs } from "../../src/store/inputs.ts";
import { until } from "../until.ts";
import { POSTGRES_URL } from "./postgres.ts";
import { live, sample, useStores } from "./stores.ts";

const stores = useStores();

async function replicas() {
  const location = await stores.location("postgres");
  const [one, two] = await Promise.all([stores.open(location), stores.open(location)]);
  return { location, one, two };
}

/** A bare pg-boss, to play another replica, its supervisor or an older version. */
async function bossOn(location: Location) {
  if (location.kind !== "postgres") throw new Error("Not PostgreSQL");
  const boss = await new PgBoss({ connectionString: location.url, supervise: false, schedule: false }).start();
  stores.atEnd(() => boss.stop({ graceful: false }));
  return boss;
}

(POSTGRES_URL ? describe : describe.skip)("two replicas on PostgreSQL", () => {
  test("never run one subject at once, and leave no input unhandled", async () => {
    const { one, two } = await replicas();
    const running = new Set<string>();
    const overlaps: string[] = [];
    const handled: string[] = [];
    for (const store of [one, two]) {
      await store.startWork(async ({ subject }) => {
        if (running.has(subject)) overlaps.push(subject);
        running.add(subject);
        const inputs = await pendingInputs(store.db, subject, z.unknown());
        handled.push(...inputs.map(({ key }) => key));
        await markHandled(store.db, inputs);
        running.delete(subject);
      });
    }
    const send = async (sender: number) => {
      for (let n = 0; n < 50; n++) {
        await (sender % 2 ? one : two).accept({ id: `${sender}-${n}`, event: "push" }, async ({ db, addJobs }) => {
          await addInput(db, `s${n >> 1}`, `${sender}-${n}`, null);
          await addJobs([live(`s${n >> 1}`)]);
          await sleep(n % 7);
        });
      }
    };
    await Promise.all([0, 1, 2, 3].map(send));
    await until(one.isIdle);
    expect(overlaps).toEqual([]);
    expect(handled).toHaveLength(200);
  });

  test("take over a job whose replica is gone, and leave a slow job with its replica", async () => {
    const { location, one, two } = await replicas();
    const latch = stores.latch();
    await one.addJobs([live("orphan")]);
    const runs: string[] = [];
    expect(await (await bossOn(location)).fetch(QUEUE)).toHaveLength(1);
    await one.addJobs([live("slow")]);
    for (const store of [one, two]) {
      await store.startWork(async ({ subject }) => {
        runs.push(subject);
        if (subject === "slow") await latch.opened;
        await store.db.selectFrom("deliveries").selectAll().execute();
      });
    }
    await until(() => runs.includes("orphan"));
    latch.open();
    await until(two.isIdle);
    expect(runs).toEqual(["slow", "orphan"]);
  });

  /** Starts a job, lets `loseClaim` happen, and then has the job try each kind of write. */
  async function writeAfter(loseClaim: (location: Location) => Promise<unknown>, first?: () => Promise<void>) {
    const { location, one } = await replicas();
    const latch = stores.latch();
    const outcomes: string[] = [];
    let runs = 0;
    await one.startWork(async () => {
      if (++runs > 1) return;
      await latch.opened;
      const writes = [
        ...(first ? [first] : []),
        () => addInput(one.db, "a", "alone", null),
        () => one.transaction(({ db }) => addInput(db, "a", "in a transaction", null)),
        () => one.addJobs([live("b")]),
      ];
      for (const write of writes) outcomes.push((await Promise.allSettled([write()]))[0].status);
    });
    await one.addJobs([live("a")]);
    await until(() => runs === 1);
    await loseClaim(location);
    latch.open();
    await until(async () => outcomes.length >= 3 && (await one.isIdle()));
    return { outcomes: [...new Set(outcomes)], runs, written: await pendingInputs(one.db, "a", z.unknown()) };
  }

  test("stop a job that was taken away from writing, to GitHub too, and run it again", async () => {
    const takeAway = async (location: Location) => {
      const boss = await bossOn(location);
      await boss.fail(
        QUEUE,
        (await boss.findJobs(QUEUE)).map(({ id }) => id),
      );
    };
    expect(await writeAfter(takeAway, confirmClaims)).toEqual({ outcomes: ["rejected"], runs: 2, written: [] });
  });

  test("stop a job from writing when its process has been frozen for as long as a takeover needs", async () => {
    const freeze = async () => {
      const { now } = Date;
      const clock = vi.spyOn(Date, "now").mockImplementation(() => now() + HEARTBEAT_SECONDS * 1000);
      stores.atEnd(() => clock.mockRestore());
    };
    expect(await writeAfter(freeze)).toEqual({ outcomes: ["rejected"], runs: 2, written: [] });
  });

  test("stop the holder of a lock that is lost from writing", async () => {
    const { one, two } = await replicas();
    await one.withLock("key", async () => {
      await sql`select pg_terminate_backend(pid) from pg_locks where locktype = 'advisory'
        and database = (select oid from pg_database where datname = current_database())`.execute(two.db);
      await expect(confirmClaims()).rejects.toThrow("lost its claim");
      await expect(addInput(one.db, "a", "key", null)).rejects.toThrow("lost its claim");
    });
    expect(await one.withLock("key", async () => "held again")).toBe("held again");
  });

  test("retry a job quickly at first, and with back-off once it keeps failing", async () => {
    const { location, one } = await replicas();
    const boss = await bossOn(location);
    const data = { subject: "a", failures: QUICK_RETRIES - 2, since: 1 };
    await boss.send(QUEUE, data, { singletonKey: "a", group: { id: "1" } });
    const runs: [number, boolean][] = [];
    await one.startWork(async ({ failures }) => {
      if (runs.push([failures, (await boss.findJobs(QUEUE))[0].retryBackoff]) < 4) throw new Error("failed");
    });
    await until(one.isIdle);
    expect(runs).toEqual([
      [10, false],
      [11, false],
      [12, true],
      [13, true],
    ]);
  });

  test("run the jobs that version 0.1.0 left waiting, delayed or running", async () => {
    const location = await stores.location("postgres");
    const old = await bossOn(location);
    await old.createQueue("subjects", { policy: "stately" });
    const send = (subject: string, priority: number, startAfter = 0) => {
      const options = { singletonKey: subject, group: { id: "7" }, priority, startAfter };
      return old.send("subjects", { subject, failures: startAfter ? 4 : 0, since: Date.now() }, options);
    };
    await send("running", 1);
    await old.fetch("subjects");
    await send("waiting", 0);
    await send("delayed", 1, 3600);

    const [one, two] = await Promise.all([stores.open(location), stores.open(location)]);
    const runs: QueuedJob[] = [];
    await one.startWork(async (job) => void runs.push(job));
    await until(two.isIdle);
    expect(runs.toSorted((a, b) => a.subject.localeCompare(b.subject))).toMatchObject([
      { subject: "delayed", installationId: 7, priority: "live", failures: 4 },
      { subject: "running", installationId: 7, priority: "live" },
      { subject: "waiting", installationId: 7, priority: "background" },
    ]);
    expect(await old.findJobs("subjects")).toEqual([]);
  });

  test("share locks, and more holders than connections can all use the database", async () => {
    const { one, two } = await replicas();
    const counters = Array.from({ length: 30 }, (_, n) => sample(0, String(n)));
    await Promise.all(
      [one, two, one, two].flatMap((store) =>
        counters.map((counter, n) =>
          store.withLock(String(n), async () => counter.set(store.db, ((await counter.get(store.db)) ?? 0) + 1)),
        ),
      ),
    );
    expect(new Set(await Promise.all(counters.map((counter) => counter.get(one.db))))).toEqual(new Set([4]));
  });
});
