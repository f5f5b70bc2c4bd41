import { describe, expect, test } from "vitest";
import { until } from "../until.ts";
import { AUTONOMOUS, cardsOf, deploy, ENVIRONMENTS, lastCard, standingIssue, startJob } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { breachReports, cards, rewrite, SETTINGS } from "./ref-stories.ts";

const world = useWorld();
const HOUR_MS = 3_600_000;

/** Takes the steps while nothing new shows to the app, then ends the lag and lets the app catch up. */
function lagging<T>(steps: () => Promise<T>): Promise<T> {
  return world.together(async () => {
    await world.faults({ readLagMs: HOUR_MS });
    return steps().finally(() => world.faults({ readLagMs: 0 }));
  });
}

/** Takes a step, and returns once one of the app's jobs has put itself off to wait for `what`. */
async function untilWaitingFor<T>(what: string, step: () => Promise<T>): Promise<T> {
  const start = world.log().length;
  const result = await step();
  await until(() => world.log().includes(`Waiting for GitHub to show ${what}`, start));
  return result;
}

async function openPull() {
  const repo = await world.repo();
  const pull = await repo.agentBot.openPull();
  return { repo, pull, passes: async (sha = pull.head) => (await repo.check(sha))?.conclusion === "success" };
}

async function approvedPull() {
  const opened = await openPull();
  await opened.repo.writer.comment(opened.pull, "/kotharo approve");
  expect(await opened.passes()).toBe(true);
  return opened;
}

describe("answers", () => {
  test("a review that requests changes counts at once, and until it is dismissed", async () => {
    const { repo, pull, passes } = await approvedPull();
    await world.faults({ readLagMs: HOUR_MS });
    const review = await repo.writer2.review(pull, "REQUEST_CHANGES");
    expect(await passes()).toBe(false);
    await repo.writer.label(pull, "docs");
    expect(await passes()).toBe(false);
    await repo.admin.dismiss(pull, review);
    expect(await passes()).toBe(true);
  });

  test.each([
    ["comment", (repo, pull) => repo.writer.comment(pull, "/kotharo approve")],
    ["review", (repo, pull) => repo.writer.review(pull, "APPROVE")],
  ])("a yes in a %s counts once it shows, and not before", async (_, approve) => {
    const { repo, pull, passes } = await openPull();
    await lagging(async () => {
      await untilWaitingFor("the answer", () => approve(repo, pull));
      expect(await passes()).toBe(false);
    });
    expect(await passes()).toBe(true);
    expect(await repo.replies(pull)).toEqual([]);
  });

  test("a denial takes the pass back while the job waits for another person's yes", async () => {
    const { repo, pull, passes } = await approvedPull();
    await lagging(async () => {
      await untilWaitingFor("the answer", () => repo.maintainer.comment(pull, "/kotharo approve"));
      expect(await passes()).toBe(true);
      await repo.writer2.comment(pull, "/kotharo deny");
      await until(async () => !(await passes()));
    });
    expect(await passes()).toBe(false);
  });

  test.each([
    ["its deletion is announced", (repo, comment) => repo.writer.deleteComment(comment)],
    ["the time to wait is over", async () => world.advance(21)],
  ])("a yes that never shows is refused once %s", async (_, end) => {
    const { repo, pull, passes } = await openPull();
    await world.faults({ readLagMs: HOUR_MS });
    await world.together(async () => {
      await end(repo, await untilWaitingFor("the answer", () => repo.writer.comment(pull, "/kotharo approve")));
    });
    expect(await passes()).toBe(false);
    expect(await repo.replies(pull)).toEqual([expect.stringContaining("its comment was deleted")]);
  });

  test("a denial without a webhook is found although a later comment showed first", async () => {
    const { repo, pull, passes } = await approvedPull();
    await world.withWebhooks("drop", async () => {
      const { id } = await repo.writer2.comment(pull, "/kotharo deny");
      await repo.writer.comment(pull, "Thanks");
      await world.faults({ readLagMs: HOUR_MS });
      world.hub.lag.made(world.hub.comments.get(id));
    });
    await repo.writer.label(pull, "docs");
    expect(await passes()).toBe(true);
    await world.heal();
    await repo.writer.label(pull, "small");
    expect(await passes()).toBe(false);
  });
});

