import { vi } from "vitest";
import { found } from "../sandbox/model/errors.ts";
import { until } from "../until.ts";
import { agentIn, personIn } from "./ask-stories.ts";
import { grant, mayRewrite } from "./grant-stories.ts";
import { useWorld } from "./harness/use-world.ts";
import { ALL_RULESETS, namesOf, writes } from "./protections.ts";
import { ask, breachReports, cards, events, lastComment, requestIn, sweep } from "./ref-stories.ts";

const world = useWorld();
const DAY = 86_400;

test("a merge on a check that still passes after its grant has expired is a breach", async () => {
  const repo = await world.repo();
  const bot = await repo.bot("dependabot");
  await grant(repo, "merge main to dependabot for 1h");
  const pull = await bot.openPull();
  await world.together(async () => {
    world.advance(3700);
    await bot.ok("PUT", `pulls/${pull.number}/merge`);
  });
  expect(await breachReports(repo)).toHaveLength(1);
  expect(await events(repo, "granted")).toEqual([]);
});

test("a merge just after its grant was renewed, before its check is judged again, is no breach", async () => {
  const repo = await world.repo();
  const bot = await repo.bot("dependabot");
  const { id } = await grant(repo, "merge main to dependabot");
  const renewal = await ask(repo, `renew ${id}`);
  const pull = await bot.openPull();
  await world.together(async () => {
    const readOfPull = { path: "/graphql", body: `"number":${pull.number}`, status: 500 };
    await world.faults({ rules: [readOfPull, { path: "/check-runs", status: 500 }] });
    await renewal.approve(repo.admin);
    await until(async () => (await events(repo, "grant")).length === 2);
    await bot.ok("PUT", `pulls/${pull.number}/merge`);
    await world.heal();
  });
  expect(await breachReports(repo)).toEqual([]);
  expect(await events(repo, "granted")).toHaveLength(1);
});

test("a grant that is ended in an outage closes although the app is killed before it could write", async () => {
  const repo = await world.repo();
  const { id, thread } = await grant(repo, "rewrite feat/*");
  const push = { kind: "force-push", branches: [{ name: "feat/a", to: repo.tip("main") }] };
  expect(await (await agentIn(repo)).clear(push)).toMatchObject({ cleared: true });
  await world.spawnApp();
  await world.together(async () => {
    await world.faults({ rules: [{ path: "/rulesets", method: "PUT", status: 500 }] });
    world.clearCalls();
    await repo.writer.comment(thread, `/kotharo end ${id}`);
    await until(() => writes(world).some(({ method }) => method === "PUT"));
    await world.stopApp();
    expect(await namesOf(repo)).toContain("kotharo: grant guard for long-lived branches");
    await world.heal();
    await world.startApp();
  });
  expect(await mayRewrite(repo, repo.writer, "feat/a")).toBe(false);
  expect(await namesOf(repo)).toEqual(ALL_RULESETS);
});

test("a grant ends with its approver's access", async () => {
  const repo = await world.repo();
  await grant(repo, "rewrite feat/**", repo.maintainer);
  await repo.admin.ok("PUT", "collaborators/maintainer", { permission: "push" });
  expect((await events(repo, "grant")).at(-1).detail).toContain("lost maintain access");
  expect(await mayRewrite(repo, repo.writer, "feat/a")).toBe(false);
});

test("a grant ends at once if its approver loses access while the yes is being carried out", async () => {
  const repo = await world.repo();
  const request = await ask(repo, "grant rewrite topic");
  // The app's last call before it stores a grant for one branch is for that branch's pull requests.
  const calls = vi.spyOn(world.hub.calls, "push").mockImplementation(({ path }) => {
    if (path.includes("/pulls")) repo.state.collaborators.set(found(world.hub.account("maintainer")), "write");
    return 0;
  });
  await request.approve(repo.maintainer);
  calls.mockRestore();
  expect((await events(repo, "grant")).at(-1).detail).toContain("lost maintain access");
  expect(await mayRewrite(repo, repo.writer, "topic")).toBe(false);
});

