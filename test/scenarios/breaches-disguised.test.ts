import { describe, expect, test } from "vitest";
import { deploy, deployWithYes, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { breachReports, events, SETTINGS, sweep } from "./ref-stories.ts";

const world = useWorld();

test.each([
  ["master", {}],
  ["trunk", { [SETTINGS]: '[github]\nlong_lived = ["trunk", "tmp"]\n' }],
])("a new default branch %s cannot vouch for itself, and is reported once", async (name, files) => {
  const repo = await world.repo({ plan: "free" });
  const { sha } = await repo.writer.push("tmp", { ...files, "unreviewed.txt": "x" });
  await world.withWebhooks("drop", async () => {
    await repo.admin.ok("POST", "git/refs", { ref: `refs/heads/${name}`, sha });
    await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { default_branch: name });
  });
  await sweep(world);
  expect(await breachReports(repo)).toEqual([expect.stringContaining(`\`${name}\``)]);
});

describe("a yes to a deployment", () => {
  const guarded = () => world.repo({ environments: ["production"] });
  const create = (repo, fields) =>
    repo.writer.ok("POST", "deployments", {
      environment: "production",
      auto_merge: false,
      required_contexts: [],
      ...fields,
    });
  const report = async (repo, ref) => {
    const { id } = await create(repo, { ref });
    for (const state of ["in_progress", "success"])
      await repo.writer.ok("POST", `deployments/${id}/statuses`, { state });
  };
  const answer = async (repo, says) => {
    const issue = await standingIssue(repo, "production");
    await repo.admin.comment(issue, `/kotharo ${says} ${(await lastCard(repo, issue)).id}`);
  };

  test("does not cover that commit once it has been denied", async () => {
    const repo = await guarded();
    await deployWithYes(world, repo, "production");
    await deploy(world, repo, "production");
    await answer(repo, "deny");
    await report(repo, "main");
    expect(await events(repo, "breach")).toHaveLength(1);
  });

  test("does not cover a rollback", async () => {
    const repo = await guarded();
    const old = repo.tip("main");
    await deployWithYes(world, repo, "production");
    await repo.land({ "fix.txt": "fix" });
    await deployWithYes(world, repo, "production");
    await report(repo, old);
    expect(await events(repo, "breach")).toMatchObject([{ sha: old }]);
  });

  test("given to a step covers one run with all its jobs and one host's report, and no more", async () => {
    const repo = await world.repo({ plan: "free" });
    await create(repo, { ref: "main", task: "kotharo:gate" });
    await answer(repo, "approve");
    await deploy(world, repo, "production", { parallel: 2, later: ["production"] });
    await report(repo, "main");
    expect(await events(repo, "breach")).toEqual([]);
    await deploy(world, repo, "production");
    await report(repo, "main");
    expect(await events(repo, "breach")).toHaveLength(2);
  });

  test("covers nothing a day later", async () => {
    const repo = await guarded();
    await deployWithYes(world, repo, "production");
    world.advance(25 * 3600);
    await report(repo, "main");
    expect(await events(repo, "breach")).toHaveLength(1);
  });
});

test("another repo in the place of the profile's drops no rule unnoticed", async () => {
  const TWO = "[[github.approval]]\ncount = 2\n";
  const first = await world.profile(TWO);
  const repo = await world.repo();
  const pull = await repo.writer.openPull();
  await repo.admin.comment(pull, `/kotharo approve ${pull.head}`);
  const passes = async () => {
    await repo.writer.comment(pull, "/kotharo recheck");
    return (await repo.check(pull)).conclusion === "success";
  };

  // Its old name still leads to it, but an edit there is no longer held as one of the profile.
  await first.admin.ok("PATCH", `/repos/${first.fullName}`, { name: "moved" });
  await first.seed("main", { "kotharo/team.toml": "" });
  expect(await passes()).toBe(false);

  const empty = await world.repo({ name: ".github" });
  expect(await passes()).toBe(false);
  expect(await repo.card(pull)).toContain("last version stays in force");

  await empty.admin.ok("DELETE", `/repos/${empty.fullName}`);
  const looser = await world.repo({ name: ".github", files: { "kotharo/team.toml": "# No rules\n" } });
  expect(await passes()).toBe(true);
  expect([...(await breachReports(looser)), ...(await breachReports(repo))]).toContainEqual(
    expect.stringContaining("Another repo has taken the place of `acme/.github`"),
  );
});
