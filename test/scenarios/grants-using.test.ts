import { until } from "../until.ts";
import { agentIn } from "./ask-stories.ts";
import { grant, mayRewrite, replyTo } from "./grant-stories.ts";
import { deploy } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { namesOf, repairs, rulesetNamed, writes } from "./protections.ts";
import { ask, breachReports, events, lastComment, restoreCommand, SETTINGS } from "./ref-stories.ts";

const world = useWorld({ env: { KOTHARO_EXEMPT_REFS: "wip/**" } });

test("inside a rewrite grant plain git works, each use can be undone, and ending it closes GitHub again", async () => {
  const repo = await world.repo();
  const { writer, writer2, maintainer } = repo;
  const request = await ask(repo, "grant rewrite ** for 2 days because we rebase");
  expect(await request.card()).toMatch(
    /Let anyone with write access force-push and delete `\*\*` without asking, \*\*for 2 days/,
  );
  await request.approve(writer2);
  expect(await lastComment(repo, request.thread)).toContain("it needs a maintainer or an admin");
  expect(await mayRewrite(repo, writer, "early")).toBe(false);
  await request.approve(maintainer);

  const pull = await writer2.openPull({ branch: "topic" });
  const next = writer.commit({ "other.txt": "x" });
  expect((await writer.push("topic", next, { force: true })).ok).toBe(true);
  const [use] = await events(repo, "granted");
  expect(use).toMatchObject({ actor: "writer", action: "force-push", detail: expect.stringContaining(request.id) });
  expect(use.detail).toContain(`from \`${pull.head}\` to \`${next}\``);
  const told = await lastComment(repo, pull);
  expect(told).toContain("@writer2: if that was not meant");
  await writer2.comment(pull, `/kotharo ${restoreCommand(told)}`);
  expect(repo.tip("topic")).toBe(pull.head);

  expect(await mayRewrite(repo, writer, "main")).toBe(false);
  // `develop` has no merge ruleset until the app hears of it.
  await world.withWebhooks("hold", async () => {
    await writer.ok("POST", "git/refs", { ref: "refs/heads/develop", sha: repo.tip("main") });
    expect((await writer.api("DELETE", "git/refs/heads/develop")).status).toBe(422);
  });
  const agent = await agentIn(repo);
  expect(await agent.clear({ kind: "delete-branch", names: ["early"] })).toMatchObject({ cleared: true });
  expect(await agent.clear({ kind: "delete-branch", names: ["develop"] })).toMatchObject({ cleared: false });
  expect(await agent.ask({ kind: "delete-branch", names: ["early"] })).toMatchObject({ id: expect.any(String) });
  expect(repo.tip("early")).toBeUndefined();
  expect(await replyTo(repo, "grants")).toMatch(/Yes from \*\*maintainer\*\*; used 3 times.*KOTHARO_EXEMPT_REFS.*wip/s);

  await repo.admin.comment(request.thread, "/kotharo freeze");
  expect(await mayRewrite(repo, writer, "topic")).toBe(false);
  expect(await replyTo(repo, "grants")).toContain("the repo is frozen");
  await (await ask(repo, "thaw", repo.admin, request.thread)).approve(repo.admin);
  expect(await agent.clear({ kind: "delete-branch", names: ["topic"] })).toMatchObject({ cleared: true });
  expect(await namesOf(repo)).toContain("kotharo: grant guard for long-lived branches");

  expect(await replyTo(repo, `end ${request.id.slice(0, 7)}`)).toContain("has ended");
  expect(await mayRewrite(repo, writer, "topic")).toBe(false);
  expect((await namesOf(repo)).filter((name) => name.includes("grant"))).toEqual([]);
  expect(await breachReports(repo)).toEqual([]);
});

