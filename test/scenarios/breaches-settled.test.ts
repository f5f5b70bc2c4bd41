import { expect, test } from "vitest";
import { Client } from "../web/client.ts";
import { useWorld } from "./harness/use-world.ts";
import { ALL_RULESETS, MERGE, namesOf } from "./protections.ts";
import { ask, breachIssue, breachReports, events, lastComment, rewrite } from "./ref-stories.ts";

const world = useWorld();
const MARKER = "kotharo: break glass";
const WITHOUT_MERGE = [...ALL_RULESETS.filter((name) => name !== MERGE), MARKER].sort();

const unprotect = (...args: string[]) =>
  world.cli(["unprotect", ...args], { env: { GH_TOKEN: world.tokens.admin, GITHUB_API_URL: world.api } });
const idsIn = async (repo) => (await breachReports(repo)).map((text) => /\/kotharo ack (\w+)/.exec(text)?.[1]);
const reportsOf = async (repo) => (await repo.appComments(await breachIssue(repo))).map(({ body }) => body);

test("an outage: break glass, merge, and tidy up afterwards", async () => {
  const [repo, sibling, other] = [
    await world.repo({ name: "glass-a", environments: ["production"] }),
    await world.repo({ name: "glass-b" }),
    await world.repo(),
  ];
  const pull = await repo.writer.openPull();
  await world.together(async () => {
    await world.fleet.stop("SIGKILL");
    await repo.writer2.comment(pull, "/kotharo approve");
    await repo.reader.comment(pull, "/kotharo approve");
    const { code, stdout } = await unprotect("acme/glass-*", "--merge-only", "--because", "INC-7: the app is down");
    expect([code, stdout]).toEqual([0, expect.stringContaining("--undo")]);
    expect((await repo.admin.merge(pull)).status).toBe(200);
    expect((await repo.admin.push("main", null)).ok).toBe(false);
    await world.startApp();
  });

  for (const one of [repo, sibling]) expect(await namesOf(one)).toEqual(WITHOUT_MERGE);
  expect(await namesOf(other)).toEqual(ALL_RULESETS);
  expect((await repo.admin.ok("GET", "environments/production/deployment_protection_rules")).total_count).toBe(1);
  expect(await breachReports(repo)).toEqual([
    expect.stringMatching(
      RegExp(`That merged #${pull.number}\\. .* the yes from \\*\\*writer2\\*\\* in a comment at [\\d :-]+ UTC\\.`),
    ),
  ]);

  await world.step(() => unprotect(repo.fullName, "--undo"));
  expect(await namesOf(repo)).toEqual(ALL_RULESETS);
  expect(await namesOf(sibling)).toEqual(WITHOUT_MERGE);
  world.advance(3700);
  await world.restart();
  expect(await namesOf(sibling)).toEqual(ALL_RULESETS);
  expect((await events(repo, "protection")).filter(({ detail }) => detail.includes("INC-7"))).toMatchObject([
    { detail: expect.stringContaining("**admin** lifted the hold on merges") },
  ]);

  const [[id], issue] = [await idsIn(repo), await breachIssue(repo)];
  for (const [line, why] of [
    [`ack ${id}`, "needs a reason"],
    ["ack 0123456789ab fine", "has no breach"],
  ]) {
    await repo.writer.comment(issue, `/kotharo ${line}`);
    expect(await lastComment(repo, issue)).toContain(why);
  }
  const request = await ask(repo, `ack ${id} hotfix for @everyone`, repo.writer, issue);
  await request.approve(repo.maintainer);
  expect(await events(repo, "acknowledged")).toEqual([]);
  await request.approve(repo.admin);
  expect(await events(repo, "acknowledged")).toMatchObject([{ actor: "admin", sha: repo.tip("main") }]);
  expect((await reportsOf(repo))[0]).toMatch(
    /✅ Breach.*since acknowledged.*yes from \*\*admin\*\*: `hotfix for @everyone`/s,
  );
  expect(await events(repo, "breach")).toMatchObject([{ thread: pull.number }]);
});

test("on its page a breach is restored or acknowledged, by those who may", async () => {
  const repo = await world.repo({ plan: "free" });
  const start = repo.tip("main");
  for (const name of ["a", "b"]) await repo.writer.push("main", { [name]: "unasked" });
  await repo.writer.push("topic", { c: "work" });
  await repo.writer.push("topic", null);
  const [first, second, deletion] = (await idsIn(repo)).map((id) => `/breaches/${id}`) as [string, string, string];
  const [admin, reader, stranger] = (await Promise.all(
    ["admin", "reader", "stranger"].map((login) => new Client(world.app).signIn(login)),
  )) as [Client, Client, Client];

  expect((await stranger.send(first)).status).toBe(404);
  expect((await reader.send(first)).text).toMatch(/Open.*writer moved branch main/);
  for (const what of ["restore", "acknowledge"])
    expect((await reader.post(`${first}/${what}`, { reason: "x" })).status).toBe(403);

  const asked = await admin.send(`${first}/restore`, {
    method: "POST",
    body: new URLSearchParams({ csrf: admin.csrf }),
  });
  await world.settle();
  expect(repo.tip("main")).not.toBe(start);
  await admin.answer(asked.location, { says: "yes" });
  await world.settle();
  expect(repo.tip("main")).toBe(start);
  for (const page of [first, second])
    expect((await admin.send(page)).text).toContain("restored after a yes from admin");

  expect((await admin.post(`${deletion}/acknowledge`, { reason: " " })).status).toBe(409);
  // Someone else's reason, which nobody has accepted, does not stand in the way of the admin's.
  await ask(repo, `ack ${deletion.slice(-12)} whatever`);
  expect((await admin.send(deletion)).text).toMatch(/asked, for the reason “whatever”.*Why can it stay/);
  await admin.post(`${deletion}/acknowledge`, { reason: "<b>scratch</b> work" });
  await world.settle();
  expect((await admin.send(deletion)).text).toContain("acknowledged after a yes from admin: <b>scratch</b> work");
  expect((await reportsOf(repo)).map((text) => /### ✅ .*, since (.*)/.exec(text)?.[1])).toEqual([
    "restored",
    "restored",
    "acknowledged",
  ]);
  expect((await reportsOf(repo))[0]).not.toContain("/kotharo ");
});

