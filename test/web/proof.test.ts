import { beforeAll, expect, test } from "vitest";
import { deploy, lastCard, standingIssue } from "../scenarios/harness/deploys.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { rowOf } from "../scenarios/protections.ts";
import { ask, rewrite, SETTINGS } from "../scenarios/ref-stories.ts";
import type { Authenticator } from "./authenticator.ts";
import { Client, linkIn, PASSKEY_RULE } from "./client.ts";

const world = useWorld();
const rule = (scope: string) => `[[github.approval]]\n${scope}\nproof = "passkey"\n`;
const PROFILE = "kotharo/team.toml";
const KEPT = "stays in force here, because no passkey approved its end";
let admin: Client;
let key: Authenticator;

beforeAll(async () => {
  await world.repo();
  admin = await new Client(world.app).signIn("admin");
  key = await admin.enrol("Phone");
});

async function sign(path: string) {
  await admin.answer(path, { says: "yes" }, key);
  await world.settle();
}

/** Opens a pull request, and answers it in every way that an admin's token can. */
async function tryToken(repo, files = undefined) {
  const pr = await repo.writer.openPull({ files });
  await repo.admin.comment(pr, `/kotharo approve ${pr.head} all`);
  await repo.admin.review(pr, "APPROVE");
  return { pr, passed: (await repo.check(pr)).conclusion === "success", card: await repo.card(pr) };
}

async function landWithPasskey(repo, files) {
  const { pr, passed, card } = await tryToken(repo, files);
  expect(passed).toBe(false);
  await sign(linkIn(card));
  expect((await repo.admin.merge(pr)).status).toBe(200);
}

test("a ref change, a deployment and a ticket take a passkey, as a merge does", async () => {
  const repo = await world.repo({ files: PASSKEY_RULE, environments: ["production"] });
  const { next } = await rewrite(repo);
  const push = await ask(repo, `force-push topic ${next}`);
  const job = await deploy(world, repo, "production");
  const deploys = await standingIssue(repo, "production");
  const ticket = await repo.agentBot.openIssue({ title: "Refunds" });
  const ticketCard = () => lastCard(repo, ticket, "did to this issue");
  const requests = [
    [push.thread, push.id],
    [deploys, (await lastCard(repo, deploys)).id],
    [ticket, (await ticketCard()).id],
  ];
  const outcomes = async () => [
    repo.tip("topic") === next,
    (await job.state()) === "approved",
    (await ticketCard()).heading.includes("Approved"),
  ];

  for (const [thread, id] of requests) {
    await repo.admin.comment(thread, `/kotharo approve ${id}`);
    expect((await admin.answer(`/requests/${id}`, { says: "yes" })).text).toContain("it needs a passkey");
  }
  expect(await outcomes()).toEqual([false, false, false]);
  for (const [, id] of requests) await sign(`/requests/${id}`);
  expect(await outcomes()).toEqual([true, true, true]);
});

test("a button that was on the check before the rule came gives no yes", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  await world.withWebhooks("hold", async () => {
    await repo.seed("main", PASSKEY_RULE);
    await repo.admin.press(pr, "approve");
  });
  expect((await repo.check(pr)).conclusion).toBe("action_required");
  expect((await repo.replies(pr)).at(-1)).toContain("it needs a passkey");
});

test("a passkey rule for deployments alone guards the settings, and no other merge", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: rule('for = ["deploy-production"]') } });
  expect((await tryToken(repo)).passed).toBe(true);
  await landWithPasskey(repo, { [SETTINGS]: null });
  expect((await tryToken(repo, { [SETTINGS]: '[autonomy]\nlevel = "autonomous"\n' })).passed).toBe(true);
});

test("a rule that is pushed away stays in force, until a passkey ends it", async () => {
  const repo = await world.repo({ files: PASSKEY_RULE, plan: "free" });
  expect((await repo.admin.push("main", { [SETTINGS]: null })).ok).toBe(true);
  const { pr, passed, card } = await tryToken(repo);
  expect([passed, card]).toEqual([false, expect.stringContaining(KEPT)]);
  expect((await rowOf(repo)).enforcement_reason).toContain(KEPT);

  await landWithPasskey(repo, { [SETTINGS]: "# No rules\n" });
  expect(await repo.card(pr)).not.toContain("passkey");
  expect((await tryToken(repo)).passed).toBe(true);
});

test("a rule that was ended and then set again is guarded again", async () => {
  const repo = await world.repo({ files: PASSKEY_RULE });
  await landWithPasskey(repo, { [SETTINGS]: null });
  await repo.land(PASSKEY_RULE);
  await repo.seed("main", { [SETTINGS]: null });
  expect((await tryToken(repo)).passed).toBe(false);
});

test("a profile's rule for some repos outlasts a rename, and takes a passkey to drop", async () => {
  const profile = await world.profile(rule('repos = ["payments-*"]'));
  const [api, web] = [await world.repo({ name: "payments-api" }), await world.repo({ name: "payments-web" })];
  const other = await world.repo();
  expect((await tryToken(other, { [SETTINGS]: '[autonomy]\nlevel = "autonomous"\n' })).passed).toBe(true);
  await api.admin.ok("PATCH", `/repos/${api.fullName}`, { name: "billing" });
  expect(await tryToken(api)).toMatchObject({ passed: false, card: expect.stringContaining(KEPT) });
  const waiting = await tryToken(web);

  await landWithPasskey(profile, { [PROFILE]: "# No rules\n" });
  expect(await web.card(waiting.pr)).not.toContain("passkey");
  expect([(await tryToken(api)).passed, (await tryToken(web)).passed]).toEqual([true, true]);
});

test("a profile's rule outlasts an empty repo in the place of the profile's", async () => {
  const profile = await world.profile(rule('repos = ["vault"]'));
  const vault = await world.repo({ name: "vault" });
  await profile.admin.ok("PATCH", `/repos/${profile.fullName}`, { name: "attic" });
  await world.profile(null);
  expect(await tryToken(vault)).toMatchObject({
    passed: false,
    card: expect.stringMatching(/with a passkey.*its last version stays in force/s),
  });
});

test("a rule that is kept in force makes no settings change of a pull request that has none", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: rule("") } });
  await repo.seed("main", { [SETTINGS]: "# No rules\n" });
  for (const files of [{ "a.txt": "a" }, { "CLAUDE.md": "Be kind.\n" }]) {
    const card = await repo.card(await repo.writer.openPull({ files }));
    expect(card).toContain(KEPT);
    expect(card).not.toContain("`settings`");
  }
});