test("overlapping grants both work, give nobody else anything, and are repaired", async () => {
  const repo = await world.repo();
  const { writer, writer2, maintainer, admin } = repo;
  const bot = await repo.bot("stacker");
  await grant(repo, "rewrite deps/** to @acme/platform");
  await grant(repo, "rewrite deps/npm/* */old to stacker until ended");
  await grant(repo, "move-tag v1 to writer");

  expect(await mayRewrite(repo, bot, "deps/npm/a")).toBe(true);
  expect(await mayRewrite(repo, maintainer, "deps/npm/b")).toBe(true);
  expect(await mayRewrite(repo, bot, "deps/old")).toBe(true);
  expect(await mayRewrite(repo, writer, "deps/npm/c")).toBe(false);
  expect(await mayRewrite(repo, writer, "refs/tags/v1")).toBe(true);
  expect(await mayRewrite(repo, writer2, "refs/tags/v1")).toBe(false);
  expect(await mayRewrite(repo, writer, "refs/tags/v2")).toBe(false);
  expect((await writer.api("DELETE", "git/refs/tags/v1")).status).toBe(422);
  expect(await breachReports(repo)).toEqual([]);
  // GitHub cannot tell a partial overlap apart.
  expect(await mayRewrite(repo, bot, "deps/go")).toBe(true);
  expect(await breachReports(repo)).toHaveLength(1);

  const guard = await rulesetNamed(repo, "kotharo: grant guard for tags");
  await admin.ok("PUT", `rulesets/${guard.id}`, { enforcement: "disabled" });
  expect((await rulesetNamed(repo, guard.name)).enforcement).toBe("active");
  expect(await repairs(repo)).toHaveLength(1);
});

test("a ruleset that GitHub fails or refuses to make opens nothing, and the limit of 75 is said", async () => {
  const repo = await world.repo();
  const flaky = await ask(repo, "grant rewrite flaky/* to writer2");
  const older = await grant(repo, "rewrite mine/* to writer");
  await world.faults({ rules: [{ path: "/rulesets$", method: "POST", body: '"actor_type":"Team"', status: 422 }] });
  await grant(repo, "rewrite team/* to acme/platform");
  expect(await mayRewrite(repo, repo.writer, "team/a")).toBe(false);
  expect(await mayRewrite(repo, repo.writer, "mine/a")).toBe(true);
  expect(await replyTo(repo, "grants")).toContain("**Not in force here:** GitHub refused its ruleset");
  await world.heal();
  await repo.writer.comment(older.thread, "/kotharo recheck");
  expect(await mayRewrite(repo, repo.maintainer, "team/a")).toBe(true);

  await world.together(async () => {
    await world.faults({ rules: [{ path: "/rulesets$", method: "POST", body: "flaky", status: 500 }] });
    world.clearCalls();
    await repo.admin.comment(flaky.thread, `/kotharo approve ${flaky.id}`);
    await until(() => writes(world).filter(({ path }) => path.endsWith("/rulesets")).length > 1);
    expect(await mayRewrite(repo, repo.writer, "flaky/a")).toBe(false);
    await world.heal();
  });
  expect(await mayRewrite(repo, repo.writer2, "flaky/a")).toBe(true);

  const { rulesets } = repo.state;
  while (rulesets.length < 75)
    rulesets.push({ ...rulesets[0], id: world.hub.nextId(), name: `other ${rulesets.length}`, rules: [] });
  expect(await replyTo(repo, "grant rewrite x/* to writer2")).toContain("this repo has 75 of the 75");
});

test("a push grant lets one app past within its paths, and the rest is a breach", async () => {
  const repo = await world.repo();
  const bot = await repo.bot("releaser");
  expect((await bot.push("main", { "CHANGELOG.md": "1" })).ok).toBe(false);
  await grant(repo, "push main to releaser[bot] paths CHANGELOG.md, .claude until ended");
  expect((await bot.push("main", { "CHANGELOG.md": "1" })).ok).toBe(true);
  expect(await events(repo, "granted")).toMatchObject([{ action: "merge", sha: repo.tip("main") }]);
  expect(await breachReports(repo)).toEqual([]);
  expect((await repo.writer.push("main", { "CHANGELOG.md": "2" })).ok).toBe(false);
  expect(await mayRewrite(repo, bot, "main")).toBe(false);

  await bot.push("main", { "src/a.js": "a" });
  await bot.push("main", { [SETTINGS]: '[autonomy]\nlevel = "autonomous"\n' });
  expect(await breachReports(repo)).toHaveLength(2);
});

