import { describe, expect, test } from "vitest";
import { useWorld } from "./harness/use-world.ts";
import { ALL_RULESETS, approvedPull, MERGE, namesOf, repairs, rowOf, rulesetNamed, writes } from "./protections.ts";

const world = useWorld();

describe("once the app is installed", () => {
  test("an admin can neither merge with bypass nor push straight to main", async () => {
    const repo = await world.repo();
    const { admin, agentBot } = repo;
    const before = repo.tip("main");
    const pr = await agentBot.openPull();

    expect((await admin.merge(pr)).status).toBe(405);
    expect((await admin.push("main", { "a.txt": "a" })).ok).toBe(false);
    expect((await admin.push("main", pr.head)).ok).toBe(false);
    expect((await admin.api("PATCH", "git/refs/heads/main", { sha: pr.head })).status).toBe(422);
    expect(repo.tip("main")).toBe(before);
    expect(await rowOf(repo)).toMatchObject({ enforcement: "enforced", level: "balanced" });
  });

  test("an admin cannot rewrite or delete a branch or a tag, or write the handoff log", async () => {
    const { admin } = await world.repo();
    const { ok, sha } = await admin.push("topic", { "a.txt": "a" });
    const other = await admin.commit({ "b.txt": "b" });
    expect(ok).toBe(true);
    expect((await admin.push("refs/tags/v1", sha)).ok).toBe(true);

    expect((await admin.push("topic", other, { force: true })).ok).toBe(false);
    expect((await admin.push("topic", null)).ok).toBe(false);
    expect((await admin.push("refs/tags/v1", other, { force: true })).ok).toBe(false);
    expect((await admin.push("refs/tags/v1", null)).ok).toBe(false);
    expect((await admin.push("kotharo/handoff", other)).ok).toBe(false);
  });

  test("a push to a short-lived branch and a comment cost no call", async () => {
    const { writer } = await world.repo();
    const issue = await writer.openIssue({ title: "Chat" });
    world.clearCalls();
    await writer.push("topic", { ".claude/kotharo.toml": "# only a draft" });
    await writer.push("topic", { "a.txt": "a" });
    await writer.comment(issue, "Nice weather.");
    expect(world.calls()).toEqual([]);
  });

  test("pull requests that were already open get a check at once, and a card at their next activity", async () => {
    const repo = await world.repo({ install: false });
    const pr = await repo.writer.openPull();
    await repo.control("install");
    expect((await repo.check(pr)).conclusion).toBe("action_required");
    expect(await repo.card(pr)).toBe("");

    await repo.writer.pushTo(pr, { "more.txt": "more" });
    expect(await repo.card(pr)).toContain("/kotharo approve");
  });
});

describe("repairs", () => {
  test.each([
    ["disabled", { enforcement: "disabled" }],
    ["renamed", { name: "nothing to see" }],
    ["emptied", { rules: [] }],
    ["aimed elsewhere", { conditions: { ref_name: { include: ["refs/heads/none"], exclude: [] } } }],
    ["opened to admins", { bypass_actors: [{ actor_id: 5, actor_type: "RepositoryRole", bypass_mode: "always" }] }],
  ])("a ruleset that is %s is put back in one write, and the ledger says who did it", async (_, edit) => {
    const repo = await world.repo();
    const { id, name, enforcement, rules, conditions, bypass_actors } = await rulesetNamed(repo, MERGE);
    world.clearCalls();
    await repo.admin.ok("PUT", `rulesets/${id}`, edit);

    expect(await rulesetNamed(repo, MERGE)).toMatchObject({ id, name, enforcement, rules, conditions, bypass_actors });
    expect(writes(world)).toHaveLength(1);
    expect(await repairs(repo)).toEqual([expect.objectContaining({ actor: "admin" })]);
  });

  test("a deleted ruleset comes back once, and is recorded once, though GitHub answers 502 after making it", async () => {
    const repo = await world.repo();
    await world.faults({ rules: [{ method: "POST", path: "/rulesets$", status: 502, count: 1, after: true }] });
    await repo.admin.ok("DELETE", `rulesets/${(await rulesetNamed(repo, "kotharo: tags")).id}`);

    expect(await namesOf(repo)).toEqual(ALL_RULESETS);
    expect(await repairs(repo)).toEqual([expect.objectContaining({ detail: expect.stringContaining("had deleted") })]);
  });

  test("a ruleset switched off and on before the app looks is still in the ledger", async () => {
    const repo = await world.repo();
    const { id } = await rulesetNamed(repo, MERGE);
    await world.withWebhooks("hold", async () => {
      await repo.admin.ok("PUT", `rulesets/${id}`, { enforcement: "disabled" });
      await repo.admin.ok("PUT", `rulesets/${id}`, { enforcement: "active" });
    });
    expect((await repo.ledger()).filter(({ actor }) => actor === "admin")).toHaveLength(2);
    expect(await repairs(repo)).toEqual([]);
  });

  test("other people's rulesets are left alone, and cost no call", async () => {
    const repo = await world.repo();
    world.clearCalls();
    const conditions = { ref_name: { include: ["~ALL"], exclude: [] } };
    await repo.admin.ok("POST", "rulesets", { name: "kotharo: ours", enforcement: "disabled", conditions, rules: [] });
    expect(world.calls()).toEqual([]);

    await repo.admin.ok("DELETE", `rulesets/${(await rulesetNamed(repo, MERGE)).id}`);
    expect(await namesOf(repo)).toEqual([...ALL_RULESETS, "kotharo: ours"].sort());
  });

  test("a refused ruleset stops none of the others, and the repo is shown as misconfigured", async () => {
    await world.faults({ rules: [{ method: "POST", path: "/rulesets$", body: "kotharo: merge", status: 422 }] });
    const repo = await world.repo();
    expect(await namesOf(repo)).toEqual(ALL_RULESETS.filter((name) => name !== MERGE));
    expect(await rowOf(repo)).toMatchObject({
      enforcement: "misconfigured",
      enforcement_reason: expect.stringContaining(MERGE),
    });
  });
});

