import { expect, test, vi } from "vitest";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const HELD = "action_required";
const PLAN = { ".claude/kotharo.toml": '[github.stops]\nfeature = ["plan"]' };

const startNextSecond = () => world.advance(1 - (world.hub.now() % 1000) / 1000);
const state = async (repo, pr) => (await repo.check(pr, `Kotharo / ${pr.base}`)).conclusion;

/** A yes, and in the same second a change. The app deals with the change first, since it cannot read the yes yet. */
async function overtake(repo, thread, yes: () => Promise<unknown>, change: () => Promise<unknown>) {
  await world.faults({ readLagMs: 60_000 });
  startNextSecond();
  await world.withWebhooks("drop", yes);
  const lagOfLaterPosts = vi.spyOn(world.hub.lag, "made").mockReturnValue();
  await change().finally(() => lagOfLaterPosts.mockRestore());
  await world.heal();
  await repo.writer.comment(thread, "/kotharo recheck");
}

test.each(["comment", "review"])(
  "a %s from just before a retarget is no yes, and one just after its card is",
  async (via) => {
    const repo = await world.repo();
    await repo.seed("develop", repo.tip("main"));
    const pr = await repo.agentBot.openPull({ base: "develop" });
    const yes = () =>
      via === "review" ? repo.admin.review(pr, "APPROVE") : repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
    await overtake(repo, pr, yes, () => repo.agentBot.retarget(pr, "main"));
    expect(await state(repo, pr)).toBe(HELD);
    expect(await repo.replies(pr)).toEqual([expect.stringContaining("the base changed before the card")]);

    startNextSecond();
    await repo.agentBot.retarget(pr, "develop");
    await yes();
    expect(await state(repo, pr)).toBe("success");
  },
);

test("a yes from just before a retarget does not count for the first card either", async () => {
  const repo = await world.repo();
  await repo.seed("side", repo.tip("main"));
  const pr = await repo.agentBot.openPull({ base: "side" });
  const yes = () => repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
  await overtake(repo, pr, yes, () => repo.agentBot.retarget(pr, "main"));
  expect(await state(repo, pr)).toBe(HELD);
});

test("a bare approve is no yes to a push just after it, in a pull request that no webhook told of", async () => {
  const repo = await world.repo();
  const pr = await world.withWebhooks("drop", () => repo.agentBot.openPull());
  const pushUnheard = async () => {
    vi.spyOn(world.hub.lag, "pushing").mockReturnValueOnce();
    await world.withWebhooks("drop", () => repo.agentBot.pushTo(pr, { "unseen.txt": "Unseen\n" }));
    await repo.writer.comment(pr, "/kotharo recheck");
  };
  await overtake(repo, pr, () => repo.admin.comment(pr, "/kotharo approve"), pushUnheard);
  expect(await state(repo, pr)).toBe(HELD);
  expect(await repo.replies(pr)).toEqual([expect.stringContaining("written before the card")]);
});

test.each(["has", "has not"])(
  "a yes is not for a base that moved after it, if the app %s read its head",
  async (has) => {
    const repo = await world.repo();
    const fix = repo.agentBot.commit({ "fix.txt": "A fix\n" });
    const undo = repo.agentBot.commit({ "fix.txt": null, "docs.txt": "Docs\n" }, { on: fix });
    await repo.seed("undo", has === "has" ? undo : fix);
    const pr = await repo.agentBot.openPull({ branch: "undo" });
    if (has === "has not") await world.withWebhooks("drop", () => repo.agentBot.pushTo(pr, undo));
    await overtake(
      repo,
      pr,
      () => repo.admin.comment(pr, `/kotharo approve ${undo}`),
      () => world.together(() => repo.seed("main", fix).then(() => repo.agentBot.label(pr, "docs"))),
    );
    expect(await state(repo, pr)).toBe(HELD);
    expect(await repo.replies(pr)).toEqual([expect.stringContaining("the base changed before the card")]);
  },
);

test("a yes does not pass a stop that was added just after it", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  const yes = () => repo.admin.comment(pr, `/kotharo approve ${pr.head} all`);
  await overtake(repo, pr, yes, () => repo.seed("main", PLAN));
  expect(await repo.card(pr)).toContain("⬜ `plan`");
  expect(await state(repo, pr)).toBe(HELD);
});

test.each(["admin", "writer2"])(
  "a yes to a stop is none to the next, though a click by %s overtakes it",
  async (who) => {
    const repo = await world.repo({ files: PLAN });
    const pr = await repo.agentBot.openPull();
    const yes = () => repo.admin.comment(pr, "/kotharo approve");
    await overtake(repo, pr, yes, () => repo[who].press(pr, "approve"));
    expect(await state(repo, pr)).toBe(HELD);
    await yes();
    expect(await state(repo, pr)).toBe("success");
  },
);

test("a release that is handled late does not cover a freeze that began after it", async () => {
  const repo = await world.repo();
  const [pr, issue] = [await repo.agentBot.openPull(), await repo.writer.openIssue({ title: "Incident" })];
  await repo.maintainer.comment(issue, "/kotharo freeze");
  const release = () => repo.admin.comment(pr, `/kotharo approve ${pr.head} all freeze`);
  await world.withWebhooks("drop", release);
  world.advance(2);
  await repo.maintainer.comment(issue, "/kotharo freeze for 1h");
  expect(await state(repo, pr)).toBe(HELD);
  expect(await repo.replies(pr)).toEqual([expect.stringContaining("a freeze began after it was written")]);
  await release();
  expect(await state(repo, pr)).toBe("success");
});

test("a bare approve is no yes to a card below it, even while reads miss that card", async () => {
  const repo = await world.repo();
  const sha = await repo.seed("spare", { "work.txt": "work\n" });
  const issue = await repo.writer.openIssue({ title: "Chores" });
  const idAboveCard = await world.withWebhooks("hold", async () => {
    await repo.writer.comment(issue, "/kotharo delete branch spare");
    return world.hub.nextId();
  });
  // No test can time a comment between the app's read and its card, so the comment is put there afterwards.
  await world.withWebhooks("drop", () => repo.admin.comment(issue, "/kotharo approve"));
  const { comments } = repo.state.issues.get(issue.number);
  const [ask, card, yes] = comments;
  comments.splice(0, 3, ask, Object.assign(yes, { id: idAboveCard, createdAt: card.createdAt }), card);
  world.hub.comments.set(idAboveCard, yes);

  await world.together(async () => {
    await world.faults({ readLagMs: 1000 });
    world.hub.lag.made(card);
    await repo.writer.comment(issue, "/kotharo recheck");
  });
  await world.heal();
  expect(repo.tip("spare")).toBe(sha);
  expect(await repo.replies(issue)).toContainEqual(expect.stringContaining("written before the card"));
});
