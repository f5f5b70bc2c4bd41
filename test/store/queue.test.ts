import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { RetryLater } from "../../src/core/jobs.ts";
import type { QueuedJob } from "../../src/core/queue.ts";
import { Debouncer } from "../../src/queue/debouncer.ts";
import { BurstDetector } from "../../src/queue/sqlite/burst-detector.ts";
import { backOffMs, installationsAtLimit } from "../../src/queue/sqlite/worker.ts";
import { until } from "../until.ts";
import { background, KINDS, live, useStores } from "./stores.ts";

const stores = useStores();
const HOUR = 3_600_000;
const many = <T>(count: number, make: (n: number) => T) => Array.from({ length: count }, (_, n) => make(n));

describe.each(KINDS)("on %s", (kind) => {
  async function working(work: (job: QueuedJob, nth: number) => unknown = () => {}) {
    const store = await stores.open(kind);
    const runs: QueuedJob[] = [];
    const start = () => store.startWork(async (job) => void (await work(job, runs.push(job))));
    return { store, runs, start, idle: () => until(store.isIdle) };
  }

  test("marks that pile up make one run, at the most urgent priority", async () => {
    const { store, runs, start, idle } = await working();
    await store.addJobs([background("a")]);
    await store.addJobs([live("a"), background("a")]);
    expect(await store.isIdle()).toBe(false);
    await start();
    await idle();
    expect(runs).toMatchObject([{ subject: "a", installationId: 1, priority: "live", failures: 0 }]);
  });

  test("a job knows the delivery that marked it", async () => {
    const { store, runs, start, idle } = await working();
    await start();
    await store.accept({ id: "d1", event: "push" }, ({ addJobs }) => addJobs([live("a")]));
    await idle();
    expect(runs).toMatchObject([{ deliveryId: "d1" }]);
  });

  test("marks during a run make one more run, which waits for the first", async () => {
    const { store, runs, start, idle } = await working((job) => job.subject === "a" && latch.opened);
    const latch = stores.latch();
    await start();
    await store.addJobs([live("a")]);
    await until(() => runs.length === 1);
    for (const job of [live("a"), background("a"), live("a"), live("other")]) await store.addJobs([job]);
    await until(() => runs.length === 2);
    expect(await store.isIdle()).toBe(false);
    latch.open();
    await idle();
    expect(runs.map(({ subject }) => subject)).toEqual(["a", "other", "a"]);
  });

  test("live jobs go before older background ones", async () => {
    const { store, runs, start, idle } = await working();
    await store.addJobs(many(30, (n) => background(`b${n}`)));
    await store.addJobs([live("a")]);
    await start();
    await idle();
    // pg-boss's workers take their first jobs side by side, so there the live one need not be the very first to start.
    expect(runs.slice(0, kind === "sqlite" ? 1 : 16).map(({ priority }) => priority)).toContain("live");
  });

  test("stalled installations and stalled background work leave room for another's live job", async () => {
    const { store, runs, start } = await working((job) => job.subject !== "quiet" && latch.opened);
    const latch = stores.latch();
    await start();
    await store.addJobs(many(60, (n) => background(`b${n}`, 100 + n)));
    await until(() => runs.length === 16);
    await store.addJobs(many(120, (n) => live(`l${n}`, 1 + (n % 3))));
    await until(() => runs.length >= 24);
    await store.addJobs([live("quiet", 4)]);
    await until(() => runs.some(({ subject }) => subject === "quiet"));
    expect(runs.filter(({ priority }) => priority === "background")).toHaveLength(16);
    expect(runs.length).toBeLessThanOrEqual(32);
  });

  test("one installation runs at most twelve jobs at once", async () => {
    const { store, runs, start } = await working(() => latch.opened);
    const latch = stores.latch();
    await store.addJobs(many(40, (n) => live(`l${n}`)));
    await store.addJobs([background("last", 2)]);
    await start();
    await until(() => runs.length >= 13 && runs.some(({ subject }) => subject === "last"));
    expect(runs).toHaveLength(13);
  });

  test("a failing job is retried, is counted as failing, blocks no other, and runs at once for a new event", async () => {
    let broken = true;
    const { store, runs, start, idle } = await working((job) => {
      if (job.subject === "bad" && broken) throw new Error("failed");
    });
    await store.addJobs([live("bad"), live("good")]);
    await start();
    await until(async () => (await store.stats()).failing === 1);
    expect(await store.stats()).toMatchObject({ pending: 1, failing: 1 });
    expect((await store.stats()).oldestAgeMs).toBeGreaterThan(1000);
    broken = false;
    await store.addJobs([live("bad")]);
    await idle();
    const failures = runs.filter(({ subject }) => subject === "bad").map((job) => job.failures);
    expect(failures.slice(0, 4)).toEqual([0, 1, 2, 3]);
    expect(await store.stats()).toEqual({ pending: 0, failing: 0, oldestAgeMs: 0 });
  });

  test("the count of failures survives a wait, and a job added during the run that failed", async () => {
    const { store, runs, start, idle } = await working(async (_, nth) => {
      if (nth === 1) await store.addJobs([live("a")]);
      if (nth <= 2) throw new Error("failed");
      if (nth === 3) throw new RetryLater(1, "rate limit");
    });
    await start();
    await store.addJobs([live("a")]);
    await idle();
    expect(runs.map(({ failures }) => failures)).toEqual([0, 1, 2, 2]);
  });

  test("a job that has to wait has not failed; a live job wakes it and a background one does not", async () => {
    const { store, runs, start, idle } = await working((_, nth) => {
      if (nth === 1) throw new RetryLater(HOUR, "rate limit");
    });
    await start();
    await store.addJobs([live("a")]);
    await until(() => runs.length === 1);
    await sleep(500);
    await store.addJobs([background("a"), background("b")]);
    await until(() => runs.length === 2);
    await store.addJobs([live("a")]);
    await idle();
    expect(runs).toMatchObject([{ subject: "a" }, { subject: "b" }, { subject: "a", failures: 0, priority: "live" }]);
  });

  test("a live job during a run that then has to wait is not made to wait with it", async () => {
    const { store, runs, start, idle } = await working(async (_, nth) => {
      if (nth > 1) return;
      await store.addJobs([live("a")]);
      throw new RetryLater(HOUR, "rate limit");
    });
    await start();
    await store.addJobs([live("a")]);
    await idle();
    expect(runs).toHaveLength(2);
  });

  test("closing lets a running job end, and what still waits runs after the next start", async () => {
    const location = await stores.location(kind);
    const first = await stores.open(location);
    const steps: string[] = [];
    await first.startWork(async () => {
      steps.push("began");
      await sleep(100);
      await first.addJobs([live("later")]);
    });
    await first.addJobs([live("a")]);
    await until(() => steps.length > 0);
    await first.close();

    const second = await stores.open(location);
    await second.startWork(async ({ subject }) => void steps.push(subject));
    await until(second.isIdle);
    expect(steps).toEqual(["began", "later"]);
  });
});

