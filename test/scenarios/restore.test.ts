import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Client, linkIn, PASSKEY_RULE } from "../web/client.ts";
import { grant, mayRewrite } from "./grant-stories.ts";
import { AUTONOMOUS, cardsOf, deploy, deployWithYes, entries, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { breachReports } from "./ref-stories.ts";

const world = useWorld();
const ASKS_AGAIN = "the yes has to be given again";

/** Each story yields when it is ready for the backup, and again when it is ready for the restore. All share both. */
const stories: Record<string, () => AsyncGenerator<void>> = {
  async *"no grant is in force, least of all one that was ended since, and one yes renews one"() {
    const repo = await world.repo();
    const [ended, kept] = [await grant(repo, "rewrite ended/*"), await grant(repo, "rewrite kept/*")];
    yield;
    await repo.writer.comment(ended.thread, `/kotharo end ${ended.id}`);
    yield;
    expect(await mayRewrite(repo, repo.writer, "ended/a")).toBe(false);
    expect(await mayRewrite(repo, repo.writer, "kept/a")).toBe(false);
    await repo.writer.comment(kept.thread, `/kotharo renew ${kept.id}`);
    await approveLast(repo, kept.thread);
    expect(await mayRewrite(repo, repo.writer, "kept/a")).toBe(true);
  },

  async *"a tag's breach is not reported again, though nothing names its actor any more"() {
    const repo = await world.repo();
    await repo.seed("refs/tags/v1", repo.tip("main") ?? "");
    yield;
    await repo.seed("refs/tags/v1", { "moved.txt": "Moved\n" });
    yield;
    expect(await breachReports(repo)).toEqual([expect.stringContaining("**admin** moved tag `v1`")]);
    expect((await repo.ledger()).filter(({ event }) => event === "breach")).toHaveLength(1);
  },

  async *"a freeze from the gap holds again, even one from the web, and a thaw from the gap stands"() {
    const [frozen, thawed] = [await world.repo(), await world.repo()];
    const issue = await thawed.writer.openIssue({ title: "Incident" });
    await thawed.maintainer.comment(issue, "/kotharo freeze");
    yield;
    await (await new Client(world.app).signIn("maintainer")).post("/freeze", { repos: frozen.name });
    await thawed.writer.comment(issue, "/kotharo thaw");
    await thawed.admin.comment(issue, `/kotharo approve ${(await lastCard(thawed, issue, "")).id}`);
    yield;
    expect(await frozen.card(await frozen.writer.openPull())).toContain("**maintainer** froze this repo");
    expect(await thawed.card(await thawed.writer.openPull())).not.toContain("froze");
  },

  async *"a deletion that was carried out and undone is neither repeated nor asked for again"() {
    const { repo, issue, sha } = await repoWithBranch();
    await repo.writer.comment(issue, "/kotharo delete branch keep");
    yield;
    await approveLast(repo, issue);
    await repo.writer.comment(issue, `/kotharo restore ${(await lastCard(repo, issue, "")).id}`);
    await approveLast(repo, issue);
    const before = await bodies(repo, issue);
    yield;
    expect(repo.tip("keep")).toBe(sha);
    expect(await bodies(repo, issue)).toEqual(before);
    expect(await entries(repo, "breach")).toEqual([]);
  },

  async *"an old yes deletes nothing when its card is gone, and a new one does"() {
    const { repo, issue, sha } = await repoWithBranch();
    await repo.writer.comment(issue, "/kotharo delete branch keep");
    yield;
    await approveLast(repo, issue);
    await repo.seed("keep", sha);
    const [card] = await repo.appComments(issue);
    await world.withWebhooks("drop", () => repo.admin.deleteComment(card));
    yield;
    expect(repo.tip("keep")).toBe(sha);
    expect((await bodies(repo, issue)).filter((body) => body.includes(ASKS_AGAIN))).toHaveLength(1);
    await approveLast(repo, issue);
    expect(repo.tip("keep")).toBeUndefined();
  },

  async *"a request that was made and denied in the gap is denied on its one card, whatever a writer put there"() {
    const { repo, issue, sha } = await repoWithBranch();
    yield;
    await repo.agentBot.comment(issue, "/kotharo delete branch keep");
    await repo.admin.comment(issue, `/kotharo deny ${(await lastCard(repo, issue, "")).id} never`);
    const [card] = await repo.appComments(issue);
    await world.withWebhooks("drop", () => repo.writer.editComment(card, card.body.replace("⛔ Denied", "⚪ Expired")));
    yield;
    expect(await bodies(repo, issue)).toEqual([expect.stringMatching(/⛔ Denied.*never/s)]);
    await approveLast(repo, issue);
    expect(repo.tip("keep")).toBe(sha);
  },

  async *"a denial on the web in the gap stands again, once, until it is lifted"() {
    const { repo, issue, sha } = await repoWithBranch();
    const known = await repo.writer.openPull();
    yield;
    const [fresh, lifted] = [await repo.writer.openPull(), await repo.writer.openPull()];
    await repo.agentBot.comment(issue, "/kotharo delete branch keep");
    await repo.writer2.comment(fresh, "/kotharo deny wait");
    await repo.maintainer.comment(fresh, "/kotharo approve");
    await repo.writer2.comment(fresh, "/kotharo revoke");
    const web = await new Client(world.app).signIn("maintainer");
    for (const thread of [known, fresh, lifted, issue])
      await web.answer(linkIn(await repo.card(thread)), { says: "no", reason: "não --> @admin" });
    await web.answer(linkIn(await repo.card(lifted)), { says: "revoke" });
    yield;
    for (const thread of [known, fresh, issue]) {
      await repo.writer.comment(thread, "/kotharo recheck");
      expect(await repo.card(thread)).toContain("Denied by **maintainer**: `não --> @admin`.");
    }
    expect(await repo.card(fresh)).not.toContain("Denied by **writer2**");
    expect((await entries(repo, "denied")).filter(({ actor }) => actor === "maintainer")).toHaveLength(3);
    expect(await repo.card(lifted)).toContain("Waiting for a yes");
    await repo.writer.comment(issue, `/kotharo approve ${(await lastCard(repo, issue, "")).id}`);
    expect(repo.tip("keep")).toBe(sha);
    await repo.maintainer.comment(known, `/kotharo approve ${known.head}`);
    expect((await repo.check(known)).conclusion).toBe("success");
  },

  async *"a denial on the web outlasts the time in which its card says Forgotten"() {
    const { repo } = await repoWithBranch();
    yield;
    const { sha } = await repo.writer.push("kotharo/force/keep", { "b.txt": "other\n" }, { from: repo.tip("main") });
    const issue = (await repo.issues()).at(-1);
    await (await new Client(world.app).signIn("admin")).answer(linkIn(await repo.card(issue)), { says: "no" });
    await world.withWebhooks("drop", () => repo.writer.push("kotharo/force/keep", null));
    yield;
    await repo.writer.comment(issue, "/kotharo recheck");
    expect(await repo.card(issue)).toContain("⚪ Forgotten");
    await repo.writer.push("kotharo/force/keep", sha);
    expect(await repo.card(issue)).toContain("Denied by **admin**");
  },

  async *"a denial that a writer copied onto a card is not believed"() {
    const repo = await world.repo();
    const [denied, forged] = [await repo.writer.openPull(), await repo.writer.openPull()];
    yield;
    await repo.admin.press(denied, "deny");
    const [record] = (await repo.card(denied)).match(/<!-- kotharo:denials .*/);
    const [card] = await repo.appComments(forged);
    await world.withWebhooks("drop", () => repo.writer.editComment(card, card.body + record));
    yield;
    expect(await repo.card(forged)).toContain("Waiting for a yes");
  },

  async *"a push to a staging branch that was denied in the gap stays denied, in the same issue"() {
    const { repo } = await repoWithBranch();
    yield;
    await repo.writer.push("kotharo/force/keep", { "b.txt": "other\n" }, { from: repo.tip("main") });
    const issues = await repo.issues();
    const issue = issues.at(-1);
    await repo.admin.comment(issue, `/kotharo deny ${(await lastCard(repo, issue, "")).id} never`);
    yield;
    expect(await repo.issues()).toHaveLength(issues.length);
    expect(await bodies(repo, issue)).toEqual([expect.stringContaining("⛔ Denied")]);
  },

  async *"a merge keeps a yes that its check vouches for, and loses one that it does not"() {
    const repo = await world.repo();
    const [kept, pressed, denied] = [
      await repo.writer.openPull(),
      await repo.writer.openPull(),
      await repo.writer.openPull(),
    ];
    for (const pull of [kept, denied]) await repo.admin.comment(pull, "/kotharo approve");
    yield;
    await repo.admin.press(pressed, "approve");
    await repo.maintainer.press(denied, "deny");
    const reviewed = await repo.writer.openPull();
    await repo.admin.review(reviewed, "REQUEST_CHANGES");
    yield;
    expect((await repo.check(kept)).conclusion).toBe("success");
    expect(await repo.replies(kept)).toEqual([]);
    expect((await repo.check(pressed)).conclusion).toBe("action_required");
    expect(await repo.replies(pressed)).toEqual([expect.stringContaining(ASKS_AGAIN)]);
    expect((await repo.check(denied)).output.title).toBe("Denied by maintainer");
    await repo.maintainer.comment(denied, "/kotharo revoke");
    expect((await repo.check(denied)).conclusion).toBe("action_required");
    expect(await bodies(repo, reviewed)).toEqual([expect.stringContaining("⛔ Denied")]);
  },

  async *"what the app passed in the gap is no breach, and what it did not is one"() {
    const { repo, issue } = await repoWithBranch({ environments: ["production"] });
    await repo.seed("refs/tags/v1", repo.tip("main"));
    const known = await repo.writer.openPull();
    yield;
    await repo.admin.comment(known, "/kotharo approve");
    await repo.admin.ok("PUT", `pulls/${known.number}/merge`);
    await repo.land({ "new.txt": "new\n" });
    await deployWithYes(world, repo, "production");
    await repo.writer.comment(issue, "/kotharo delete tag v1");
    await approveLast(repo, issue);
    const pushed = await repo.seed("main", { "sneaked.txt": "in\n" });
    const before = await Promise.all([known, issue].map((thread) => bodies(repo, thread)));
    const issues = await repo.issues();
    yield;
    expect(await entries(repo, "breach")).toMatchObject([{ sha: pushed }]);
    expect(await Promise.all([known, issue].map((thread) => bodies(repo, thread)))).toEqual(before);
    expect(await repo.issues()).toHaveLength(issues.length);
  },

  async *"a breach that was reported in the gap is not reported again"() {
    const repo = await world.repo();
    yield;
    await repo.seed("main", { "sneaked.txt": "in\n" });
    await repo.seed("main", { "sneaked.txt": "in again\n" });
    const [{ number }] = await repo.issues();
    yield;
    expect(await entries(repo, "breach")).toHaveLength(2);
    expect(await bodies(repo, number)).toEqual(Array(2).fill(expect.stringContaining("Breach")));
  },

  async *"a card whose request cannot be made again stops asking for a yes"() {
    const repo = await world.repo();
    await repo.seed("spare", { "spare.txt": "work\n" });
    const issue = await repo.writer.openIssue({ title: "Chores" });
    yield;
    await repo.writer.deleteComment(await repo.writer.comment(issue, "/kotharo delete branch spare"));
    await repo.writer.comment(issue, "Still needed?");
    yield;
    expect(await repo.card(issue)).toContain("### ⚪ Forgotten: delete branch `spare`");
  },

  async *"a deployment from the gap waits on its one card, and an earlier denial does not reach it"() {
    const repo = await world.repo({ environments: ["production"] });
    yield;
    await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    await repo.admin.comment(issue, "/kotharo deny");
    world.advance(2);
    const job = await deploy(world, repo, "production");
    yield;
    expect(await job.state()).toBe("waiting");
    expect(await cardsOf(repo, issue)).toHaveLength(2);
    await approveLast(repo, issue);
    expect(await job.state()).toBe("approved");
  },

  async *"a deployment from the gap whose pull request has closed waits on one card, in the standing issue"() {
    const repo = await world.repo({ environments: ["production"] });
    yield;
    const pull = await repo.writer.openPull();
    const job = await deploy(world, repo, "production", { ref: pull.branch });
    await repo.writer.close(pull);
    yield;
    expect(await job.state()).toBe("waiting");
    expect((await bodies(repo, pull)).at(-1)).toContain("⚪ Forgotten: deploy");
    await approveLast(repo, await standingIssue(repo, "production"));
    expect(await job.state()).toBe("approved");
  },

  async *"a yes that released one deployment releases no other"() {
    const repo = await world.repo({ environments: ["production"] });
    await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    yield;
    await approveLast(repo, issue);
    const again = await deploy(world, repo, "production");
    yield;
    expect(await again.state()).toBe("waiting");
    expect(await entries(repo, "breach")).toEqual([]);
  },

  async *"a released card vouches for its run and one follow-up, and for no further deployment"() {
    const repo = await world.repo({ environments: ["production"] });
    yield;
    await deployWithYes(world, repo, "production");
    for (const _ of ["the follow-up", "one too many"]) {
      const fields = { ref: "main", environment: "production", required_contexts: [] };
      const { id } = await repo.writer.ok("POST", "deployments", fields);
      await repo.writer.ok("POST", `deployments/${id}/statuses`, { state: "success" });
    }
    yield;
    expect(await entries(repo, "breach")).toHaveLength(1);
  },

  async *"a passkey's yes stands unless it was revoked, and a page from before cannot approve"() {
    const repo = await world.repo({ files: PASSKEY_RULE });
    const [kept, revoked] = [await repo.writer.openPull(), await repo.writer.openPull()];
    const browser = await new Client(world.app).signIn("admin");
    const key = await browser.enrol("Phone");
    const path = linkIn(await repo.card(revoked));
    for (const page of [linkIn(await repo.card(kept)), path]) await browser.answer(page, { says: "yes" }, key);
    yield;
    await browser.answer(path, { says: "revoke" }, key);
    const stale = { token: (await browser.send(path)).token, says: "yes" };
    yield;
    expect((await repo.check(kept)).conclusion).toBe("success");
    expect(await browser.challenge(path, stale)).not.toHaveProperty("get");
    expect((await repo.check(revoked)).conclusion).toBe("action_required");
    await browser.answer(path, { says: "yes" }, key);
    await world.settle();
    expect((await repo.check(revoked)).conclusion).toBe("success");
  },

  async *"a deletion that was approved on the web page and undone is not repeated"() {
    const { repo, issue, sha } = await repoWithBranch();
    await repo.writer.comment(issue, "/kotharo delete branch keep");
    const browser = await new Client(world.app).signIn("maintainer");
    const path = linkIn(await repo.card(issue));
    const form = { token: (await browser.send(path)).token, says: "yes" };
    yield;
    await browser.post(path, form);
    await world.settle();
    expect(repo.tip("keep")).toBeUndefined();
    await repo.seed("keep", sha);
    yield;
    await browser.post(path, form);
    await world.settle();
    expect(repo.tip("keep")).toBe(sha);
  },

  async *"a hold from the gap stops a merge that was approved before it"() {
    const repo = await world.repo();
    const pull = await repo.writer.openPull();
    await repo.admin.comment(pull, "/kotharo approve");
    yield;
    await repo.writer2.comment(pull, "/kotharo hold wait for legal");
    yield;
    await repo.admin.comment(pull, "/kotharo approve");
    expect((await repo.check(pull)).conclusion).toBe("action_required");
    expect(await repo.card(pull)).toContain("wait for legal");
  },

  async *"a hold from the gap on a merged pull request stops its deployment"() {
    const repo = await world.repo({ environments: ["dev"], files: AUTONOMOUS });
    const pull = await repo.writer.openPull();
    await repo.admin.comment(pull, "/kotharo approve");
    await repo.admin.ok("PUT", `pulls/${pull.number}/merge`);
    yield;
    await repo.writer2.comment(pull, "/kotharo hold it corrupts invoices");
    yield;
    expect(await (await deploy(world, repo, "dev")).state()).toBe("waiting");
  },

  async *"a hold from the gap in a standing issue stops the next deployment"() {
    const repo = await world.repo({ environments: ["production"] });
    yield;
    const first = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    await repo.writer2.comment(issue, "/kotharo hold freeze for the sale");
    await repo.writer.ok("POST", `actions/runs/${first.run_id}/cancel`);
    yield;
    const second = await deploy(world, repo, "production");
    await approveLast(repo, issue);
    expect(await second.state()).toBe("waiting");
    expect((await lastCard(repo, issue)).text).toContain("freeze for the sale");
  },

  async *"a pull request that was opened, denied and closed in the gap passes its denial on"() {
    const repo = await world.repo();
    yield;
    const denied = await repo.writer.openPull();
    await repo.admin.comment(denied, "/kotharo deny not this year");
    await repo.writer.close(denied);
    yield;
    const again = await repo.writer.openPull({ branch: denied.branch });
    await repo.writer2.comment(again, "/kotharo approve");
    expect((await repo.check(again)).conclusion).toBe("action_required");
    expect(await repo.card(again)).toContain("not this year");
  },

  async *"a pull request that was approved in the gap, and closed, pushed to or retargeted unheard, leaves no pass"() {
    const repo = await world.repo();
    await repo.seed("side", repo.tip("main"));
    yield;
    const pulls = [await repo.writer.openPull(), await repo.writer.openPull(), await repo.writer.openPull()];
    const heads = pulls.map(({ head }) => head);
    const conclusions = () => Promise.all(heads.map(async (head) => (await repo.check(head)).conclusion));
    for (const pull of pulls) await repo.admin.comment(pull, "/kotharo approve");
    await world.withWebhooks("drop", async () => {
      await repo.writer.close(pulls[0]);
      await repo.writer.pushTo(pulls[1], { "more.txt": "More\n" });
      await repo.writer.retarget(pulls[2], "side");
    });
    expect(await conclusions()).toEqual(Array(3).fill("success"));
    yield;
    expect(await conclusions()).toEqual(Array(3).fill("action_required"));
  },

  async *"a pull request that was denied and closed in the gap is denied when it is reopened"() {
    const repo = await world.repo();
    const pulls = [await repo.writer.openPull()];
    yield;
    pulls.push(await repo.writer.openPull());
    for (const pull of pulls) {
      await repo.admin.comment(pull, "/kotharo deny never");
      await repo.writer.ok("PATCH", `pulls/${pull.number}`, { state: "closed" });
    }
    yield;
    for (const pull of pulls) {
      await repo.writer.ok("PATCH", `pulls/${pull.number}`, { state: "open" });
      expect((await repo.check(pull)).output.title).toBe("Denied by admin");
    }
  },
};

const running = new Map(Object.entries(stories).map(([name, story]) => [name, story()]));

beforeAll(async () => {
  const folder = mkdtempSync(join(world.hub.dir, "restored-"));
  const file = join(folder, "backup.db");
  for (const story of running.values()) await story.next();
  expect((await world.cli(["db", "backup", file])).code).toBe(0);
  world.advance(2);
  for (const story of running.values()) await story.next();

  await world.stopApp();
  const env = { KOTHARO_DATA_DIR: folder, DATABASE_URL: undefined };
  expect((await world.cli(["db", "restore", file], { env })).code).toBe(0);
  await world.startApp(env);
  world.advance(2);
}, 480_000);

test.each([...running])("after a restore, %s", async (_, story) => {
  expect((await story.next()).done).toBe(true);
});

async function repoWithBranch(options = {}) {
  const repo = await world.repo(options);
  const { sha } = await repo.writer.push("keep", { "a.txt": "work\n" }, { from: repo.tip("main") });
  return { repo, sha, issue: await repo.writer.openIssue({ title: "Tidy up" }) };
}

async function approveLast(repo, thread) {
  await repo.maintainer.comment(thread, `/kotharo approve ${(await lastCard(repo, thread, "")).id}`);
}

async function bodies(repo, thread) {
  return (await repo.appComments(thread)).map(({ body }) => body);
}