describe("following a repo", () => {
  test("a new long-lived branch gets its merge ruleset", async () => {
    const repo = await world.repo();
    await repo.writer.push("release/2/beta", repo.tip("main") as string);
    expect(await namesOf(repo)).toContain("kotharo: merge release/**");
    expect((await repo.admin.push("release/2/beta", { "a.txt": "a" })).ok).toBe(false);
  });

  test("a pattern added to the settings protects its branch and holds the pull requests already open", async () => {
    const repo = await world.repo();
    await repo.writer.push("hotfix/a", repo.tip("main") as string);
    const pr = await repo.writer.openPull({ base: "hotfix/a" });
    await repo.land({ ".claude/kotharo.toml": '[autonomy]\nlevel = "guided"\n[github]\nlong_lived = ["hotfix/*"]\n' });

    expect((await repo.check(pr, "Kotharo / hotfix/*")).conclusion).toBe("action_required");
    expect((await repo.admin.merge(pr)).status).toBe(405);
    expect(await rowOf(repo)).toMatchObject({ level: "guided", level_origin: "repo" });
  });

  test("a settings change takes back a pass that no longer meets the rules", async () => {
    const repo = await world.repo();
    const pr = await approvedPull(repo);
    await repo.land({ ".claude/kotharo.toml": "[[github.approval]]\ncount = 2\n" });
    expect((await repo.check(pr)).conclusion).toBe("action_required");
  });

  test("losing access takes back a pass at once", async () => {
    const repo = await world.repo();
    const pr = await approvedPull(repo);
    await repo.admin.ok("DELETE", "collaborators/writer");
    expect((await repo.check(pr)).conclusion).toBe("action_required");
  });

  test("a new default branch is protected, and the old one keeps what its name earns it", async () => {
    const repo = await world.repo();
    await repo.writer.push("trunk", repo.tip("main") as string);
    // GitHub lets nobody switch the default branch while a ruleset keeps them from force-pushing to it.
    const switchTo = (default_branch: string) =>
      world.withWebhooks("hold", async () => {
        for (const { id } of await repo.rulesets())
          await repo.admin.ok("PUT", `rulesets/${id}`, { enforcement: "disabled" });
        await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { default_branch });
      });
    await switchTo("trunk");
    expect((await repo.admin.push("trunk", { "a.txt": "a" })).ok).toBe(false);
    expect(await namesOf(repo)).toEqual([...ALL_RULESETS, "kotharo: merge trunk"].sort());

    await switchTo("main");
    expect(await namesOf(repo)).toEqual(ALL_RULESETS);
  });

  test("a renamed repo keeps its requests", async () => {
    const repo = await world.repo();
    const pr = await repo.agentBot.openPull();
    await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { name: "renamed" });
    await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
    expect((await repo.writer.merge(pr)).status).toBe(200);
    expect(await rowOf(repo)).toMatchObject({ name: "renamed" });
  });

  test("an archived repo is left alone until it is unarchived", async () => {
    const repo = await world.repo();
    await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { archived: true });
    expect(await rowOf(repo)).toMatchObject({ active: 0 });
    await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { archived: false });
    expect((await repo.check(await repo.agentBot.openPull())).conclusion).toBe("action_required");
  });

  test("a repo that comes back to the installation is protected again, with no breach for its time away", async () => {
    const repo = await world.repo();
    await repo.control("uninstall");
    expect(await rowOf(repo)).toMatchObject({ active: 0 });
    await repo.admin.ok("DELETE", `rulesets/${(await rulesetNamed(repo, MERGE)).id}`);
    expect((await repo.admin.push("main", { "a.txt": "a" })).ok).toBe(true);
    const pr = await repo.writer.openPull();

    await repo.control("install");
    expect(await namesOf(repo)).toEqual(ALL_RULESETS);
    expect((await repo.check(pr)).conclusion).toBe("action_required");
    expect(await repo.issues()).toEqual([]);
  });
});
