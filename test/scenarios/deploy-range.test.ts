import { describe, expect, test } from "vitest";
import { AUTONOMOUS, deploy, deployWithYes, ENVIRONMENTS, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const makeRepo = (files = {}) => world.repo({ files, environments: ENVIRONMENTS });
const MIGRATION = { "db/migrate/001_add_users.rb": "create_table :users\n" };

async function merge(repo, fields = {}, names = "all") {
  const pr = await repo.agentBot.openPull(fields);
  await repo.admin.comment(pr, `/kotharo approve ${pr.head} ${names}`);
  expect((await repo.admin.merge(pr)).status).toBe(200);
  return pr;
}

describe("what is new", () => {
  test("the card lists the pull requests since the last success, with titles as text, and no migration", async () => {
    const repo = await makeRepo();
    await merge(repo, { title: "Old work" });
    const issue = await deployWithYes(world, repo, "production");
    const pr = await merge(repo, { title: "Ping @admin <b>now</b>", files: { "new.txt": "new" } });
    await deploy(world, repo, "production");
    const { text } = await lastCard(repo, issue);
    expect(text).toContain(`#${pr.number} \`Ping @admin <b>now</b>\``);
    expect(text).not.toContain("Old work");
    expect(text).not.toContain("run-migration");
  });

  test("a migration on a shared environment brings in its own approvers", async () => {
    const repo = await makeRepo({
      ".claude/kotharo.toml": '[[github.approval]]\nfor = ["run-migration"]\nfrom = ["@acme/platform"]\n',
    });
    const issue = await deployWithYes(world, repo, "staging");
    await repo.land(MIGRATION);
    const job = await deploy(world, repo, "staging");
    const { id, text } = await lastCard(repo, issue);
    expect(text).toContain("001_add_users.rb");
    await repo.writer2.comment(issue, `/kotharo approve ${id}`);
    expect(await job.state()).toBe("waiting");
    await repo.maintainer.comment(issue, `/kotharo approve ${id}`);
    expect(await job.state()).toBe("approved");
  });

  test("a migration does not hold an unasked deploy to dev", async () => {
    const repo = await makeRepo({ ...AUTONOMOUS, ...MIGRATION });
    expect(await (await deploy(world, repo, "dev")).state()).toBe("approved");
  });

  test("a first deploy and a rollback list migrations only where the files differ", async () => {
    const repo = await makeRepo();
    const old = repo.tip("main");
    const migrated = await repo.land(MIGRATION);
    await repo.land({ "a.txt": "a" });
    const issue = await deployWithYes(world, repo, "production");
    expect((await lastCard(repo, issue)).text).toMatch(/run-migration.*001_add_users.rb/);
    await deploy(world, repo, "production", { ref: migrated });
    expect((await lastCard(repo, issue)).text).toContain("This is a rollback");
    expect((await lastCard(repo, issue)).text).not.toContain("run-migration");
    await deploy(world, repo, "production", { ref: old });
    expect((await lastCard(repo, issue)).text).toMatch(/run-migration.*001_add_users.rb` \(removed\)/);
  });

  test("a deploy whose diff GitHub gives up on is still asked about, with its migration", async () => {
    const repo = await makeRepo();
    const issue = await deployWithYes(world, repo, "production");
    await repo.land(MIGRATION);
    await world.faults({ rules: [{ path: "/compare/", status: 422 }] });
    await deployWithYes(world, repo, "production");
    expect((await lastCard(repo, issue)).text).toMatch(/001_add_users.rb.*GitHub cannot compare it/s);
  });

  test("neither a failed deploy nor a success that a writer made up or moved hides a migration", async () => {
    const repo = await makeRepo(AUTONOMOUS);
    const issue = await deployWithYes(world, repo, "staging");
    await repo.land(MIGRATION);
    await deployWithYes(world, repo, "staging", { outcome: "failure" });
    const { id } = await repo.writer.ok("POST", "deployments", {
      ref: "main",
      environment: "staging",
      required_contexts: [],
    });
    const inDev = await deploy(world, repo, "dev");
    for (const made of [id, inDev.deployment_id]) {
      await repo.writer.ok("POST", `deployments/${made}/statuses`, { state: "success", environment: "staging" });
    }
    await deploy(world, repo, "staging");
    expect((await lastCard(repo, issue)).text).toContain("001_add_users.rb");
  });
});

describe("risk gates", () => {
  test("a label holds an unasked deploy, outlives its removal, and is released only by name", async () => {
    const repo = await makeRepo(AUTONOMOUS);
    const pr = await repo.agentBot.openPull({ labels: ["risk:billing"] });
    await repo.writer.unlabel(pr, "risk:billing");
    const job = await deploy(world, repo, "dev", { ref: pr.branch });
    const { id } = await lastCard(repo, pr);
    await repo.admin.comment(pr, `/kotharo approve ${id} all`);
    expect(await job.state()).toBe("waiting");
    await repo.admin.comment(pr, `/kotharo approve ${id} risk:billing`);
    expect(await job.state()).toBe("approved");
  });

  test("a gate that was released on the merge card holds no deploy", async () => {
    const repo = await makeRepo(AUTONOMOUS);
    await merge(repo, { labels: ["risk:billing"] }, "all risk:billing");
    expect(await (await deploy(world, repo, "dev")).state()).toBe("approved");
  });

  test("a label put on a merged pull request's ticket holds the deploy that brings it", async () => {
    const repo = await makeRepo(AUTONOMOUS);
    const ticket = await repo.writer.openIssue({ title: "Refunds" });
    await merge(repo, { body: `Closes #${ticket.number}` });
    await repo.writer.label(ticket, "risk:money");
    expect(await (await deploy(world, repo, "dev")).state()).toBe("waiting");
    expect((await lastCard(repo, await standingIssue(repo, "dev"))).text).toContain("`risk:money`");
  });

  test("a hold on a merged pull request stops a deploy that already waits", async () => {
    const repo = await makeRepo();
    const pr = await merge(repo);
    const job = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    await repo.writer2.comment(pr, "/kotharo hold it corrupts invoices");
    const { id, text } = await lastCard(repo, issue);
    expect(text).toContain("it corrupts invoices");
    await repo.admin.comment(issue, `/kotharo approve ${id}`);
    expect(await job.state()).toBe("waiting");
    await repo.admin.comment(issue, `/kotharo approve ${id} ${/`(pr-\d+-hold[\w-]*)`/.exec(text)?.[1]}`);
    expect(await job.state()).toBe("approved");
  });

  test("a label on a merged pull request reaches a card that waits, and stays there", async () => {
    const repo = await makeRepo();
    const pr = await merge(repo);
    const job = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    await repo.writer.label(pr, "risk:data");
    await repo.writer.unlabel(pr, "risk:data");
    await repo.admin.comment(issue, `/kotharo approve ${(await lastCard(repo, issue)).id}`);
    expect(await job.state()).toBe("waiting");
  });

  test("a gate on a pull request that is too far back to be listed still holds", async () => {
    const repo = await makeRepo(AUTONOMOUS);
    const pr = await merge(repo);
    await repo.writer.comment(pr, "/kotharo hold not yet");
    let sha = repo.tip("main");
    for (let n = 0; n < 100; n++) sha = repo.writer.commit({ "count.txt": `${n}` }, { on: sha });
    expect(await (await deploy(world, repo, "dev", { ref: sha })).state()).toBe("waiting");
    expect((await lastCard(repo, await standingIssue(repo, "dev"))).text).toContain(`pr-${pr.number}-hold`);
  });

  test("a hold in the standing issue outlives a cancelled run, but not its release", async () => {
    const repo = await makeRepo();
    const first = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    await repo.writer2.comment(issue, "/kotharo hold freeze for the sale");
    await repo.writer.ok("POST", `actions/runs/${first.run_id}/cancel`);

    const second = await deploy(world, repo, "production");
    const { id, text } = await lastCard(repo, issue);
    await repo.admin.comment(issue, `/kotharo approve ${id}`);
    expect(await second.state()).toBe("waiting");
    await repo.admin.comment(issue, `/kotharo approve ${id} ${/`(hold[\w-]*)`/.exec(text)?.[1]}`);
    expect(await second.state()).toBe("approved");

    await deployWithYes(world, repo, "production");
  });
});