test("a notice comes before expiry and one yes renews; a late webhook is judged by the time of the push", async () => {
  const repo = await world.repo();
  const { writer } = repo;
  const [kept, lapsing] = [await grant(repo, "rewrite kept/*"), await grant(repo, "rewrite gone/*")];
  await world.withWebhooks("drop", () => mayRewrite(repo, writer, "gone/a"));
  await writer.ok("POST", "git/refs", { ref: "refs/heads/gone/b", sha: writer.commit({ "b.txt": "b" }) });
  world.advance(6 * DAY);
  await sweep(world);
  expect(await lastComment(repo, kept.thread)).toContain(`@admin The grant \`${kept.id}\` lasts until`);
  await (await requestIn(repo, kept.thread)).approve(repo.admin);

  await world.withWebhooks("drop", async () => {
    await mayRewrite(repo, writer, "gone/a");
    world.advance(2 * DAY);
    await mayRewrite(repo, writer, "gone/b");
  });
  await sweep(world);
  expect(await cards(repo, lapsing.thread)).toHaveLength(2);
  expect(await events(repo, "granted")).toHaveLength(2);
  expect(await breachReports(repo)).toEqual([expect.stringContaining("gone/b")]);
  expect(await mayRewrite(repo, writer, "gone/a")).toBe(false);
  expect(await mayRewrite(repo, writer, "kept/a")).toBe(true);
});

test.each(["hold", "drop"] as const)(
  "a later grant or thaw does not excuse a rewrite that the app hears of late (webhooks: %s)",
  async (webhooks) => {
    const repo = await world.repo();
    const force = (branch: string) => repo.seed(branch, repo.admin.commit({ [`${branch}.txt`]: "Instead" }));
    for (const branch of ["work/early", "work/frozen"]) await repo.seed(branch, { "work.txt": branch });
    const late: (() => void)[] = [];
    /** Only this push's webhook is delayed. */
    const forceUnheard = async (branch: string) => {
      const { hub } = world;
      const emit = vi.spyOn(hub, "emit").mockImplementation((...event) => {
        if (webhooks === "hold") late.push(() => hub.emit(...event));
      });
      await force(branch);
      emit.mockRestore();
      world.advance(5);
    };

    await forceUnheard("work/early");
    const { thread } = await grant(repo, "rewrite work/**");
    await repo.admin.comment(thread, "/kotharo freeze");
    await forceUnheard("work/frozen");
    await (await ask(repo, "thaw")).approve(repo.admin);
    await world.step(() => {
      for (const deliver of late) deliver();
    });
    await sweep(world);

    expect(await events(repo, "granted")).toEqual([]);
    expect((await breachReports(repo)).join()).toMatch(/work\/early.*work\/frozen/s);
  },
);

test("the approver of a grant with no thread is told before it expires, and the timer ends it without a sweep", async () => {
  const repo = await world.repo();
  await (await personIn(repo)).approve(await (await agentIn(repo)).ask({ kind: "grant", terms: "rewrite feat/*" }));
  world.advance(6 * DAY);
  const timers = vi.spyOn(globalThis, "setInterval");
  await sweep(world);
  const ticks = timers.mock.calls.filter(([, ms]) => ms === 10_000).map(([tick]) => tick);
  timers.mockRestore();
  const [issue] = await repo.issues();
  expect(await lastComment(repo, issue)).toMatch(/about to expire.*@admin To renew it/s);

  world.advance(DAY);
  // Any call shows the app GitHub's time.
  await repo.writer.comment(issue, "/kotharo status");
  expect(await namesOf(repo)).not.toEqual(ALL_RULESETS);
  await world.step(async () => {
    for (const tick of ticks) tick();
    await until(async () => (await events(repo, "grant")).at(-1).detail.includes("it expired"));
  });
  expect(await mayRewrite(repo, repo.writer, "feat/a")).toBe(false);
});
