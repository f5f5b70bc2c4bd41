import { expect, test } from "vitest";
import type { TestRepo } from "../scenarios/harness/repo.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";

const world = useWorld({ replicas: 0 });

const PULL_REQUEST = {
  type: "pull_request",
  parameters: {
    required_approving_review_count: 0,
    dismiss_stale_reviews_on_push: true,
    require_code_owner_review: false,
    require_last_push_approval: false,
    required_review_thread_resolution: false,
  },
};

function requiredCheck(integration_id?: number) {
  const required_status_checks = [{ context: "ci", integration_id }];
  return {
    type: "required_status_checks",
    parameters: { strict_required_status_checks_policy: false, required_status_checks },
  };
}

function protect(repo: TestRepo, include: string, rules: object[], more = {}) {
  const conditions = { ref_name: { include: [include], exclude: [] } };
  return repo.admin.ok("POST", "rulesets", { name: include, enforcement: "active", conditions, rules, ...more });
}

test("a ruleset stops a push, a file edit, a ref call and a GraphQL swap, for an admin too", async () => {
  const repo = await world.repo();
  const { admin } = repo;
  const before = repo.tip("main");
  await protect(repo, "~DEFAULT_BRANCH", [PULL_REQUEST]);

  const { ok, output, sha } = await admin.push("main", { "a.txt": "a" });
  const swap = await admin.graphql(
    "mutation($input: UpdateRefsInput!) { updateRefs(input: $input) { clientMutationId } }",
    {
      input: {
        repositoryId: (await admin.ok("GET", "")).node_id,
        refUpdates: [{ name: "refs/heads/main", afterOid: sha }],
      },
    },
  );

  expect(ok).toBe(false);
  expect(output).toContain("GH013: Repository rule violations found for refs/heads/main.");
  expect((await admin.api("PUT", "contents/a.txt", { message: "Add", content: "YQ==" })).status).toBe(409);
  expect((await admin.api("PATCH", "git/refs/heads/main", { sha })).status).toBe(422);
  expect(swap.errors[0].message).toContain("Changes must be made through a pull request.");
  expect(repo.tip("main")).toBe(before);
});

test("the commits of a refused push stay off the server, and those of an accepted one arrive", async () => {
  const repo = await world.repo();
  const { writer } = repo;
  await protect(repo, "~DEFAULT_BRANCH", [PULL_REQUEST]);
  await writer.git("checkout", "main");
  await writer.git("commit", "--allow-empty", "--message", "Local work");
  const sha = (await writer.git("rev-parse", "HEAD")).output.trim();

  expect((await writer.git("push", "origin", "main")).ok).toBe(false);
  expect((await writer.api("GET", `git/commits/${sha}`)).status).toBe(404);
  expect((await writer.git("push", "origin", "HEAD:refs/heads/work")).ok).toBe(true);
  expect((await writer.ok("GET", `git/commits/${sha}`)).message).toBe("Local work");
});

test("a pinned check is met only by its own app", async () => {
  const repo = await world.repo();
  const { writer, agentBot } = repo;
  await protect(repo, "refs/heads/main", [requiredCheck((await writer.ok("GET", "/apps/claude")).id)]);
  const pull = await writer.openPull();
  const run = { name: "ci", head_sha: pull.head, conclusion: "neutral" };

  await writer.ok("POST", `statuses/${pull.head}`, { context: "ci", state: "success" });
  await (await repo.bot("other")).ok("POST", "check-runs", run);
  expect((await writer.api("POST", "check-runs", run)).status).toBe(403);
  expect((await writer.merge(pull)).data.message).toContain('Required status check "ci" is expected.');

  await agentBot.ok("POST", "check-runs", run);
  expect((await writer.merge(pull, { sha: repo.tip("main") })).status).toBe(409);
  expect((await writer.merge(pull)).status).toBe(200);
});

test.each(["merge", "squash", "rebase"])("a %s leaves history that git finds sound", async (merge_method) => {
  const repo = await world.repo({ files: { "list.txt": "1\n2\n3\n4\n5\n", "list/é.txt": "x" } });
  const { writer } = repo;
  const pull = await writer.openPull({ files: { "list.txt": "one\n2\n3\n4\n5\n" } });
  await writer.push("main", { "list.txt": "1\n2\n3\n4\nfive\n" });

  expect((await writer.merge(pull, { merge_method })).status).toBe(200);
  expect((await writer.git("show", "origin/main:list.txt")).output).toBe("one\n2\n3\n4\nfive\n");
  expect((await writer.git("fsck", "--strict")).ok).toBe(true);
});

test("two stars at the end of a pattern do not cross a slash", async () => {
  const repo = await world.repo();
  await protect(repo, "refs/heads/release/**", [{ type: "creation" }]);
  await protect(repo, "refs/heads/deep/**/*", [{ type: "creation" }]);
  const creates = async (branch: string) => (await repo.writer.push(branch, { "a.txt": "a" })).ok;

  expect(await creates("release/1")).toBe(false);
  expect(await creates("release/2/fix")).toBe(true);
  expect(await creates("deep/1")).toBe(false);
  expect(await creates("deep/2/fix")).toBe(false);
});

