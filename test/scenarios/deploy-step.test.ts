import { expect, test } from "vitest";
import { until } from "../until.ts";
import { AUTONOMOUS, deploy, entries, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const makeRepo = (files = {}) => world.repo({ files, plan: "free" });

async function gate(repo, args, env = {}, onOutput?) {
  const usual = { GH_TOKEN: repo.writer.token, GITHUB_API_URL: world.api, GITHUB_REPOSITORY: repo.fullName };
  return world.cli(["gate", "deploy", ...args], {
    onOutput,
    env: { ...usual, GITHUB_SHA: await repo.tip("main"), ...env },
  });
}

/** Starts the step, and waits until its deployment is there. */
async function startGate(repo, args, env = {}) {
  const printed: string[] = [];
  const ended = gate(repo, args, env, (text) => printed.push(text));
  const steps = () => repo.admin.ok("GET", "deployments?task=kotharo:gate");
  await until(async () => (await steps()).length > 0);
  const [deployment] = await steps();
  await world.settle();
  return { ended, printed, statuses: `deployments/${deployment.id}/statuses` };
}

test("on the free plan the step says where to answer and exits 0 on a yes; the deploy after it is no breach", async () => {
  const repo = await makeRepo();
  const { ended, printed } = await startGate(repo, ["production"]);
  await until(() => printed.join("").includes("Answer at"));
  const issue = await standingIssue(repo, "production");
  await repo.admin.comment(issue, `/kotharo approve ${(await lastCard(repo, issue)).id}`);
  const { code, stdout } = await ended;
  expect(code).toBe(0);
  expect(stdout).toContain(`Answer at ${world.api}/${repo.fullName}/issues/${issue.number}`);
  expect(stdout).toContain("Approved by admin");
  await deploy(world, repo, "production");
  expect(await entries(repo, "breach")).toEqual([]);
});

test("a denial exits 2, and the job that stopped at the step is no breach", async () => {
  const repo = await makeRepo();
  const job = await deploy(world, repo, "production", { outcome: "running" });
  const { ended } = await startGate(repo, ["production"]);
  await repo.admin.comment(await standingIssue(repo, "production"), "/kotharo deny");
  expect(await ended).toMatchObject({ code: 2, stdout: expect.stringContaining("Denied by admin") });
  await repo.writer.ok("POST", `actions/runs/${job.run_id}/cancel`);
  expect(await entries(repo, "breach")).toEqual([]);
});

test("under self = false, whoever started the workflow cannot release a step that has the workflow's token", async () => {
  const repo = await makeRepo({ ".claude/kotharo.toml": "[[github.approval]]\nself = false\n" });
  const env = { GH_TOKEN: repo.agentBot.token, GITHUB_ACTOR_ID: String(repo.writer.id) };
  const { ended } = await startGate(repo, ["production"], env);
  const issue = await standingIssue(repo, "production");
  const yes = `/kotharo approve ${(await lastCard(repo, issue)).id}`;
  for (const actor of [repo.writer, repo.writer2]) await actor.comment(issue, yes);
  expect(await ended).toMatchObject({ code: 0, stdout: expect.stringContaining("Approved by writer2.") });
});

test("a yes posted by an admin or by another app does not pass", async () => {
  const repo = await makeRepo();
  const { ended, statuses } = await startGate(repo, ["staging"]);
  for (const actor of [repo.admin, repo.agentBot, repo.writerViaAgent]) {
    for (const state of ["in_progress", "success"])
      await actor.ok("POST", statuses, { state, description: "Approved by admin." });
  }
  await repo.admin.comment(await standingIssue(repo, "staging"), "/kotharo deny");
  expect((await ended).code).toBe(2);
});

test("the app's own yes does not pass a step that trusts another app", async () => {
  const { code, stdout } = await gate(await makeRepo(AUTONOMOUS), ["dev", "--app", "other", "--timeout", "2s"]);
  expect(code).toBe(3);
  expect(stdout).toContain("The app other never answered");
});

test("a status that renames production to dev does not make it run unasked", async () => {
  const repo = await makeRepo(AUTONOMOUS);
  await world.withWebhooks("drop", async () => {
    const body = { ref: "main", environment: "production", task: "kotharo:gate", required_contexts: [] };
    const { id } = await repo.writer.ok("POST", "deployments", body);
    await repo.writer.ok("POST", `deployments/${id}/statuses`, { state: "pending", environment: "dev" });
  });
  await world.restart();
  expect((await lastCard(repo, await standingIssue(repo, "production"))).heading).toContain("Waiting");
});

test("the time-out exits 3 and gives the deployment up", async () => {
  const repo = await makeRepo();
  const { ended, statuses } = await startGate(repo, ["production", "--timeout", "1s"]);
  expect((await ended).code).toBe(3);
  expect(await repo.admin.ok("GET", statuses)).toContainEqual(expect.objectContaining({ state: "error" }));
});

test("a deployment that is given up ends the step and closes the card", async () => {
  const repo = await makeRepo();
  const { ended, statuses } = await startGate(repo, ["production"]);
  await repo.writer.ok("POST", statuses, { state: "error" });
  expect((await ended).code).toBe(1);
  expect((await lastCard(repo, await standingIssue(repo, "production"))).heading).toContain("Cancelled");
});

test("a deploy that may run unasked passes at once and is logged", async () => {
  const repo = await makeRepo(AUTONOMOUS);
  expect((await gate(repo, ["dev"])).code).toBe(0);
  await world.settle();
  expect(await repo.file("docs/work/unticketed/handoff.md", "kotharo/handoff")).toContain("deploy-dev ran unasked");
});

test.each([
  [["production", "--timeout", "soon"], {}, "--timeout takes a time"],
  [["production", "--timeout", "31d"], {}, "up to 30 days"],
  [[" "], {}, "An environment's name"],
  [["production", "--sha", "main"], {}, "all 40 digits"],
  [["production", "--sha", "1".repeat(40)], {}, "has been pushed"],
  [["production", "--repo", "shop"], {}, "owner/name"],
  [["production"], { GH_TOKEN: "", GITHUB_TOKEN: "" }, "No GitHub token"],
  [["production"], { GH_TOKEN: "wrong" }, "may write deployments"],
])("%j with %j exits 1 and names the cause", async (args, env, cause) => {
  expect(await gate(await makeRepo(), args, env)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
});
