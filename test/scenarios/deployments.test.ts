import { describe, expect, test } from "vitest";
import { until } from "../until.ts";
import {
  AUTONOMOUS,
  cardsOf,
  deleteIssue,
  deploy,
  deployWithYes,
  ENVIRONMENTS,
  entries,
  issueTitled,
  lastCard,
  standingIssue,
  startJob,
} from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld({ env: { KOTHARO_OBSERVE: "watched-*" } });
const makeRepo = (files = {}, more = {}) => world.repo({ files, environments: ENVIRONMENTS, ...more });
const CALLBACK = { method: "POST", path: "runs/\\d+/deployment_protection_rule$", body: "approved" };

describe("what waits", () => {
  test("under autonomous, production, shared and unlisted environments wait while dev runs", async () => {
    const repo = await makeRepo(AUTONOMOUS, { environments: [...ENVIRONMENTS, "dev-shared", "live"] });
    const states = {};
    for (const name of ["PRODUCTION", "staging", "dev-shared", "live", "dev"]) {
      states[name] = await (await deploy(world, repo, name)).state();
    }
    expect(states).toEqual({
      PRODUCTION: "waiting",
      staging: "waiting",
      "dev-shared": "waiting",
      live: "waiting",
      dev: "approved",
    });
    expect(await entries(repo, "unasked")).toMatchObject([{ action: "deploy-dev", actor: "writer" }]);
  });

  test("under balanced, dev waits too", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "dev");
    expect(await job.state()).toBe("waiting");
    await repo.writer.comment(await standingIssue(repo, "dev"), "/kotharo approve");
    expect(await job.state()).toBe("approved");
  });

  test("a team profile that asks for deploy-dev holds an autonomous repo, and the card says so", async () => {
    await world.profile('[autonomy]\nask = ["deploy-dev"]\n');
    try {
      const repo = await makeRepo(AUTONOMOUS);
      expect(await (await deploy(world, repo, "dev")).state()).toBe("waiting");
      expect((await lastCard(repo, await standingIssue(repo, "dev"))).text).toContain("kotharo/team.toml");
    } finally {
      await world.profile(null);
    }
  });

  test("a branch cannot loosen the policy for its own deploy", async () => {
    const repo = await makeRepo();
    await repo.writer.push("loose", AUTONOMOUS);
    expect(await (await deploy(world, repo, "dev", { ref: "loose" })).state()).toBe("waiting");
  });

  test("an observed repo and an exempt environment are let through and recorded", async () => {
    const watched = await makeRepo({}, { name: "watched-shop" });
    expect(await (await deploy(world, watched, "production")).state()).toBe("approved");
    expect(await entries(watched, "observed")).toMatchObject([{ action: "deploy-production" }]);
    expect(await watched.issues()).toEqual([]);

    const repo = await makeRepo({}, { environments: ["copilot"] });
    expect(await (await deploy(world, repo, "copilot")).state()).toBe("approved");
    expect(await entries(repo, "exempt")).toHaveLength(1);
  });

  test("an environment that a workflow creates is protected after its first job", async () => {
    const repo = await makeRepo();
    expect(await (await deploy(world, repo, "qa")).state()).toBe("approved");
    expect(await (await deploy(world, repo, "qa")).state()).toBe("waiting");
  });
});