test("a merge grant passes an app's own pull requests within its paths, until it is ended", async () => {
  const repo = await world.repo();
  const bot = await repo.bot("dependabot");
  const bump = (name: string) => bot.openPull({ files: { [`${name}/package.json`]: '{"dependencies":{"a":"2"}}' } });
  const passes = async (pull) => (await repo.check(pull)).conclusion === "success";
  const waiting = await bump("a");
  const { id } = await grant(repo, "merge main to dependabot paths **/package.json");
  expect(await passes(waiting)).toBe(true);
  expect((await bot.merge(waiting)).status).toBe(200);
  expect(await repo.card(waiting)).toContain(`No yes was needed: the grant \`${id}\` covers it`);
  expect(await events(repo, "granted")).toMatchObject([{ action: "merge", sha: repo.tip("main") }]);

  const [touched, held, last] = [await bump("b"), await bump("c"), await bump("d")];
  await repo.writer.pushTo(touched, { "b/package.json": "{}" });
  await repo.writer.comment(held, "/kotharo hold not today");
  const outside = await bot.openPull({ files: { "src/a.js": "a" } });
  expect(await Promise.all([touched, held, outside, last].map(passes))).toEqual([false, false, false, true]);
  await replyTo(repo, `end ${id}`);
  expect(await passes(last)).toBe(false);
  expect(await breachReports(repo)).toEqual([]);
});

test("a merge grant passes no commits that the app's branch started from", async () => {
  const repo = await world.repo();
  const bot = await repo.bot("dependabot");
  await grant(repo, "merge main to dependabot");
  const startAt = async (branch: string, parent: string, base: string) => {
    const sha = bot.commit({ "bump.txt": branch }, { parents: [parent] });
    await bot.ok("POST", "git/refs", { ref: `refs/heads/${branch}`, sha });
    const { number } = await bot.ok("POST", "pulls", { title: "Bump", head: branch, base });
    return { number, branch, head: sha, base };
  };
  const own = await startAt("bump-a", repo.tip("main"), "main");
  const retargeted = await startAt("bump-b", (await repo.writer.push("side", { "a.js": "a" })).sha, "side");
  await repo.writer.retarget(retargeted, "main");
  const onTop = await startAt("bump-c", (await repo.writer.openPull()).head, "main");
  const checks = await Promise.all([own, retargeted, onTop].map((pull) => repo.check(pull)));
  expect(checks.map(({ conclusion }) => conclusion)).toEqual(["success", "action_required", "action_required"]);
});

test("Update with rebase works inside a grant, and the old tip is saved even where an exemption applies", async () => {
  const repo = await world.repo();
  const { writer } = repo;
  const pull = await writer.openPull();
  await repo.land({ "later.txt": "x" });
  const update = () =>
    writer.api("POST", "/graphql", {
      query: `mutation($id: ID!) { updatePullRequestBranch(input: { pullRequestId: $id, updateMethod: REBASE }) { clientMutationId } }`,
      variables: { id: nodeId },
    });
  const { node_id: nodeId } = await writer.ok("GET", `pulls/${pull.number}`);
  await update();
  expect(repo.tip(pull.branch)).toBe(pull.head);
  await grant(repo, "rewrite **");
  await update();
  expect(repo.file("later.txt", pull.branch)).toBe("x");
  await mayRewrite(repo, writer, "wip/a");
  expect((await events(repo, "granted")).map(({ action }) => action)).toEqual(["force-push", "force-push"]);
  expect(Object.values(repo.refs("refs/kotharo/backup/"))).toContain(pull.head);
});

test("doctor lists a grant and finds its rulesets right, and unprotect removes them", async () => {
  const repo = await world.repo();
  const { id } = await grant(repo, "rewrite feat/* to writer");
  const { stdout } = await world.cli(["doctor", repo.fullName]);
  expect(stdout).toContain(`the grant "${id}" lets writer force-push`);
  expect(stdout).toContain("0 problems, and 0 changes");
  await world.withWebhooks("hold", async () => {
    await world.cli(["unprotect", repo.fullName], { env: { GH_TOKEN: repo.admin.token, GITHUB_API_URL: world.api } });
    expect(await namesOf(repo)).toEqual([]);
  });
});

test("a deploy grant lets previews through, and never production or a shared environment", async () => {
  const repo = await world.repo({ environments: ["preview-1", "staging", "production"] });
  const early = await deploy(world, repo, "preview-1");
  await grant(repo, "deploy * until ended");
  const jobs = [early];
  for (const name of ["preview-1", "staging", "production"]) jobs.push(await deploy(world, repo, name));
  expect(await Promise.all(jobs.map((job) => job.state()))).toEqual(["approved", "approved", "waiting", "waiting"]);
  expect(await events(repo, "granted")).toHaveLength(2);
});