describe("pull requests", () => {
  test("a push takes the pass back at once, and its head gets a check once it shows", async () => {
    const { repo, pull, passes } = await approvedPull();
    const old = pull.head;
    await lagging(async () => {
      await untilWaitingFor("commit", () => repo.agentBot.pushTo(pull, { "more.txt": "more" }));
      expect(await passes(old)).toBe(false);
    });
    expect((await repo.check(pull)).conclusion).toBe("action_required");
  });

  test("a twin that does not show yet cannot use the pass of its commit", async () => {
    const { repo, pull, passes } = await approvedPull();
    await repo.seed("twin", pull.head);
    await lagging(async () => {
      const twin = await untilWaitingFor("#2", () => repo.agentBot.openPull({ branch: "twin" }));
      expect(await passes()).toBe(false);
      const held = await repo.check(pull);
      await repo.writer.label(pull, "docs");
      await until(async () => (await repo.check(pull)).id !== held.id);
      expect((await repo.writer.merge(twin)).status).toBe(405);
      await repo.writer.close(twin);
    });
    expect(await passes()).toBe(true);
  });

  test("a reply is neither dropped on a passing 422 nor posted twice after a lost answer", async () => {
    const { repo, pull } = await openPull();
    const post = { method: "POST", path: "/comments$", count: 1 };
    await world.faults({
      rules: [
        { ...post, status: 422 },
        { ...post, after: true },
      ],
    });
    await lagging(() => untilWaitingFor("the app's own comment", () => repo.writer.comment(pull, "/kotharo help")));
    expect(await repo.replies(pull)).toHaveLength(1);
  });

  test("a ticket that the app may not read holds it by name", async () => {
    const other = await world.repo({ install: false });
    const ticket = await other.admin.openIssue({ title: "Secret" });
    const repo = await world.repo();
    const pull = await repo.agentBot.openPull({ body: `Fixes ${other.fullName}#${ticket.number}` });
    await repo.writer.comment(pull, "/kotharo approve");
    expect((await repo.writer.merge(pull)).status).toBe(405);
    await repo.writer.comment(pull, "/kotharo approve risk:unread-labels");
    expect((await repo.writer.merge(pull)).status).toBe(200);
  });
});

describe("the app's own writes", () => {
  const lostAnswer = (path: string) => world.faults({ rules: [{ method: "POST", path, count: 1, after: true }] });

  test("a card that does not show yet is not posted again, and is brought up to date", async () => {
    const { repo, pull } = await openPull();
    await lagging(async () => {
      world.hub.lag.made(world.hub.comments.get((await repo.appComments(pull))[0].id));
      await untilWaitingFor("the app's own comment", () => repo.writer.label(pull, "risk:billing"));
    });
    expect(await cards(repo, pull)).toEqual([expect.stringContaining("risk:billing")]);
  });

  test("a card is dropped neither on a passing 422 nor on a passing 404 for its edit", async () => {
    const repo = await world.repo();
    await world.faults({ rules: [{ method: "POST", path: "/comments$", status: 422, count: 1 }] });
    const pull = await repo.agentBot.openPull();
    expect(await cards(repo, pull)).toHaveLength(1);
    await world.faults({ rules: [{ method: "PATCH", path: "/comments/", status: 404, count: 1 }] });
    await repo.writer.label(pull, "risk:billing");
    expect(await cards(repo, pull)).toEqual([expect.stringContaining("risk:billing")]);
  });

  test("an issue whose answer was lost is not opened twice", async () => {
    const repo = await world.repo({ plan: "free" });
    await lostAnswer("/issues$");
    await lagging(() => untilWaitingFor("the app's own issue", () => repo.writer.push("main", { a: "1" })));
    expect(await repo.issues()).toHaveLength(1);
    expect(await breachReports(repo)).toHaveLength(1);
  });

  test("a report waits for its new issue, and one whose answer was lost is not posted twice", async () => {
    const repo = await world.repo({ plan: "free" });
    await lagging(() => untilWaitingFor("#1", () => repo.writer.push("main", { a: "1" })));
    await lostAnswer("/comments$");
    await lagging(() => untilWaitingFor("the app's own comment", () => repo.writer.push("main", { a: "2" })));
    expect(await repo.issues()).toHaveLength(1);
    expect(await breachReports(repo)).toHaveLength(2);
  });
});

test("a push to a staging branch that does not show yet makes its request once it does", async () => {
  const repo = await world.repo();
  const { next } = await rewrite(repo);
  const staging = "refs/heads/kotharo/force/topic";
  await world.together(async () => {
    await untilWaitingFor("the push", () =>
      world.withWebhooks("hold", async () => {
        await repo.agentBot.push("kotharo/force/topic", next);
        repo.state.refs.delete(staging);
      }),
    );
    repo.state.refs.set(staging, next);
  });
  expect(await cards(repo, (await repo.issues())[0])).toEqual([expect.stringContaining("Waiting for a yes")]);
});