test("back-off starts at half a second, ends at five minutes, and is three seconds after a ten-second outage", () => {
  let failures = 1;
  for (let elapsed = 0; elapsed + backOffMs(failures) < 10_000; ) elapsed += backOffMs(failures++);
  expect(backOffMs(1)).toBe(500);
  expect(backOffMs(failures)).toBeLessThan(3100);
  expect(backOffMs(10_000)).toBe(300_000);
});

test("an installation has one slot while its webhooks pour in, and others keep theirs", () => {
  const bursts = new BurstDetector();
  const running = [1, 2];
  for (let now = 0; now < 100; now += 10) bursts.recordDelivery(1, now);
  bursts.recordDelivery(2, 100);
  expect(installationsAtLimit("live", running, bursts, 100)).toEqual([1]);
  expect(installationsAtLimit("live", [], bursts, 100)).toEqual([]);
  expect(installationsAtLimit("live", running, bursts, 400)).toEqual([]);
});

describe("a subject that is marked again and again", () => {
  /** When its job starts, for marks at these times and runs that take `runMs`. */
  function starts(marks: number[], runMs: number) {
    const debouncer = new Debouncer();
    const times: number[] = [];
    let dueAt = Number.POSITIVE_INFINITY;
    for (let now = 0; now < Math.max(...marks) + 10_000; now++) {
      if (marks.includes(now)) dueAt = now + debouncer.delayMs(live("a"), now);
      if (now < dueAt || now < (times.at(-1) ?? -runMs) + runMs) continue;
      debouncer.recordRun("a", now);
      times.push(now);
      dueAt = Number.POSITIVE_INFINITY;
    }
    return times;
  }

  test("starts at once for a lone job and for one a moment later", () => {
    expect(starts([0, 200], 160)).toEqual([0, 200]);
  });

  test.each([2, 20, 100, 300])("runs at most seven times for 50 marks %d ms apart, last after the last", (gap) => {
    for (const runMs of [5, 160]) {
      const times = starts(
        many(50, (n) => n * gap),
        runMs,
      );
      expect(times.length).toBeLessThanOrEqual(7);
      expect(times.at(-1)).toBeGreaterThanOrEqual(49 * gap);
    }
  });

  test("is not run eagerly again after each hiccup in a burst", () => {
    const marks = many(50, (n) => n * 100 + Math.floor(n / 10) * 1000);
    expect(starts(marks, 20).length).toBeLessThanOrEqual(5);
  });

  test("still runs every five seconds, and at once after a pause", () => {
    const times = starts([...many(200, (n) => n * 100), 23_000], 10);
    expect(times.slice(3)).toEqual([5200, 10_200, 15_200, 20_200, 23_000]);
  });
});