test("a hand-made merge can be pushed only if it matches GitHub's own", async () => {
  const repo = await world.repo();
  const { writer } = repo;
  await protect(repo, "refs/heads/main", [PULL_REQUEST]);
  const pull = await writer.openPull();
  const parents = [repo.tip("main") ?? "", pull.head];

  expect((await writer.push("main", writer.commit({ "extra.txt": "!" }, { on: pull.head, parents }))).ok).toBe(false);
  expect((await writer.push("main", writer.commit({}, { on: pull.head, parents }))).ok).toBe(true);
  expect((await writer.ok("GET", `pulls/${pull.number}`)).merged).toBe(true);
});

test("a merge queue merges the group that passes and drops the one that fails", async () => {
  const repo = await world.repo();
  const { writer, agentBot } = repo;
  await protect(repo, "refs/heads/main", [{ type: "merge_queue" }, requiredCheck()]);
  const report = (head_sha: unknown, conclusion: string) =>
    agentBot.ok("POST", "check-runs", { name: "ci", head_sha, conclusion });
  const pulls = [await writer.openPull(), await writer.openPull()];
  for (const pull of pulls) {
    await report(pull.head, "success");
    await writer.enqueue(pull);
  }
  const [first, second] = Object.values(repo.refs("refs/heads/gh-readonly-queue/"));

  await report(second, "failure");
  await report(first, "success");

  expect(repo.tip("main")).toBe(first);
  expect((await writer.list("pulls")).map(({ number }) => number)).toEqual([pulls[1]?.number]);
  expect(repo.refs("refs/heads/gh-readonly-queue/")).toEqual({});
});

test("a queued pull request whose commits land by other means leaves no group behind", async () => {
  const repo = await world.repo();
  const { writer, agentBot } = repo;
  await protect(repo, "refs/heads/main", [{ type: "merge_queue" }, requiredCheck()]);
  const report = (head_sha: unknown) =>
    agentBot.ok("POST", "check-runs", { name: "ci", head_sha, conclusion: "success" });
  const [overtaken, behind] = [await writer.openPull(), await writer.openPull()];
  for (const pull of [overtaken, behind]) {
    await report(pull.head);
    await writer.enqueue(pull);
  }

  await repo.seed("main", overtaken.head);

  const groups = Object.keys(repo.refs("refs/heads/gh-readonly-queue/"));
  expect(groups).toEqual([expect.stringContaining(`pr-${behind.number}-${overtaken.head}`)]);
});

test("a stack merges only when each of its pull requests meets the rules of its base", async () => {
  const repo = await world.repo();
  const { writer } = repo;
  await protect(repo, "refs/heads/main", [requiredCheck()]);
  const bottom = await writer.openPull();
  const top = await writer.openPull({ base: bottom.branch, files: { "top.txt": "top" } });
  await writer.ok("POST", "stacks", { pull_requests: [bottom.number, top.number] });
  const passThenMerge = async ({ head }: { head: string }) => {
    await writer.ok("POST", `statuses/${head}`, { context: "ci", state: "success" });
    return writer.mergeAsync(top);
  };

  expect((await passThenMerge(top)).status).toBe("failed");
  expect((await passThenMerge(bottom)).status).toBe("merged");
  expect(repo.file("top.txt")).toBe("top");
  expect(await writer.list("pulls")).toEqual([]);
});

test("roles and app permissions bind", async () => {
  const { reader, stranger, writer, agentBot } = await world.repo();
  const ruleset = { name: "mine", enforcement: "active" };

  expect((await stranger.api("GET", "")).status).toBe(404);
  expect((await reader.push("work", { "a.txt": "a" })).output).toContain("denied to reader");
  expect((await writer.api("POST", "rulesets", ruleset)).status).toBe(404);
  expect((await agentBot.api("POST", "rulesets", ruleset)).data.message).toBe("Resource not accessible by integration");
  expect((await writer.api("GET", "/app")).status).toBe(401);
});

test("a private repo on the free plan has no rulesets", async () => {
  const repo = await world.repo();
  await protect(repo, "~ALL", [{ type: "update" }]);
  await repo.control("plan", { plan: "free" });

  expect((await repo.admin.api("GET", "rulesets")).data.message).toMatch(/^Upgrade to GitHub Pro/);
  expect((await repo.writer.push("main", { "a.txt": "a" })).ok).toBe(true);
});

test("more than three tags at once send no webhook", async () => {
  const { writer } = await world.repo();
  const pushTags = async (...names: string[]) => {
    const before = world.hub.webhooks.made.length;
    await writer.git("push", "origin", ...names.map((name) => `origin/main:refs/tags/${name}`));
    return world.hub.webhooks.made.slice(before).map(({ event }) => event);
  };

  expect(await pushTags("a", "b", "c")).toEqual(["push", "push", "push"]);
  expect(await pushTags("d", "e", "f", "g")).toEqual([]);
});
