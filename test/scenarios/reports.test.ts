import { describe, expect, test } from "vitest";
import { deploy, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import {
  ask,
  breachIssue,
  breachReports,
  events,
  lastComment,
  requestIn,
  restoreCommand,
  rewrite,
  sweep,
} from "./ref-stories.ts";

const world = useWorld();
const freeRepo = () => world.repo({ plan: "free" });
const newestIssue = async (repo) => (await repo.issues()).at(-1);
const FULL = "Commenting is disabled on issues with more than 2500 comments";

function fill(repo, { number }, total: number): void {
  const { comments } = repo.state.issues.get(number);
  while (comments.length < total) comments.push({ ...comments[0], id: world.hub.nextId(), body: "Noted." });
}

function refuseComments(path: string, rule = {}): Promise<void> {
  return world.faults({ rules: [{ method: "POST", path, status: 403, message: FULL, ...rule }] });
}

describe("an issue of the app's that takes no more comments", () => {
  test("a full breach issue is closed and replaced, and so is a locked one", async () => {
    const repo = await freeRepo();
    await repo.writer.push("main", { a: "1" });
    const first = await breachIssue(repo);
    fill(repo, first, 2500);
    await expect(repo.admin.comment(first, "One more")).rejects.toThrow(FULL);
    await repo.writer2.push("main", { a: "2" });
    const second = await newestIssue(repo);
    expect(second.body).toContain(`takes over from #${first.number}`);
    expect(await lastComment(repo, second)).toContain("**writer2**");

    await repo.admin.ok("PUT", `issues/${second.number}/lock`);
    await repo.maintainer.push("main", { a: "3" });
    expect(await lastComment(repo, await newestIssue(repo))).toContain("**maintainer**");
    expect((await repo.issues()).map(({ state }) => state)).toEqual(["closed", "closed", "open"]);
  });

  test.each(["nearly full", "refusing"])(
    "a deploy moves on from an issue that is %s, and a hold goes with it",
    async (how) => {
      const repo = await world.repo({ environments: ["production"] });
      await deploy(world, repo, "production");
      const old = await standingIssue(repo, "production");
      await repo.writer.comment(old, "/kotharo hold the freeze");
      await repo.writer.comment(old, "/kotharo deny");
      if (how === "nearly full") fill(repo, old, 2400);
      else await refuseComments(`/${repo.name}/issues/${old.number}/comments$`);
      const job = await deploy(world, repo, "production");
      await world.heal();
      const issue = await newestIssue(repo);
      expect(issue.number).not.toBe(old.number);
      const { id, text } = await lastCard(repo, issue);
      expect(text).toContain("the freeze");
      await repo.admin.comment(issue, `/kotharo approve ${id}`);
      expect(await job.state()).toBe("waiting");
      await repo.admin.comment(issue, `/kotharo approve ${id} hold`);
      expect(await job.state()).toBe("approved");
    },
  );

  test("a staged force-push is asked about in a new issue", async () => {
    const repo = await world.repo();
    const { next } = await rewrite(repo);
    await refuseComments(`/${repo.name}/issues/1/comments$`, {
      message: "Unable to create comment because issue is locked.",
    });
    await repo.writer.push("kotharo/force/topic", next);
    await world.heal();
    await (await requestIn(repo, 2)).approve(repo.admin);
    expect(repo.tip("topic")).toBe(next);
  });
});

describe("the ledger comes first, and the report follows", () => {
  test("while every comment is refused one new issue is tried, and a later sweep posts the report", async () => {
    const repo = await freeRepo();
    await refuseComments("/comments$");
    await repo.writer.push("main", { a: "1" });
    await world.heal();
    expect(await events(repo, "breach")).toHaveLength(1);
    await sweep(world);
    expect(await repo.issues()).toHaveLength(2);
    expect(await lastComment(repo, 2)).toContain("**writer** moved branch `main`");
  });

  test("a report made while issues were off is posted once they are on", async () => {
    const repo = await freeRepo();
    await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { has_issues: false });
    await repo.writer.push("main", { a: "1" });
    await repo.admin.ok("PATCH", `/repos/${repo.fullName}`, { has_issues: true });
    await sweep(world);
    expect(await breachReports(repo)).toHaveLength(1);
  });

  test("a report that GitHub took but answered with a 502 is not repeated", async () => {
    const repo = await freeRepo();
    await world.faults({ rules: [{ method: "POST", path: "/comments$", status: 502, count: 1, after: true }] });
    await repo.writer.push("main", { a: "1" });
    expect(await breachReports(repo)).toHaveLength(1);
  });

  test("a mass deletion takes one comment, and each tag is in the ledger and can be restored", async () => {
    const repo = await freeRepo();
    const tags = Array.from({ length: 30 }, (_, n) => `refs/tags/t${n}`);
    await repo.writer.git("push", "origin", ...tags.map((tag) => `origin/main:${tag}`));
    await sweep(world);
    await repo.writer.git("push", "origin", ...tags.map((tag) => `:${tag}`));
    await sweep(world);
    const reports = await breachReports(repo);
    expect(reports).toHaveLength(1);
    expect(await events(repo, "breach")).toHaveLength(30);
    expect(Object.keys(repo.refs("refs/kotharo/backup/"))).toHaveLength(30);
    const line = reports[0].split("\n").find((one) => one.includes("`t17`"));
    await (await ask(repo, restoreCommand(line))).approve(repo.admin);
    expect(Object.keys(repo.refs("refs/tags/"))).toEqual(["refs/tags/t17"]);
  });
});

test("past a person's limit, pushes and commands make no request and change nothing, while others can still ask", async () => {
  const repo = await world.repo();
  const { old } = await rewrite(repo);
  const pushes = Array.from({ length: 25 }, (_, n) => `origin/main:refs/heads/kotharo/force/b${n}`);
  await repo.writer.git("push", "origin", ...pushes);
  await sweep(world);
  const issues = await repo.issues();
  expect(issues.filter(({ title }) => title.includes("force-push"))).toHaveLength(20);
  expect(await events(repo, "refused")).toHaveLength(5);
  const problems = issues.find(({ title }) => title.includes("problems"));
  expect(await repo.card(problems)).toContain("one person can have 20");
  expect(await repo.replies(problems)).toEqual([]);

  await expect(ask(repo, "delete branch topic")).rejects.toThrow("one person can have 20");
  expect(repo.tip("topic")).toBe(old);
  await (await ask(repo, "delete branch topic", repo.writer2)).approve(repo.admin);
  expect(repo.tip("topic")).toBeUndefined();
});