describe("what GraphQL withholds", () => {
  test("a pull request's author, change of base and merger are read by REST", async () => {
    const repo = await world.repo({ files: { [SETTINGS]: "[[github.approval]]\nself = false\n" } });
    await repo.seed("other", repo.tip("main"));
    const pull = await repo.writer.openPull({ base: "other" });
    const { node_id: id } = await repo.admin.ok("GET", `pulls/${pull.number}`);
    await world.faults({ forbiddenNodes: ["author", "mergedBy", "base_ref_changed"].map((part) => `${id}.${part}`) });
    world.clearCalls();
    await repo.writer.retarget(pull, "main");
    expect(world.calls().some(({ path }) => path.includes("/timeline"))).toBe(true);
    world.advance(30);
    await repo.writer.comment(pull, `/kotharo approve ${pull.head}`);
    expect((await repo.writer.merge(pull)).status).toBe(405);
    await repo.writer2.comment(pull, `/kotharo approve ${pull.head}`);
    expect((await repo.writer.merge(pull)).status).toBe(200);
    expect(await repo.card(pull)).toMatch(/Merged.*writer/s);
  });

  test.each([
    ["comment", (actor, pull, yes) => actor.comment(pull, yes ? "/kotharo approve" : "/kotharo deny")],
    ["review", (actor, pull, yes) => actor.review(pull, yes ? "APPROVE" : "REQUEST_CHANGES")],
  ])("a yes and a denial in a %s both count", async (via, answer) => {
    const { repo, pull, passes } = await openPull();
    const forbiddenNodes: string[] = [];
    async function withheld(webhooks, actor, yes: boolean): Promise<void> {
      await world.withWebhooks(webhooks, async () => {
        forbiddenNodes.push((await answer(actor, pull, yes)).node_id);
        await world.faults({ forbiddenNodes });
      });
      await repo.writer.label(pull, `after-${yes}`);
    }
    await withheld("hold", repo.writer, true);
    expect(await passes()).toBe(true);
    await withheld(via === "comment" ? "drop" : "hold", repo.writer2, false);
    expect(await passes()).toBe(false);
    expect(await cards(repo, pull)).toEqual([expect.stringContaining("writer2")]);
  });
});

describe("deploys", () => {
  test("two deploys wait in one new issue that does not show yet", async () => {
    const repo = await world.repo({ environments: ["production"] });
    const jobs = await lagging(async () => {
      const first = await untilWaitingFor("#1", () => startJob(world, repo, "production"));
      const second = await startJob(world, repo, "production");
      // Only a job that looks for the issue to ask in reads it by REST.
      await until(() => world.hub.calls.some(({ path }) => path.endsWith(`/${repo.name}/issues/1`)));
      return [first, second];
    });
    expect(await Promise.all(jobs.map((job) => job.state()))).toEqual(["waiting", "waiting"]);
    expect(await repo.issues()).toHaveLength(1);
    expect(await cardsOf(repo, await standingIssue(repo, "production"))).toHaveLength(2);
  });

  test("a new issue that showed once and is then missing rejects no deploy", async () => {
    const repo = await world.repo({ environments: ["production"] });
    const job = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    const { id } = await lastCard(repo, issue);
    await lagging(async () => {
      world.hub.lag.made(repo.state.issues.get(issue.number));
      await untilWaitingFor("#1", () => repo.admin.comment(issue, `/kotharo approve ${id}`));
    });
    expect(await job.state()).toBe("approved");
  });

  test.each(["/statuses", "/actions/runs/\\d+$"])(
    "a passing 404 for %s of a new deploy still gets a card",
    async (path) => {
      const repo = await world.repo({ environments: ["production"] });
      await world.faults({ rules: [{ method: "GET", path, status: 404, count: 3 }] });
      await deploy(world, repo, "production");
      expect(await cardsOf(repo, await standingIssue(repo, "production"))).toHaveLength(1);
    },
  );

  test("a merge that is not yet linked to its commit still brings its risk gates", async () => {
    const repo = await world.repo({ files: AUTONOMOUS, environments: ENVIRONMENTS });
    await deploy(world, repo, "dev");
    const pull = await repo.agentBot.openPull();
    await repo.writer.comment(pull, "/kotharo approve");
    await world.faults({ mergeLinkLagMs: HOUR_MS });
    await repo.writer.merge(pull);
    await repo.writer.label(pull, "risk:billing");
    expect(await (await deploy(world, repo, "dev")).state()).toBe("waiting");
    expect((await lastCard(repo, await standingIssue(repo, "dev"))).text).toContain("risk:billing");
  });
});