describe("a yes is for one deployment", () => {
  test("an agent, a reader and the requester under self = false cannot release it; another writer can", async () => {
    const repo = await makeRepo({
      ".claude/kotharo.toml": '[[github.approval]]\nfor = ["deploy-production"]\nself = false\n',
    });
    const job = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    expect((await job.read()).comments[0].comment).toContain(`/issues/${issue.number}`);
    const yes = `/kotharo approve ${(await lastCard(repo, issue)).id}`;
    for (const actor of [repo.agentBot, repo.writerViaAgent, repo.reader, repo.writer]) await actor.comment(issue, yes);
    expect(await job.state()).toBe("waiting");

    await repo.writer2.comment(issue, yes);
    expect(await job.state()).toBe("approved");
    expect((await lastCard(repo, issue)).heading).toContain("Released");
    expect(await entries(repo, "done")).toMatchObject([{ action: "deploy-production", sha: job.sha }]);
    expect(await entries(repo, "breach")).toEqual([]);
  });

  test("an unreviewed branch waits for its own yes, in its pull request, whatever the merge card gets", async () => {
    const repo = await makeRepo();
    await deployWithYes(world, repo, "production");
    const pr = await repo.agentBot.openPull();
    const job = await deploy(world, repo, "production", { ref: pr.branch });
    await repo.writer2.comment(pr, `/kotharo approve ${pr.head}`);
    await repo.maintainer.review(pr, "APPROVE");
    expect(await job.state()).toBe("waiting");
    await repo.writer2.comment(pr, `/kotharo approve ${(await lastCard(repo, pr)).id}`);
    expect(await job.state()).toBe("approved");
  });

  test("the same commit asks again, and a replayed yes releases nothing", async () => {
    const repo = await makeRepo();
    const issue = await deployWithYes(world, repo, "production");
    const first = await lastCard(repo, issue);
    const job = await deploy(world, repo, "production");
    await world.redeliver("issue_comment");
    await repo.admin.comment(issue, `/kotharo approve ${first.id}`);
    expect(await job.state()).toBe("waiting");
    expect(await cardsOf(repo, issue)).toHaveLength(2);
  });

  test("a denial fails the job, and a re-run asks afresh", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    await repo.writer2.comment(issue, "/kotharo deny not on a Friday");
    expect(await job.state()).toBe("rejected");
    expect((await lastCard(repo, issue)).text).toContain("not on a Friday");

    await repo.writer.ok("POST", `actions/runs/${job.run_id}/rerun`);
    expect(await job.state()).toBe("waiting");
    await repo.writer2.comment(issue, `/kotharo approve ${(await lastCard(repo, issue)).id}`);
    expect(await job.state()).toBe("approved");
  });

  test("a cancelled run closes its card", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "production");
    await repo.writer.ok("POST", `actions/runs/${job.run_id}/cancel`);
    expect((await lastCard(repo, await standingIssue(repo, "production"))).heading).toContain("Cancelled");
  });

  test("a yes for a cancelled attempt does not release the re-run, even when the app heard of neither", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    const { id } = await lastCard(repo, issue);
    await world.withWebhooks("drop", async () => {
      await repo.writer.ok("POST", `actions/runs/${job.run_id}/cancel`);
      await repo.writer.ok("POST", `actions/runs/${job.run_id}/rerun`);
    });
    await repo.admin.comment(issue, `/kotharo approve ${id}`);
    expect(await job.state()).toBe("waiting");
  });

  test("jobs that wait together share a card, and a later job of the run gets its own", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "production", { parallel: 2, later: ["production"] });
    const issue = await standingIssue(repo, "production");
    expect(await cardsOf(repo, issue)).toHaveLength(1);
    await repo.admin.comment(issue, `/kotharo approve ${(await lastCard(repo, issue)).id}`);
    expect(await Promise.all(job.jobs.map((id) => job.state(id)))).toEqual(["approved", "approved", "waiting"]);
    expect(await cardsOf(repo, issue)).toHaveLength(2);
    expect(await entries(repo, "breach")).toEqual([]);
  });

  test("jobs that shared a yes are not asked about again while another rule holds them", async () => {
    const repo = await makeRepo();
    await repo.bot("monitor");
    const { id } = await repo.admin.ok("GET", "/apps/monitor");
    await repo.admin.ok("POST", "environments/production/deployment_protection_rules", { integration_id: id });
    const job = await deploy(world, repo, "production", { parallel: 2 });
    const issue = await standingIssue(repo, "production");
    await repo.admin.comment(issue, `/kotharo approve ${(await lastCard(repo, issue)).id}`);
    expect(await job.state()).toBe("waiting");
    expect(await cardsOf(repo, issue)).toMatchObject([{ heading: expect.stringContaining("Released") }]);
  });
});

