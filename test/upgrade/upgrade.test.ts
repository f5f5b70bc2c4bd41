import { beforeAll, expect, test } from "vitest";
import { withStore } from "../../src/service/storage.ts";
import { CLI } from "../sandbox/app/build.ts";
import { cardsOf, deploy, lastCard, standingIssue, startJob } from "../scenarios/harness/deploys.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { ask, breachReports, cards, restoreCommand, rewrite, SETTINGS } from "../scenarios/ref-stories.ts";
import { whileStalled } from "../scenarios/service-stories.ts";
import { expectReadable } from "../store/readable.ts";
import { Client, linkIn, PASSKEY_RULE } from "../web/client.ts";
import { buildReleased } from "./released.ts";

const world = useWorld({
  appCommand: `exec "${process.execPath}" "$APP_CLI" serve`,
  env: { APP_CLI: buildReleased() },
});

const conclusion = async (repo, pull) => (await repo.check(pull)).conclusion;

/**
 * Each story runs on the released build up to its first `yield`. Up to its second, that build stores webhooks but gets
 * no reply from GitHub, and is then killed. The rest runs on today's build.
 */
const stories: Record<string, () => AsyncGenerator<void>> = {
  async *"a yes still merges, without being asked for again"() {
    const repo = await world.repo();
    const pull = await repo.writer.openPull({ files: { "package.json": '{"dependencies":{"hono":"4.0.0"}}' } });
    await repo.admin.comment(pull, "/kotharo approve");
    const replies = await repo.replies(pull);
    yield;
    yield;
    await repo.writer.comment(pull, "Thanks");
    expect(await repo.replies(pull)).toEqual(replies);
    expect((await repo.writer.merge(pull)).status).toBe(200);
    expect(await repo.card(pull)).toContain("Merged");
    expect(await breachReports(repo)).toEqual([]);
  },

  async *"a denial holds, and follows the commits of a closed pull request"() {
    const repo = await world.repo();
    const [open, closed] = [await repo.writer.openPull(), await repo.writer.openPull()];
    for (const pull of [open, closed]) await repo.admin.comment(pull, "/kotharo deny not this year");
    await repo.writer.close(closed);
    yield;
    yield;
    await repo.writer2.comment(open, "/kotharo approve");
    expect((await repo.check(open)).output.title).toBe("Denied by admin");
    expect(await cards(repo, open)).toEqual([expect.stringContaining("not this year")]);
    const again = await repo.writer.openPull({ branch: closed.branch });
    await repo.writer2.comment(again, "/kotharo approve");
    expect(await conclusion(repo, again)).toBe("action_required");
    expect(await repo.card(again)).toContain("not this year");
  },

  async *"a hold, and the removed risk label of a ticket, hold until they are approved by name"() {
    const repo = await world.repo();
    const ticket = await repo.writer.openIssue({ title: "Refunds" });
    await repo.writer.label(ticket, "Risk: Billing");
    await repo.writer.unlabel(ticket, "Risk: Billing");
    const pull = await repo.writer.openPull({ body: `Closes #${ticket.number}` });
    await repo.writer2.comment(pull, "/kotharo hold wait for legal");
    yield;
    yield;
    for (const name of ["", "hold", "risk:billing"]) {
      expect(await conclusion(repo, pull)).toBe("action_required");
      await repo.admin.comment(pull, `/kotharo approve ${name}`);
    }
    expect(await conclusion(repo, pull)).toBe("success");
  },

  async *"a backup can be restored, and a waiting deletion carried out"() {
    const repo = await world.repo();
    const { old, next } = await rewrite(repo);
    const push = await ask(repo, `force-push topic ${next}`);
    await push.approve(repo.admin);
    const command = restoreCommand(await push.card());
    const deletion = await ask(repo, "delete branch rewritten");
    yield;
    yield;
    expect(repo.tip("topic")).toBe(next);
    await (await ask(repo, command)).approve(repo.admin);
    await deletion.approve(repo.admin);
    expect([repo.tip("topic"), repo.tip("rewritten")]).toEqual([old, undefined]);
    expect(await cards(repo, deletion.thread)).toHaveLength(1);
    expect(await breachReports(repo)).toEqual([]);
  },

  async *"a waiting deployment can be approved, and a hold that was released stays released"() {
    const repo = await world.repo({ environments: ["production"] });
    const first = await deploy(world, repo, "production");
    const issue = await standingIssue(repo, "production");
    await repo.writer2.comment(issue, "/kotharo hold for the sale");
    const held = await lastCard(repo, issue);
    for (const name of ["hold", ""]) await repo.admin.comment(issue, `/kotharo approve ${held.id} ${name}`);
    expect(await first.state()).toBe("approved");
    const job = await deploy(world, repo, "production");
    const { id } = await lastCard(repo, issue);
    yield;
    yield;
    expect(await job.state()).toBe("waiting");
    await repo.admin.comment(issue, `/kotharo approve ${id}`);
    expect(await job.state()).toBe("approved");
    await deploy(world, repo, "production");
    expect(await cardsOf(repo, issue)).toHaveLength(3);
    expect(await repo.issues()).toHaveLength(1);
  },

  async *"a session and a passkey answer, a rule that was pushed away stays, and a passkey's yes ends one"() {
    const [kept, ending] = [await world.repo({ files: PASSKEY_RULE }), await world.repo({ files: PASSKEY_RULE })];
    const browser = await new Client(world.app).signIn("admin");
    const key = await browser.enrol("Phone");
    await kept.seed("main", { [SETTINGS]: null });
    const pull = await kept.writer.openPull();
    const path = linkIn(await kept.card(pull));
    const end = await ending.writer.openPull({ files: { [SETTINGS]: null } });
    await browser.answer(linkIn(await ending.card(end)), { says: "yes" }, key);
    await world.settle();
    yield;
    await ending.admin.ok("PUT", `pulls/${end.number}/merge`);
    yield;
    await kept.admin.comment(pull, "/kotharo approve");
    expect(await conclusion(kept, pull)).toBe("action_required");
    await world.step(() => browser.answer(path, { says: "yes" }, key));
    expect(await conclusion(kept, pull)).toBe("success");
    expect(await breachReports(kept)).toHaveLength(1);

    await ending.land({ "free.txt": "No passkey is needed\n" });
    expect(await breachReports(ending)).toEqual([]);
  },

  async *"an agent's change to a ticket is undone by a denial"() {
    const repo = await world.repo();
    const ticket = await repo.writer.openIssue({ title: "Refunds" });
    await repo.agentBot.close(ticket);
    yield;
    await repo.agentBot.ok("PATCH", `issues/${ticket.number}`, { title: "Nothing" });
    yield;
    await repo.admin.comment(ticket, "/kotharo deny");
    expect(await repo.admin.ok("GET", `issues/${ticket.number}`)).toMatchObject({ state: "open", title: "Refunds" });
    expect(await cards(repo, ticket)).toHaveLength(1);
  },

  // GitHub keeps no record of a button's press or of a removed label, so no sweep could stand in for those jobs.
  async *"pending jobs run, each once"() {
    const repo = await world.repo({ environments: ["production"] });
    const open = () => repo.writer.openPull();
    const [pressed, reviewed, labelled] = [await open(), await open(), await open()];
    yield;
    await repo.admin.press(pressed, "approve");
    await repo.writer.comment(pressed, "/kotharo help");
    await repo.admin.review(reviewed, "REQUEST_CHANGES");
    await repo.writer.label(labelled, "risk:data");
    await repo.writer.unlabel(labelled, "risk:data");
    const opened = await open();
    const job = await startJob(world, repo, "production");
    await repo.seed("main", { "sneaked.txt": "in\n" });
    yield;
    expect(await conclusion(repo, pressed)).toBe("success");
    expect((await repo.replies(pressed)).filter((reply) => reply.includes("/kotharo status"))).toHaveLength(1);
    expect((await repo.check(reviewed)).output.title).toBe("Denied by admin");
    expect(await repo.card(labelled)).toContain("risk:data");
    for (const pull of [pressed, reviewed, labelled, opened]) expect(await cards(repo, pull)).toHaveLength(1);
    expect(await job.state()).toBe("waiting");
    expect(await cardsOf(repo, await standingIssue(repo, "production"))).toHaveLength(1);
    expect(await breachReports(repo)).toHaveLength(1);
  },
};

const running = new Map(Object.entries(stories).map(([name, story]) => [name, story()]));

beforeAll(async () => {
  for (const story of running.values()) await story.next();
  await world.together(async () => {
    await whileStalled(world, async () => {
      for (const story of running.values()) await story.next();
    });
    await world.stopApp();
  });
  await world.heal();
  await withStore(({ db }) => expectReadable(db), world.appEnv);
  await world.startApp({ APP_CLI: CLI });
}, 400_000);

test.each([...running])("after an upgrade, %s", async (_, story) => {
  expect((await story.next()).done).toBe(true);
});

test("after an upgrade, only the two pushes past the rules are breaches, and no stored value was refused", async () => {
  expect((await world.ledger()).filter(({ event }) => event === "breach")).toHaveLength(2);
  expect(world.log()).not.toContain("is not what this version of Kotharo expects");
});
