import { deploy } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const state = async (repo, pr) => (await repo.check(pr)).conclusion;
const withSettings = (text, files = {}) => world.repo({ files: { ".claude/kotharo.toml": text, ...files } });

/** The card's items, each marked with a tick once it is met. */
async function items(repo, pr) {
  return [...(await repo.card(pr)).matchAll(/^- (✅|⬜) `(.+?)`/gm)].map(([, box, id]) =>
    box === "✅" ? `${id} ✓` : id,
  );
}

describe("levels and lanes", () => {
  test.each([
    ["guided", "feature/search", ["scope", "design", "plan", "ship", "merge"]],
    ["guided", "fix/typo", ["plan", "ship", "merge"]],
    ["guided", "PAY-12-refunds", ["plan", "ship", "merge"]],
    ["balanced", "feature/search", ["merge"]],
    ["autonomous", "fix/typo", ["merge"]],
    ["autonomous", "PAY-12-refunds", ["merge"]],
  ])("at %s, %s stops at %j", async (level, branch, stops) => {
    const repo = await withSettings(`[autonomy]\nlevel = "${level}"`);
    expect(await items(repo, await repo.agentBot.openPull({ branch }))).toEqual(stops);
  });

  test("guided walks its stops in order; the plan survives a push and Ship it? does not", async () => {
    const repo = await withSettings('[autonomy]\nlevel = "guided"');
    const pr = await repo.agentBot.openPull({ branch: "fix/typo" });
    expect(await repo.card(pr)).toContain("Ship it?");
    await repo.writer.comment(pr, "/kotharo approve merge");
    expect(await repo.replies(pr)).toEqual([expect.stringContaining("the stop `plan` comes first")]);
    await repo.writer.comment(pr, "/kotharo approve\n/kotharo approve");
    expect(await items(repo, pr)).toEqual(["plan ✓", "ship ✓", "merge"]);

    await repo.agentBot.pushTo(pr, { "more.txt": "more" });
    expect(await items(repo, pr)).toEqual(["plan ✓", "ship", "merge"]);
    await repo.writer.comment(pr, `/kotharo approve ${pr.head} all`);
    expect(await state(repo, pr)).toBe("success");
  });

  test.each([
    ["guided", "", "waiting"],
    ["balanced", "", "waiting"],
    ["autonomous", "", "approved"],
    ["autonomous", 'github.environments.shared = ["dev"]', "waiting"],
  ])("a deploy to dev follows the level, unless dev is shared: %s %s", async (level, more, outcome) => {
    const files = { ".claude/kotharo.toml": `autonomy.level = "${level}"\n${more}` };
    const repo = await world.repo({ files, environments: ["dev"] });
    expect(await (await deploy(world, repo, "dev")).state()).toBe(outcome);
  });

  test("github.stops adds a stop at any level, and relabelling the lane does not remove it", async () => {
    const repo = await withSettings('[autonomy]\nlevel = "autonomous"\n[github.stops]\nfeature = ["plan"]');
    const pr = await repo.agentBot.openPull({ branch: "feature/search" });
    await repo.agentBot.label(pr, "lane:fix");
    expect(await items(repo, pr)).toEqual(["plan", "merge"]);
  });
});

describe("dependencies and migrations", () => {
  const manifest = (dependencies, more = {}) => JSON.stringify({ dependencies, ...more });
  const start = { "web/package.json": manifest({ react: "18.0.0" }) };

  test.each([
    [
      "added and changed packages are named",
      { "web/package.json": manifest({ react: "19.0.0", "left-pad": "1.3.0" }) },
      /`left-pad` `1.3.0` \(new\)/,
    ],
    ["a lockfile is named", { "deep/in/Cargo.lock": "changed" }, /Install dependencies: `deep\/in\/Cargo.lock`/],
    ["an unreadable manifest counts", { "web/package.json": "{" }, /Install dependencies: `web\/package.json`/],
    ["a moved manifest counts", { "web/package.json": null, "app/package.json": start["web/package.json"] }, /`react`/],
  ])("%s", async (_, files, shown) => {
    const repo = await withSettings('[autonomy]\nlevel = "autonomous"', start);
    const pr = await repo.agentBot.openPull({ files });
    expect(await items(repo, pr)).toEqual(["merge", "install-dependency"]);
    expect(await repo.card(pr)).toMatch(shown);
  });

  test("dependency review names what a lockfile brings, after what the manifest asks for", async () => {
    const repo = await withSettings("", start);
    repo.state.dependencyChanges = [
      { change_type: "removed", manifest: "web/package-lock.json", name: "a", version: "1" },
      ...["a", "b", "c"].map((name) => ({
        change_type: "added",
        manifest: "web/package-lock.json",
        name,
        version: "2",
      })),
    ];
    const files = { "web/package.json": manifest({ react: "19.0.0" }), "web/package-lock.json": "{}" };
    expect(await repo.card(await repo.agentBot.openPull({ files }))).toContain(
      "Install dependencies: `react` `18.0.0` → `19.0.0`, `a` `1` → `2`, `b` `2` (new) and 1 more",
    );
  });

  test("an edit outside the dependency fields is none", async () => {
    const repo = await withSettings("", start);
    const pr = await repo.agentBot.openPull({
      files: { "web/package.json": manifest({ react: "18.0.0" }, { version: "2.0.0" }) },
    });
    expect(await items(repo, pr)).toEqual(["merge"]);
  });

  test.each([
    ["run-migration", "prisma/migrations/1_init/migration.sql"],
    ["install-dependency", "go.sum"],
  ])("a rule for %s brings in its own approvers", async (action, path) => {
    const repo = await withSettings(`[[github.approval]]\nfor = ["${action}"]\nfrom = ["@acme/platform"]`);
    const pr = await repo.agentBot.openPull({ files: { [path]: "new" } });
    await repo.writer.comment(pr, "/kotharo approve");
    expect(await items(repo, pr)).toEqual(["merge ✓", action]);
    await repo.maintainer.comment(pr, "/kotharo approve");
    expect(await state(repo, pr)).toBe("success");
  });
});

