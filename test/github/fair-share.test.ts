import { afterEach, expect, test, vi } from "vitest";
import { Pacer } from "../../src/github/pacing.ts";

afterEach(() => void vi.restoreAllMocks());

function frozen() {
  const clock = { now: 1e12 };
  vi.spyOn(Date, "now").mockImplementation(() => clock.now);
  const pacer = new Pacer(true, 0);
  /** Gives how long the comment has to wait. */
  const comment = (repo: string): Promise<number> =>
    pacer
      .run({ kind: "content", priority: "live", resource: "core", repo }, async () => 0)
      .catch((error) => error.delayMs);
  /** How many comments a repo gets through right now. */
  async function flood(repo: string): Promise<number> {
    let sent = 0;
    while ((await comment(repo)) === 0) sent++;
    return sent;
  }
  async function floodFor(minutes: number, repos: string[]): Promise<number[]> {
    const sent = repos.map(() => 0);
    for (let minute = 0; minute < minutes; minute++, clock.now += 61_000) {
      for (const [index, repo] of repos.entries()) sent[index] += await flood(repo);
    }
    return sent;
  }
  return { comment, flood, floodFor };
}

test("a lone busy repo gets most of the hour's comments, and leaves some for the next", async () => {
  const { floodFor } = frozen();
  expect(await floodFor(20, ["busy"])).toEqual([365]);
  expect(await floodFor(5, ["other"])).toEqual([52]);
});

test("of two repos that stay busy, the one that began later and always asks last still gets about a third", async () => {
  const { floodFor } = frozen();
  await floodFor(30, ["first"]);
  await floodFor(600, ["first", "second"]);
  const [first, second] = await floodFor(60, ["first", "second"]);
  expect(second / (first + second)).toBeGreaterThan(0.3);
  expect(first + second).toBeGreaterThan(380);
});

test("one repo's backlog neither holds up another's comment nor lengthens its wait", async () => {
  const { comment, flood } = frozen();
  await flood("busy");
  for (let job = 0; job < 1000; job++) await comment("busy");
  expect(await flood("other")).toBe(8);
  expect(await comment("other")).toBeLessThan(65_000);
});
