import { expect, test } from "vitest";
import { until } from "../until.ts";
import { AUTONOMOUS, deploy, deployWithYes, ENVIRONMENTS, entries, startJob } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const makeRepo = (files = {}) => world.repo({ files: { ...AUTONOMOUS, ...files }, environments: ENVIRONMENTS });

async function linesOf(repo, key) {
  const text = (await repo.file(`docs/work/${key}/handoff.md`, "kotharo/handoff")) ?? "";
  return text.split("\n").filter((line) => line.startsWith("- "));
}

test("an unasked deploy adds a dated line under its ticket, off the work branch, and the merge card quotes it", async () => {
  const repo = await makeRepo();
  const pr = await repo.agentBot.openPull({ branch: "feature/PAY-142-refunds" });
  await deploy(world, repo, "dev", { ref: pr.branch });
  const lines = await linesOf(repo, "PAY-142");
  expect(lines).toEqual([expect.stringMatching(/^- \d{4}-\d\d-\d\dT\S+ deploy-dev ran unasked: .* to dev, by writer/)]);
  expect(await repo.tip(pr.branch)).toBe(pr.head);
  expect(await repo.file(".claude/kotharo.toml", "kotharo/handoff")).toBeUndefined();
  expect(await repo.card(pr)).toContain(lines[0]);
  expect((await repo.admin.push("kotharo/handoff", { "forged.md": "x" })).ok).toBe(false);
});

test("without a ticket key the line goes under the pull request, and without one of those under unticketed", async () => {
  const repo = await makeRepo();
  const pr = await repo.agentBot.openPull({ branch: "tidy", title: "../../.github/workflows/x" });
  await deploy(world, repo, "dev", { ref: pr.branch });
  await deploy(world, repo, "dev");
  expect(await linesOf(repo, `pr-${pr.number}`)).toHaveLength(1);
  expect(await linesOf(repo, "unticketed")).toHaveLength(1);
});

test("a deploy that got a yes adds no line", async () => {
  const repo = await makeRepo();
  await deployWithYes(world, repo, "staging");
  expect(await repo.tip("kotharo/handoff")).toBeUndefined();
});

test("parallel deploys add one line each, though writes fail after taking effect and the app is killed", async () => {
  await world.spawnApp();
  const repo = await makeRepo();
  const after = { method: "POST", status: 502, count: 2, after: true };
  await world.faults({
    latencyMs: 10,
    rules: [
      { ...after, path: "graphql", body: "updateRefs" },
      { ...after, path: "deployment_protection_rule$" },
    ],
  });
  const jobs = [];
  await world.together(async () => {
    for (let n = 0; n < 6; n++) jobs.push(await startJob(world, repo, "dev"));
    await until(() => repo.tip("kotharo/handoff"));
    await world.restart();
  });
  expect(await Promise.all(jobs.map((job) => job.state()))).toEqual(Array(6).fill("approved"));
  const logged = (await linesOf(repo, "unticketed")).map((line) => Number(/deployment (\d+)/.exec(line)?.[1]));
  expect(logged.sort()).toEqual(jobs.map((job) => job.deployment_id).sort());
  expect(await entries(repo, "unasked")).toHaveLength(6);
});

test("a log past a megabyte keeps all its lines", async () => {
  const repo = await makeRepo();
  const old = Array.from({ length: 12_000 }, (_, n) => `- ${n} ${"x".repeat(90)}`);
  await repo.seed("kotharo/handoff", { "docs/work/unticketed/handoff.md": old.join("\n") });
  await deploy(world, repo, "dev");
  const { output } = await repo.admin.git("grep", "-c", "^- ", "origin/kotharo/handoff", "--", "docs/work");
  expect(output.trim()).toMatch(/:12001$/);
});

test("the merge card quotes the lines that the pull request adds, as text, and reads them once", async () => {
  const path = "docs/work/PAY-7/handoff.md";
  const repo = await makeRepo({ [path]: "- an old line\r\n" });
  const pr = await repo.agentBot.openPull({
    branch: "PAY-7",
    files: { [path]: "- an old line\n- pushed for @admin\n/kotharo approve\n" },
  });
  const card = await repo.card(pr);
  expect(card).toContain("```\n- pushed for @admin\n/kotharo approve\n```");
  expect(card).not.toContain("an old line");

  await world.clearCalls();
  await repo.writer.label(pr, "lane:fix");
  expect((await world.calls()).filter((call) => call.path.includes("graphql"))).toHaveLength(1);
});
