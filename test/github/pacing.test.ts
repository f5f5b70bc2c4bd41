import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { RetryLater } from "../../src/core/jobs.ts";
import { type Call, Pacer } from "../../src/github/pacing.ts";
import { RateWindow } from "../../src/github/rate-window.ts";
import { createReplyCache } from "../../src/github/reply-cache.ts";

afterEach(() => void vi.restoreAllMocks());

function frozen(paces = true) {
  const clock = { now: 1e12 };
  vi.spyOn(Date, "now").mockImplementation(() => clock.now);
  const pacer = new Pacer(paces, 0);
  /** How many such calls get through, of 3,000. */
  async function count(kind: Call["kind"], priority: Call["priority"] = "live", resource: Call["resource"] = "core") {
    for (let sent = 0; sent < 3000; sent++) {
      const refusal = await pacer.run({ kind, priority, resource }, async () => undefined).catch((error) => error);
      if (refusal instanceof RetryLater) return sent;
    }
    return 3000;
  }
  return { clock, pacer, count };
}

test("a minute's 900 points go half to background work, most of the rest to cards, and the last to checks", async () => {
  const { count } = frozen();
  expect(await count("write", "background")).toBe(90);
  expect(await count("write")).toBe(63);
  expect(await count("check")).toBe(27);
  expect(await count("read")).toBe(0);
});

test("GraphQL has 2,000 points of its own, but nothing is read by it while no check could be written", async () => {
  const { clock, count } = frozen();
  await count("write", "background");
  expect(await count("read", "background", "graphql")).toBe(0);
  expect(await count("read", "live", "graphql")).toBe(2000);
  clock.now += 61_000;
  await count("check");
  expect(await count("read", "live", "graphql")).toBe(0);
});

test("a background job with several minutes' worth of reads never has to wait long enough to be sent away", async () => {
  const { clock, pacer } = frozen();
  const call = { kind: "read", priority: "background", resource: "core" } as const;
  const waits: number[] = [];
  for (let read = 0; read < 2000; ) {
    const waitMs = await pacer.run(call, async () => 0).catch((error) => error.delayMs);
    if (waitMs === 0) read++;
    waits.push(waitMs);
    clock.now += waitMs;
  }
  expect(Math.max(...waits)).toBe(2000);
});

test("new comments stay under 80 a minute and 500 an hour, and never hold up a check", async () => {
  const { clock, count } = frozen();
  const perMinute: number[] = [];
  for (let minute = 0; minute < 10; minute++, clock.now += 61_000) perMinute.push(await count("content"));
  expect(perMinute).toEqual([68, 68, 68, 68, 68, 68, 17, 0, 0, 0]);
  expect(await count("check")).toBe(180);
});

test("jobs whose comment has to wait come back one by one", async () => {
  const { pacer, count } = frozen();
  await count("content");
  const delay = () =>
    pacer.run({ kind: "content", priority: "live", resource: "core" }, async () => 0).catch((error) => error.delayMs);
  const delays: number[] = [];
  while (delays.length < 1000) delays.push(await delay());
  expect(delays[0]).toBeGreaterThanOrEqual(61_000);
  expect(delays).toEqual(delays.map((_, place) => delays[0] + place * 900));
});

test("with pacing off, nothing waits", async () => {
  expect(await frozen(false).count("content", "background")).toBe(3000);
});

test("no stretch of time ever holds more points than the limit", () => {
  const calls = fc.array(fc.record({ gap: fc.nat(30), points: fc.constantFrom(1, 5) }), {
    maxLength: 200,
    size: "max",
  });
  const property = fc.property(calls, (steps) => {
    const window = new RateWindow(20, 100);
    const spent: { at: number; points: number }[] = [];
    let now = 0;
    for (const { gap, points } of steps) {
      now += gap;
      now += window.waitMs(points, 1, now);
      window.spend(points, now);
      spent.push({ at: now, points });
      if (spent.filter(({ at }) => at > now - 100).reduce((sum, call) => sum + call.points, 0) > 20) return false;
    }
    return true;
  });
  expect(fc.check(property, { seed: 1 }).counterexample).toBeNull();
});

test("the reply cache keeps to its size, dropping the oldest, and takes no huge reply", () => {
  const cache = createReplyCache(1_000_000);
  const reply = (bytes: number) => ({ etag: "e", headers: [], body: new ArrayBuffer(bytes) });
  const keys = Array.from({ length: 100 }, (_, n) => String(n));
  for (const key of keys) cache.set(key, reply(50_000));
  cache.set("huge", reply(500_000));
  expect([...keys, "huge"].filter((key) => cache.get(key))).toEqual(keys.slice(-19));
});
