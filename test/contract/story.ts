import { expect } from "vitest";
import { deploy, deployWithYes, ENVIRONMENTS, lastCard, standingIssue } from "../scenarios/harness/deploys.ts";
import type { TestRepo } from "../scenarios/harness/repo.ts";
import type { World } from "../scenarios/harness/world.ts";
import { annotatedTag, ask, breachReports, SETTINGS } from "../scenarios/ref-stories.ts";
import { Client } from "../web/client.ts";

const SETTINGS_TEXT = `
[autonomy]
level = "autonomous"

[[github.approval]]
from = ["@acme/platform"]
self = false
`;

/** Takes the app through each of its gates, so that it makes as many kinds of call as it can. */
export async function story(world: World): Promise<void> {
  await world.profile('[autonomy]\nask = ["remove-worktree"]\n');
  const files = { [SETTINGS]: SETTINGS_TEXT, "package.json": "{}" };
  const repo = await world.repo({ files, environments: ENVIRONMENTS });
  for (const chapter of [merges, refs, deployments, tickets, repairs, recovery, operator]) await chapter(repo);
}

async function merges(repo: TestRepo): Promise<void> {
  const { admin, agentBot, writer, maintainer } = repo;
  await admin.ok("PATCH", "", { delete_branch_on_merge: true });
  const files = { "package.json": '{"dependencies":{"left-pad":"1.3.0"}}', "db/migrate/001_users.rb": "" };
  const pull = await agentBot.openPull({ files: { ...files, [SETTINGS]: "[autonomy]\nlevle = 1\n" } });
  await agentBot.pushTo(pull, { [SETTINGS]: SETTINGS_TEXT });
  for (const command of ["approve", "status", "config show"]) await writer.comment(pull, `/kotharo ${command}`);
  await maintainer.review(pull, "APPROVE");
  await repo.land({ "other.txt": "other" });
  await writer.updateBranch(pull);
  await admin.press(pull, "recheck");
  await admin.comment(pull, `/kotharo approve ${pull.head}`);
  expect((await writer.merge(pull)).status).toBe(200);

  await writer.comment(
    await writer.openIssue({ title: "Settings" }),
    "/kotharo config set autonomy.level guided --repo",
  );
  const bottom = await writer.openPull();
  const top = await writer.openPull({ base: bottom.branch });
  await writer.ok("POST", "stacks", { pull_requests: [bottom.number, top.number] });
}

async function refs(repo: TestRepo): Promise<void> {
  const { admin, writer } = repo;
  await annotatedTag(repo, "v1");
  await (await ask(repo, "delete tag v1")).approve(admin);
  expect(repo.tip("refs/tags/v1")).toBeUndefined();

  await writer.push("topic", { "work.txt": "first try" });
  const { sha } = await writer.push("kotharo/force/topic", { "work.txt": "second try" });
  await admin.comment((await repo.issues()).at(-1), "/kotharo approve");
  expect(repo.tip("topic")).toBe(sha);
}

async function deployments(repo: TestRepo): Promise<void> {
  const { world, admin, writer } = repo;
  await deploy(world, repo, "dev");
  await deployWithYes(world, repo, "production");
  await repo.land({ "db/migrate/002_orders.rb": "" });
  const job = await deploy(world, repo, "production");
  await admin.comment(await standingIssue(repo, "production"), "/kotharo deny Not on a Friday");
  expect(await job.state()).toBe("rejected");

  const env = { GH_TOKEN: writer.token, GITHUB_API_URL: world.api, GITHUB_REPOSITORY: repo.fullName };
  const step = await world.cli(["gate", "deploy", "dev"], { env: { ...env, GITHUB_SHA: repo.tip("main") } });
  expect(step.code).toBe(0);
}

async function tickets(repo: TestRepo): Promise<void> {
  const issue = await repo.writer.openIssue({ title: "Refunds", assignees: ["writer"] });
  const path = `issues/${issue.number}`;
  await repo.agentBot.ok("PATCH", path, { title: "No refunds", state: "closed", assignees: ["writer2"] });
  await repo.admin.comment(issue, `/kotharo deny ${(await lastCard(repo, issue, "did to this issue")).id}`);
  expect(await repo.admin.ok("GET", path)).toMatchObject({ title: "Refunds", state: "open" });
}

async function repairs(repo: TestRepo): Promise<void> {
  const [first, second] = await repo.rulesets();
  await repo.admin.ok("PUT", `rulesets/${first.id}`, { enforcement: "disabled" });
  await repo.admin.ok("DELETE", `rulesets/${second.id}`);
  await repo.seed("main", { "sneaked.txt": "in" });
  expect(await breachReports(repo)).not.toEqual([]);
}

async function recovery({ world, writer }: TestRepo): Promise<void> {
  await world.stopApp();
  await writer.openPull();
  await world.startApp();
}

async function operator({ world, fullName, admin }: TestRepo): Promise<void> {
  const browser = new Client(world.app);
  await browser.signIn("admin");
  await browser.send("/");
  await world.cli(["doctor"]);
  await world.stopApp();
  const { code } = await world.cli(["unprotect", fullName], {
    env: { GH_TOKEN: admin.token, GITHUB_API_URL: world.api },
  });
  expect(code).toBe(0);
}