describe("faults", () => {
  test("a callback that answers 502 is retried, and meanwhile the card says so", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    const { id } = await lastCard(repo, issue);
    await world.faults({ rules: [{ ...CALLBACK, status: 502 }] });
    await world.together(async () => {
      await repo.admin.comment(issue, `/kotharo approve ${id}`);
      await until(async () => (await lastCard(repo, issue)).text.includes("GitHub has not taken the answer yet"));
      expect(await job.state()).toBe("waiting");
      await world.heal();
    });
    expect(await job.state()).toBe("approved");
    expect((await lastCard(repo, issue)).heading).toContain("Released");
  });

  test("a 502 after the callback took effect does not release the run's next job", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "production", { later: ["production"] });
    const issue = await standingIssue(repo, "production");
    await world.faults({ rules: [{ ...CALLBACK, status: 502, count: 1, after: true }] });
    await repo.admin.comment(issue, `/kotharo approve ${(await lastCard(repo, issue)).id}`);
    expect(await Promise.all(job.jobs.map((id) => job.state(id)))).toEqual(["approved", "waiting"]);
    expect((await cardsOf(repo, issue)).map(({ heading }) => /Released|Waiting/.exec(heading)?.[0])).toEqual([
      "Released",
      "Waiting",
    ]);
  });

  test("a sweep finds a waiting job and an unapproved deploy whose webhooks were lost", async () => {
    const repo = await makeRepo();
    const job = await world.withWebhooks("drop", async () => {
      await startJob(world, repo, "prod-eu");
      return startJob(world, repo, "staging");
    });
    await world.restart();
    expect(await entries(repo, "breach")).toMatchObject([{ action: "deploy-production" }]);
    const issue = await standingIssue(repo, "staging");
    await repo.admin.comment(issue, `/kotharo approve ${(await lastCard(repo, issue)).id}`);
    expect(await job.state()).toBe("approved");
  });

  test("a job whose issue is deleted fails and says why, and its re-run gets a new issue", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "production");
    await deleteIssue(repo.admin, await standingIssue(repo, "production"));
    expect(await job.state()).toBe("rejected");
    expect((await job.read()).comments.at(-1).comment).toContain("is gone");
    await repo.writer.ok("POST", `actions/runs/${job.run_id}/rerun`);
    expect((await lastCard(repo, await standingIssue(repo, "production"))).heading).toContain("Waiting");
  });

  test("with nowhere to ask, the job fails and says why", async () => {
    const repo = await makeRepo();
    await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { has_issues: false });
    const job = await (await deploy(world, repo, "production")).read();
    expect(job).toMatchObject({
      state: "rejected",
      comments: [{ comment: expect.stringContaining("Switch issues on") }],
    });
  });

  test("a job that waits is let through once its repo is only observed", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "production");
    await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { name: "watched-now" });
    await repo.admin.comment(await standingIssue(repo, "production"), "/kotharo recheck");
    expect(await job.state()).toBe("approved");
  });

  test("repeated and reordered webhooks make one request", async () => {
    const repo = await makeRepo();
    await world.faults({ seed: 3, chaos: { drop: 0, repeat: 0.5, reorder: 0.8 } });
    await deployWithYes(world, repo, "production");
    expect(await entries(repo, "requested")).toHaveLength(1);
    expect(await entries(repo, "breach")).toEqual([]);
  });
});