describe("a risk gate", () => {
  test("from a label is released only by name, not by all or by removing the label", async () => {
    const repo = await world.repo();
    const pr = await repo.agentBot.openPull();
    await repo.writer.comment(pr, "/kotharo approve");
    await world.withWebhooks("hold", async () => {
      await repo.writer.label(pr, "Risk: Billing");
      await repo.agentBot.unlabel(pr, "Risk: Billing");
    });
    await repo.writer.comment(pr, "/kotharo approve all");
    expect([await state(repo, pr), await items(repo, pr)]).toEqual(["action_required", ["merge ✓", "risk:billing"]]);
    await repo.writer.comment(pr, "/kotharo approve risk:billing");
    expect(await state(repo, pr)).toBe("success");
  });

  test("on the ticket holds the pull request that closes it", async () => {
    const repo = await world.repo();
    const ticket = await repo.writer.openIssue({ title: "Refunds" });
    const pr = await repo.agentBot.openPull({ body: `Closes #${ticket.number}` });
    await repo.writer.comment(pr, "/kotharo approve");
    await repo.writer.label(ticket, "risk:billing");
    await repo.agentBot.ok("PATCH", `pulls/${pr.number}`, { body: "No ticket" });
    expect(await state(repo, pr)).toBe("action_required");
    expect(await repo.card(pr)).toContain(`on #${ticket.number}`);
  });

  test("outlives a label that was taken off the ticket before the pull request was opened", async () => {
    const repo = await world.repo();
    const ticket = await repo.writer.openIssue({ title: "Refunds" });
    await repo.writer.label(ticket, "risk:billing", "bug");
    await repo.agentBot.unlabel(ticket, "risk:billing");
    const pr = await repo.agentBot.openPull({ body: `Closes #${ticket.number}` });
    expect(await items(repo, pr)).toEqual(["merge", "risk:billing"]);
  });

  test("raised while the base is short-lived is there after a retarget, and hold says that it stops no merge yet", async () => {
    const repo = await world.repo();
    await repo.writer.push("topic", { "a.txt": "a" });
    const pr = await repo.agentBot.openPull({ base: "topic", labels: ["risk:auth"] });
    await repo.agentBot.unlabel(pr, "risk:auth");
    await repo.writer.comment(pr, "/kotharo hold");
    await repo.agentBot.retarget(pr, "main");
    const [reply, card] = await repo.appComments(pr);
    expect(reply.body).toContain("does not stop this merge");
    expect(card.body).toMatch(/⬜ `risk:auth`[\s\S]*⬜ `hold`/);
  });

  test("can be raised with hold by any writer, but not by a reader", async () => {
    const repo = await world.repo();
    const pr = await repo.agentBot.openPull();
    await repo.writer.comment(pr, "/kotharo approve");
    await repo.reader.comment(pr, "/kotharo hold no");
    expect(await state(repo, pr)).toBe("success");
    await repo.writer2.comment(pr, "/kotharo hold wait for @legal");
    expect(await state(repo, pr)).toBe("action_required");
    expect(await repo.card(pr)).toContain("`wait for @legal`");
    await repo.writer.comment(pr, "/kotharo approve hold");
    expect(await state(repo, pr)).toBe("success");
  });
});
