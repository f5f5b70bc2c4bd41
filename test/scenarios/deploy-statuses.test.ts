import { expect, test } from "vitest";
import { deploy, entries, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();

test("no status from a writer ends the card of a job that GitHub holds, or makes it a breach", async () => {
  const repo = await world.repo({ environments: ["production"] });
  const job = await deploy(world, repo, "production");
  const issue = await standingIssue(repo, "production");
  for (const state of ["queued", "in_progress", "inactive", "failure", "error", "success"]) {
    await repo.writer.ok("POST", `deployments/${job.deployment_id}/statuses`, { state });
    await repo.admin.comment(issue, "/kotharo recheck");
    expect([state, (await lastCard(repo, issue)).heading]).toEqual([state, expect.stringContaining("Waiting")]);
  }
  await repo.admin.comment(issue, `/kotharo approve ${(await lastCard(repo, issue)).id}`);
  expect(await job.state()).toBe("approved");
  expect(await entries(repo, "breach")).toEqual([]);
});