describe("breaches", () => {
  const report = async (actor, environment, state = "success") => {
    const { id } = await actor.ok("POST", "deployments", {
      ref: "main",
      environment,
      auto_merge: false,
      required_contexts: [],
    });
    await actor.ok("POST", `deployments/${id}/statuses`, { state });
    return id;
  };

  test("on a plan without protection rules, a production job is reported once, and a staging job not at all", async () => {
    const repo = await makeRepo({}, { plan: "team" });
    await deploy(world, repo, "staging");
    const job = await deploy(world, repo, "production");
    await world.redeliver("deployment_status");
    expect(await entries(repo, "breach")).toMatchObject([{ actor: "writer", sha: job.sha }]);
    expect(await repo.card(await issueTitled(repo, "without a yes"))).toContain("kotharo gate deploy production");
  });

  test("a deploy that is reported and deleted before the app looks is still a breach", async () => {
    const repo = await makeRepo();
    await world.withWebhooks("hold", async () => {
      const id = await report(repo.agentBot, "production");
      await repo.agentBot.ok("POST", `deployments/${id}/statuses`, { state: "inactive" });
      await repo.agentBot.ok("DELETE", `deployments/${id}`);
    });
    expect(await entries(repo, "breach")).toMatchObject([{ actor: "claude[bot]" }]);
  });

  test("a yes for staging is none for production, and a yes for production covers the deployer's own report", async () => {
    const repo = await makeRepo();
    await deployWithYes(world, repo, "production");
    await report(repo.writer, "production");
    expect(await entries(repo, "breach")).toEqual([]);

    await repo.land({ "a.txt": "a" });
    await deployWithYes(world, repo, "staging");
    await report(repo.writer, "production", "in_progress");
    expect(await entries(repo, "breach")).toHaveLength(1);
  });

  test("an admin who switches bypass back on and uses it closes the card and is reported", async () => {
    const repo = await makeRepo();
    const job = await deploy(world, repo, "production");
    await expect(world.control("POST", `jobs/${job.id}/bypass`)).rejects.toThrow("may not bypass");
    await repo.admin.ok("PUT", "environments/production", { can_admins_bypass: true });
    await world.step(() => world.control("POST", `jobs/${job.id}/bypass`));
    expect((await lastCard(repo, await standingIssue(repo, "production"))).heading).toContain("Not held");
    expect(await entries(repo, "breach")).toHaveLength(1);
  });

  test("deployments from before the installation are none", async () => {
    const repo = await makeRepo({}, { install: false });
    await deploy(world, repo, "production");
    await repo.control("install");
    await world.restart();
    expect(await entries(repo, "breach")).toEqual([]);

    await deploy(world, repo, "production");
    expect((await lastCard(repo, await standingIssue(repo, "production"))).text).toContain(
      "commit of the last success",
    );
  });
});

test("a deploy's yes releases no label of the pull request that only stands in for its issue", async () => {
  const repo = await makeRepo();
  await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { has_issues: false });
  await repo.seed("first", await repo.land({ "a.txt": "a" }));
  await repo.land({ "b.txt": "b" });
  for (const pull of [1, 2]) await repo.writer.label(pull, "risk:billing");
  const first = await deploy(world, repo, "production", { ref: "first" });
  await repo.admin.comment(2, `/kotharo approve ${(await lastCard(repo, 2)).id} deploy risk:billing`);
  expect(await first.state()).toBe("approved");

  await deploy(world, repo, "production");
  expect((await lastCard(repo, 2)).text).toContain("⬜ `risk:billing`");
});

// Last, because GitHub's clock stays ahead afterwards.
test("a step that vanished without a word expires after 30 days", async () => {
  const repo = await makeRepo();
  await repo.writer.ok("POST", "deployments", { ref: "main", environment: "staging", task: "kotharo:gate" });
  const issue = await standingIssue(repo, "staging");
  const { id } = await lastCard(repo, issue);
  world.advance(31 * 24 * 3600);
  await repo.admin.comment(issue, `/kotharo approve ${id}`);
  expect((await lastCard(repo, issue)).heading).toContain("Expired");
});
