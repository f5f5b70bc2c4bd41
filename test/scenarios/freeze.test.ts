import { expect, test } from "vitest";
import { until } from "../until.ts";
import { agentKey, apiOf } from "../web/agent.ts";
import { Client, linkIn } from "../web/client.ts";
import { grant, mayRewrite } from "./grant-stories.ts";
import { AUTONOMOUS, deploy, entries, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { addMergeQueue, writes } from "./protections.ts";

const world = useWorld({ env: { KOTHARO_EXEMPT_REFS: "wip/**", KOTHARO_EXEMPT_ENVIRONMENTS: "pages" } });

const lastReply = async (repo, thread) => (await repo.appComments(thread)).at(-1).body;
const markers = (repo) => Object.keys(repo.refs("refs/kotharo/freeze/"));

async function thaw(repo, thread, rest = "") {
  await repo.writer.comment(thread, `/kotharo thaw ${rest}`);
  await repo.admin.comment(thread, `/kotharo approve ${(await lastCard(repo, thread, ": thaw ")).id}`);
}

test("a freeze holds what had a yes or needed none, and a thaw lets it all go with nobody asked twice", async () => {
  const repo = await world.repo({ files: AUTONOMOUS, environments: ["dev", "pages"] });
  const issue = await repo.writer.openIssue({ title: "Incident" });
  const pull = await repo.writer.openPull();
  await repo.writer2.comment(pull, "/kotharo approve");
  for (const branch of ["old", "wip/a"]) await repo.seed(branch, repo.tip("main") as string);

  await repo.maintainer.comment(issue, "/kotharo freeze because @everyone the database is down");
  expect(await lastReply(repo, issue)).toContain(
    "**maintainer** froze this repo until thawed: `@everyone the database is down`",
  );
  expect(await repo.check(pull)).toMatchObject({
    conclusion: "action_required",
    output: { title: expect.stringMatching(/^Frozen/) },
  });
  expect(await repo.card(pull)).toContain("This repo is frozen.** Nothing else holds it");
  expect((await repo.admin.merge(pull)).status).toBe(405);
  expect((await repo.writer.push("wip/a", null)).ok).toBe(false);
  expect(markers(repo)).toHaveLength(1);

  await repo.writer.comment(issue, "/kotharo delete branch old");
  await repo.admin.comment(issue, `/kotharo approve ${(await lastCard(repo, issue, ": delete ")).id} all`);
  expect(repo.tip("old")).toBeDefined();
  const jobs = [await deploy(world, repo, "dev"), await deploy(world, repo, "pages")];
  for (const job of jobs) expect(await job.state()).toBe("waiting");
  const devCard = await lastCard(repo, await standingIssue(repo, "dev"));
  expect(devCard.text.match(/\/kotharo approve .*/g)).toEqual([`/kotharo approve ${devCard.id} freeze`]);
  await repo.reader.comment(issue, "/kotharo status");
  expect(await lastReply(repo, issue)).toContain("froze this repo");

  await repo.writer.comment(issue, "/kotharo thaw");
  const { id } = await lastCard(repo, issue, ": thaw ");
  await repo.writer2.comment(issue, "/kotharo thaw");
  expect(await lastReply(repo, issue)).toContain("the same one");
  await repo.maintainer.comment(issue, `/kotharo approve ${id}`);
  expect(await lastReply(repo, issue)).toContain("it needs an admin");
  await repo.admin.comment(issue, `/kotharo approve ${id}`);

  expect((await lastCard(repo, issue, ": thaw ")).heading).toContain("Thawed");
  expect(repo.tip("old")).toBeUndefined();
  for (const job of jobs) expect(await job.state()).toBe("approved");
  expect((await repo.writer.push("wip/a", null)).ok).toBe(true);
  expect((await repo.writer.merge(pull)).status).toBe(200);
  expect(markers(repo)).toEqual([]);
  const told = (await repo.ledger()).filter(({ event }) => ["frozen", "thawed", "unasked", "breach"].includes(event));
  expect(told.map(({ event, actor }) => `${event} ${actor}`)).toEqual([
    "frozen maintainer",
    "thawed admin",
    "unasked writer",
  ]);
});

test("only an admin releases one request, and not from a later freeze; an expiry needs nobody", async () => {
  const repo = await world.repo();
  const [fix, other] = [await repo.writer.openPull(), await repo.writer.openPull()];
  const conclusions = async () => [(await repo.check(fix)).conclusion, (await repo.check(other)).conclusion];
  await repo.maintainer.comment(fix, "/kotharo freeze for 2 hours");
  for (const pull of [fix, other]) await repo.writer2.comment(pull, `/kotharo approve ${pull.head}`);
  await repo.maintainer.comment(fix, `/kotharo approve ${fix.head} freeze`);
  expect(await lastReply(repo, fix)).toContain("it needs an admin");
  await repo.admin.comment(fix, `/kotharo approve ${fix.head} freeze`);
  expect(await conclusions()).toEqual(["success", "action_required"]);

  await repo.maintainer.comment(other, "/kotharo freeze for 1h");
  expect(await conclusions()).toEqual(["action_required", "action_required"]);
  world.advance(3601);
  await world.restart();
  expect(await conclusions()).toEqual(["success", "action_required"]);
  world.advance(3601);
  await world.restart();
  expect(await conclusions()).toEqual(["success", "success"]);
  expect((await entries(repo, "thawed")).map(({ detail }) => detail)).toEqual(
    Array(2).fill(expect.stringContaining("has expired")),
  );
});

test("a page that showed one freeze cannot release a second that began since", async () => {
  const repo = await world.repo();
  const pull = await repo.writer.openPull();
  await repo.writer2.comment(pull, "/kotharo approve");
  await repo.maintainer.comment(pull, "/kotharo freeze");
  const [admin, page] = [await new Client(world.app).signIn("admin"), linkIn(await repo.card(pull))];
  const { token } = await admin.send(page);
  await repo.maintainer.comment(pull, "/kotharo freeze for 1h");

  const release = { says: "yes", item: "freeze" };
  await world.step(() => admin.post(page, { ...release, token }));
  expect((await repo.check(pull)).conclusion).toBe("action_required");
  await world.step(() => admin.answer(page, release));
  expect((await repo.check(pull)).conclusion).toBe("success");
});

test("a grant is closed by a freeze although the app is killed midway, and open again after the thaw", async () => {
  const repo = await world.repo();
  const { thread } = await grant(repo, "rewrite topic/*");
  const pull = await repo.writer.openPull();
  await repo.admin.comment(pull, "/kotharo approve");
  await world.spawnApp();
  await world.together(async () => {
    await world.faults({
      rules: [
        { path: "/rulesets", method: "PUT", status: 500 },
        { path: "/check-runs", status: 500 },
      ],
    });
    world.clearCalls();
    await repo.maintainer.comment(thread, "/kotharo freeze");
    await until(() => writes(world).some(({ method }) => method === "PUT"));
    await world.stopApp();
    expect((await repo.check(pull)).conclusion).toBe("success");
    await world.heal();
    await world.startApp();
  });
  expect((await repo.check(pull)).conclusion).toBe("action_required");
  expect(await entries(repo, "frozen")).toHaveLength(1);
  expect(await mayRewrite(repo, repo.writer, "topic/a")).toBe(false);
  await thaw(repo, thread);
  expect(await mayRewrite(repo, repo.writer, "topic/b")).toBe(true);
});

test("a merge group that had passed fails", async () => {
  const repo = await world.repo();
  await addMergeQueue(repo);
  const checks = { strict_required_status_checks_policy: false, required_status_checks: [{ context: "slow" }] };
  const pull = await repo.writer.openPull();
  await repo.admin.comment(pull, "/kotharo approve");
  await repo.writer.ok("POST", `statuses/${pull.head}`, { state: "success", context: "slow" });
  await repo.admin.ok("POST", "rulesets", {
    ...{ name: "CI", enforcement: "active", conditions: { ref_name: { include: ["~DEFAULT_BRANCH"] } } },
    rules: [{ type: "required_status_checks", parameters: checks }],
  });
  await repo.writer.enqueue(pull);
  const [group] = Object.values(repo.refs("refs/heads/gh-readonly-queue/")) as [string];
  expect((await repo.check(group)).conclusion).toBe("success");
  await repo.maintainer.comment(pull, "/kotharo freeze");
  expect(await repo.check(group)).toMatchObject({ conclusion: "failure", output: { title: "Frozen" } });
});

test("a glob freezes the repos that one maintains, later ones too; each can thaw itself, and the first thaws the rest", async () => {
  const [a, b, c] = [
    await world.repo({ name: "fleet-a" }),
    await world.repo({ name: "fleet-b" }),
    await world.repo({ name: "fleet-c" }),
  ];
  const foreign = await world.repo({ name: "fleet-secret" });
  await foreign.admin.ok("PUT", "collaborators/maintainer", { permission: "push" });
  const frozen = () => [a, b, c, foreign].map((repo) => markers(repo).length);
  const [inA, inB] = [await a.writer.openIssue({ title: "A" }), await b.writer.openIssue({ title: "B" })];

  for (const [who, line, why] of [
    ["writer", "freeze", "takes a maintainer"],
    ["maintainer", "freeze for ever", "no length of time"],
    ["maintainer", "freeze for 400d", "365 days at most"],
    ["maintainer", "freeze 2h", "no part of the command"],
    ["maintainer", "freeze in fleet-[", "no glob"],
    ["maintainer", "freeze in nothing-*", "matches no repo"],
    ["writer", "thaw", "not frozen"],
  ]) {
    await a[who].comment(inA, `/kotharo ${line}`);
    expect(await lastReply(a, inA)).toMatch(new RegExp(`🚫.*${why}`));
  }
  expect(frozen()).toEqual([0, 0, 0, 0]);

  await a.maintainer.comment(inA, "/kotharo freeze IN acme/fleet-*");
  expect(await lastReply(a, inA)).toMatch(/froze 3 repos.*Other repos match and are not frozen/s);
  expect(frozen()).toEqual([1, 1, 1, 0]);
  await thaw(b, inB, "in fleet-*");
  expect(frozen()).toEqual([1, 0, 1, 0]);
  const [added, other] = [await world.repo({ name: "fleet-d" }), await world.repo({ name: "apart" })];
  await b.writer.comment(inB, "/kotharo recheck");
  await foreign.writer.openPull();
  expect([added, other, b, foreign].map((repo) => markers(repo).length)).toEqual([1, 0, 0, 0]);
  await thaw(a, inA);
  expect(frozen()).toEqual([0, 0, 0, 0]);
  expect([added, await world.repo({ name: "fleet-e" })].flatMap(markers)).toEqual([]);
});

test("an agent is told of the freeze, which holds its deploys and not its installs", async () => {
  const repo = await world.repo({ files: AUTONOMOUS });
  const pull = await repo.writer.openPull();
  await repo.admin.comment(pull, "/kotharo approve\n/kotharo freeze because audit");
  const api = apiOf(world, await agentKey(world, "writer"));
  const post = async (what, ask) => (await api("POST", `/repos/${repo.fullName}/${what}`, { ask })).data;
  const frozen = expect.stringMatching(/^The repo is frozen: admin froze this repo until thawed: .?audit/);

  for (const ask of [
    { kind: "merge", pull: pull.number },
    { kind: "local", action: "deploy-dev", environment: "dev", detail: "make deploy" },
  ]) {
    expect(await post("clearances", ask)).toEqual({ cleared: false, frozen: true, reason: frozen });
    expect(await post("requests", ask)).toMatchObject({ state: "waiting", reason: frozen });
  }
  expect(await post("clearances", { kind: "delete-branch", names: ["wip/a"] })).toMatchObject({ frozen: true });
  const install = { kind: "local", action: "install-dependency", detail: "npm i x" };
  expect(await post("requests", install)).toMatchObject({ state: "waiting", reason: null });
  expect((await api("GET", `/repos/${repo.fullName}/requests`)).data.frozen).toEqual(frozen);
  expect((await world.cli(["doctor", repo.name])).stdout).toMatch(/frozen\..*audit.*0 problems, and 0 changes/s);

  const admin = await new Client(world.app).signIn("admin");
  await world.step(async () =>
    admin.answer(linkIn(await repo.card(pull)), { says: "yes", covers: "ticked", item: "freeze" }),
  );
  expect(await post("clearances", { kind: "merge", pull: pull.number })).toMatchObject({ cleared: true });
});

test("on the web one press freezes, and a thaw is a request", async () => {
  const [a, b] = [await world.repo({ name: "web-a" }), await world.repo({ name: "web-b" })];
  const [writer, maintainer, admin] = (await Promise.all(
    ["writer", "maintainer", "admin"].map((login) => new Client(world.app).signIn(login)),
  )) as [Client, Client, Client];
  expect((await writer.post("/freeze", { repos: "web-*" })).status).toBe(403);
  expect((await maintainer.post("/freeze", { repos: "web-*", for: "soon" })).text).toContain("no length of time");

  const form = { repos: "web-*", because: "<i>release</i>", once: "1" };
  await maintainer.post("/freeze", form);
  const { text, html } = await maintainer.post("/freeze", form);
  await world.settle();
  expect(text).toContain("maintainer froze acme/web-a and acme/web-b until thawed: <i>release</i>");
  expect([a, b].map((repo) => markers(repo).length)).toEqual([1, 1]);
  expect((await writer.send("/")).text).toMatch(/\d+ repos are frozen/);

  const id = /refs\/kotharo\/freeze\/([\da-f]+)/.exec(markers(a)[0] ?? "")?.[1] ?? "";
  expect(html).toContain(`value="${a.id}:all"`);
  const body = new URLSearchParams({ csrf: writer.csrf, id, where: `${a.id}:all` });
  const { location } = await writer.send("/freeze/thaw", { method: "POST", body });
  await world.settle();
  expect(markers(b)).toHaveLength(1);
  await admin.answer(location, { says: "yes" });
  await world.settle();
  expect([a, b].flatMap(markers)).toEqual([]);
});

test("a card warns of an unreadable team profile only if one was configured", async () => {
  const repo = await world.repo();
  const pull = await repo.writer.openPull();
  expect(world.hub.installationOn(repo.state.owner)?.repos).not.toBe("all");
  expect(await repo.card(pull)).toMatch(/^(?!.*team profile).*Waiting for a yes/s);
  await world.restart({ KOTHARO_PROFILE_REPO: "policies" });
  await repo.writer.comment(pull, "/kotharo recheck");
  expect(await repo.card(pull)).toContain("No team profile could be read from `acme/policies`");
});