test("where a yes takes a passkey, so does accepting its absence", async () => {
  const rule = '[[github.approval]]\npaths = ["infra/**"]\nproof = "passkey"\n';
  const repo = await world.repo({ plan: "free", files: { ".claude/kotharo.toml": rule } });
  for (const path of ["infra/a", "docs/a"]) await repo.writer.push("main", { [path]: "unasked" });
  const admin = await new Client(world.app).signIn("admin");
  const pages = (await idsIn(repo)).map((id) => `/breaches/${id}`);
  for (const page of pages) await world.step(() => admin.post(`${page}/acknowledge`, { reason: "fine" }));
  expect(await Promise.all(pages.map(async (page) => (await admin.send(page)).text))).toEqual([
    expect.stringMatching(/Open.*That has been asked/),
    expect.stringContaining("acknowledged after a yes from admin"),
  ]);
});

test("accepting a breach takes the approvers of each action that it amounts to, and no others", async () => {
  const rule = (action: string) => `[[github.approval]]\nfor = ["${action}"]\nfrom = ["@writer2"]\n`;
  const rules = ["run-migration", "install-dependency", "rewrite-history", "delete-ref"].map(rule).join("");
  const repo = await world.repo({ plan: "free", files: { ".claude/kotharo.toml": rules } });
  await repo.writer.push("main", { "docs/a": "unasked" });
  await repo.writer.push("main", { "db/migrations/1.sql": "select 1;", "requirements.txt": "left-pad==1" });
  const { next } = await rewrite(repo);
  await repo.writer.ok("PATCH", "git/refs/heads/topic", { sha: next, force: true });
  await repo.writer.ok("POST", "git/refs", { ref: "refs/tags/v1", sha: next });
  await repo.writer.ok("PATCH", "git/refs/tags/v1", { sha: repo.tip("main"), force: true });

  const waitedFor = [];
  for (const [index, id] of (await idsIn(repo)).entries()) {
    const request = await ask(repo, `ack ${id} fine`);
    await request.approve(repo.admin);
    const isSettled = (await events(repo, "acknowledged")).length > index;
    waitedFor.push(isSettled ? [] : (await request.card()).match(/(?<=⬜ `)[\w-]+/g));
    if (!isSettled) await request.approve(repo.writer2);
  }
  expect(waitedFor).toEqual([
    [],
    ["install-dependency", "run-migration"],
    ["rewrite-history"],
    ["rewrite-history", "delete-ref"],
  ]);
  expect(await events(repo, "acknowledged")).toMatchObject(Array(4).fill({ actor: "admin" }));
});

test("accepting a force-push to a long-lived branch takes the approvers of merges too", async () => {
  const rule = '[[github.approval]]\nfor = ["merge"]\nfrom = ["@writer2"]\n';
  const repo = await world.repo({ plan: "free", files: { ".claude/kotharo.toml": rule } });
  const start = repo.tip("main");
  await repo.writer.push("main", { a: "unasked" });
  await repo.writer.ok("PATCH", "git/refs/heads/main", { sha: start, force: true });

  const request = await ask(repo, `ack ${(await idsIn(repo)).at(-1)} fine`);
  await request.approve(repo.admin);
  expect((await request.card()).match(/(?<=⬜ `)[\w-]+/g)).toEqual(["merge"]);
  await request.approve(repo.writer2);
  expect(await events(repo, "acknowledged")).toMatchObject([{ actor: "admin" }]);
});

test("a reason can still be given after the protections were removed without one", async () => {
  const repo = await world.repo({ name: "late-reason" });
  await world.together(async () => {
    await world.stopApp();
    await unprotect(repo.fullName);
    expect((await unprotect("acme/late-*", "--because", "INC-8")).stdout).toContain("No reason was left there");
    expect((await unprotect(repo.fullName, "--because", "INC-8")).stdout).toContain("--undo");
    await world.startApp();
  });
  expect(await namesOf(repo)).toEqual([MARKER]);
  expect((await events(repo, "protection")).map(({ detail }) => detail).join()).toContain("INC-8");
});

test("unprotect refuses bad arguments before it changes anything", async () => {
  const repo = await world.repo();
  for (const [args, message] of [
    [["--because", "x", "--for", "2d"], "24h at most"],
    [["acme/nowhere"], "no repo acme/nowhere"],
  ] as const) {
    const { code, stderr } = await unprotect(repo.fullName, ...args);
    expect([code, stderr]).toEqual([1, expect.stringContaining(message)]);
  }
  expect(await namesOf(repo)).toEqual(ALL_RULESETS);
});
