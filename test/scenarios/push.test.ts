import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, expect, test } from "vitest";
import { vapidKeys } from "../../src/gates/notify/push/keys.ts";
import { expectReadable } from "../store/readable.ts";
import { until } from "../until.ts";
import { inStore } from "../web/agent.ts";
import { Client, linkIn } from "../web/client.ts";
import { startPushService } from "../web/push-service.ts";
import { agentIn } from "./ask-stories.ts";
import { useWorld } from "./harness/use-world.ts";
import { SETTINGS } from "./ref-stories.ts";

const HOUR = 3600;
const MIGRATION = { kind: "local", action: "run-migration", detail: "private-1", environment: "private-2" };
const [service, otherService] = [await startPushService(), await startPushService()];
const world = useWorld({ env: { KOTHARO_PUSH_SERVICES: `${service.origin}/, ${otherService.origin}` } });

afterAll(() => [service, otherService].forEach(({ close }) => void close()));
beforeEach(() => inStore(world, ({ db }) => db.deleteFrom("push_devices").execute()));

/** Someone signs in on a device and turns notifications on. */
async function phoneOf(login: string, at = service, browser?: Client) {
  const client = browser ?? (await new Client(world.app).signIn(login));
  const { html } = await client.send("/notifications");
  const subscriber = at.subscribe(html.match(/data-key="([\w-]+)"/)?.[1] ?? "");
  const page = await client.post("/notifications", { subscription: JSON.stringify(subscriber.subscription) });
  const id = [...page.html.matchAll(/data-device="(\w+)"/g)]
    .map(([, found]) => found)
    .find((one) => !html.includes(one));
  return Object.assign(subscriber, { client, page, id, bodies: () => subscriber.take().map(({ body }) => body) });
}

/** The sweep at a start finds the reminders that are due. */
async function hoursPass(hours: number) {
  world.advance(hours * HOUR);
  await world.restart();
}

test("an agent's request buzzes each of its person's devices once, reminds once, and keeps the agent's text out", async () => {
  const agent = await agentIn(await world.repo({ name: "solo" }));
  const [phone, laptop] = [await phoneOf("writer"), await phoneOf("writer", otherService)];
  const { url } = await agent.ask(MIGRATION, "private-3");
  await agent.ask(MIGRATION, "private-3");
  const body = "for your yes to run a migration from writer's machine";
  const notice = { title: "acme/solo", body: `Waits ${body}`, path: linkIn(url), tag: expect.any(String) };
  expect([phone.take(), laptop.take()]).toEqual([[notice], [notice]]);

  const answered = await agent.ask({ ...MIGRATION, detail: "another" });
  await world.step(() => phone.client.answer(phone.take()[0].path, { says: "yes" }));
  expect((await agent.read(answered)).state).toBe("approved");

  await hoursPass(5);
  expect(phone.take()).toEqual([{ ...notice, body: `Still waits ${body}` }]);
  await hoursPass(5);
  expect(phone.take()).toEqual([]);

  const { privateKey } = await inStore(world, vapidKeys);
  for (const secret of [privateKey, "/secret-", "private-"]) expect(world.log()).not.toContain(secret);
  expect(phone.page.html).not.toMatch(new RegExp(`${privateKey}|/secret-`));
});

test("a pull request reaches only those whose yes would move it on, when it is ready, and again if their yes lapses", async () => {
  const rule = '[[github.approval]]\nfrom = ["@acme/platform", "@writer"]\nself = false\n';
  const repo = await world.repo({ files: { [SETTINGS]: rule } });
  const phones = [];
  for (const login of ["admin", "maintainer", "writer", "writer2"]) phones.push(await phoneOf(login));
  const heard = () => phones.map((phone) => phone.bodies());

  await repo.writer.openPull({ draft: true });
  expect(heard()).toEqual([[], [], [], []]);
  const pull = await repo.writer.openPull({ branch: "fix" });
  await repo.writer.pushTo(pull, { "more.txt": "more" });
  const waits = 'Waits for your yes to merge "fix" into "main"';
  expect(heard()).toEqual([[waits], [waits], [], []]);

  await repo.admin.comment(pull, `/kotharo approve ${pull.head}`);
  await repo.writer.pushTo(pull, { "more.txt": "changed" });
  expect(heard()).toEqual([[expect.stringContaining("Changed since your yes")], [], [], []]);
  await repo.writer.close(pull);
});

test("a freeze does not ask admins to release each request", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: '[[github.approval]]\nfrom = ["@writer2"]\n' } });
  const admin = await phoneOf("admin");
  const pull = await repo.agentBot.openPull();
  await repo.maintainer.comment(pull, "/kotharo freeze");
  expect(await repo.card(pull)).toMatch(/freeze/i);
  expect(admin.take()).toEqual([]);
  await repo.writer.close(pull);
});

test("a breach reaches the repo's admins alone", async () => {
  const repo = await world.repo({ plan: "free" });
  const [admin, writer] = [await phoneOf("admin"), await phoneOf("writer")];
  await repo.writer.push("main", { "direct.txt": "no yes" });
  expect(admin.take()).toMatchObject([
    { title: `Breach in ${repo.fullName}`, body: expect.stringContaining("writer"), path: "/" },
  ]);
  expect(writer.take()).toEqual([]);
});

test("a hanging push service delays nothing, and a retry goes only to someone who still has access", async () => {
  const repo = await world.repo();
  const [slow, leaver, quick] = [
    await phoneOf("admin"),
    await phoneOf("writer2"),
    await phoneOf("writer", otherService),
  ];
  let release = (_: number) => {};
  const hanging = new Promise<number>((resolve) => {
    release = resolve;
  });
  [slow.answers, leaver.answers] = [[hanging, 0], [hanging]];
  await world.together(async () => {
    const pull = await repo.agentBot.openPull();
    await until(
      async () => slow.posts + leaver.posts === 2 && quick.notices.length === 1 && (await repo.card(pull)) !== "",
    );
    const second = await repo.agentBot.openPull();
    await until(async () => quick.notices.length === 2 && (await repo.check(second)) !== undefined);
    await repo.writer.close(second);
    await until(async () => (await repo.card(second)).includes("Closed"));
    await repo.admin.ok("DELETE", "collaborators/writer2");
    release(503);
  });
  // The second pull request was closed before its turn came.
  expect(slow.take()).toMatchObject([{ title: `${repo.fullName}#1` }]);
  expect(leaver.notices.filter(({ title }) => title.endsWith("#1"))).toEqual([]);
  expect(world.log()).toContain("the push service could not be reached");
  expect(world.log()).not.toContain("/secret-");
});

test("a dead subscription is dropped, a refusal is shown, and a failing service is given up on", async () => {
  const agent = await agentIn(await world.repo());
  const first = await phoneOf("writer");
  const { client } = first;
  const another = () => phoneOf("writer", service, client);
  const phones = [first, await another(), await another(), await another()];
  const failing = await another();
  for (const [index, status] of [404, 410, 403, 301].entries()) phones[index].answers = [status];
  failing.answers = Array(100).fill(500);
  await world.together(async () => {
    await agent.ask(MIGRATION);
    await until(async () => failing.posts > 0);
    await inStore(world, ({ db }) => expectReadable(db));
    world.advance(2 * HOUR);
  });
  expect(phones.map(({ posts }) => posts)).toEqual([1, 1, 1, 1]);
  expect(failing.answers.length).toBeGreaterThan(90);
  const { text } = await client.send("/notifications");
  expect(text).toContain("3 devices");
  for (const status of [403, 301, 500]) expect(text).toContain(`not delivered: the push service answered ${status}`);
});

test("devices are each person's own, are limited in number, and are only for writers", async () => {
  await world.repo();
  const phone = await phoneOf("maintainer");
  const { client, id: device } = phone;
  const other = await new Client(world.app).signIn("admin");
  expect((await other.post("/notifications/test", { device })).status).toBe(404);
  await other.post("/notifications/remove", { device });
  await world.step(() => client.post("/notifications/test", { device }));
  expect(phone.bodies()).toEqual(["Notifications work on this device."]);

  const unlisted = await startPushService();
  const refused = await phoneOf("maintainer", unlisted, client);
  unlisted.close();
  expect([refused.page.status, refused.posts]).toEqual([422, 0]);
  expect((await phoneOf("reader")).page.status).toBe(403);

  for (let more = 0; more < 9; more++) await phoneOf("maintainer", service, client);
  expect((await phoneOf("maintainer", service, client)).page.text).toContain("You can have 10 devices");
  expect((await client.post("/notifications/remove", { device })).text).toContain("9 devices");
});

test("what waited already is not sent to a new device, nor again after a restore", async () => {
  const repo = await world.repo();
  await repo.agentBot.openPull();
  // As after an upgrade from a release without notifications.
  await inStore(world, ({ db }) => db.deleteFrom("announcements").execute());
  await hoursPass(1);
  const phone = await phoneOf("admin");
  await repo.seed("main", { [SETTINGS]: '[autonomy]\nlevel = "guided"\n' });
  const heard = () => phone.take().flatMap(({ title }) => title.match(/#\d+$/) ?? []);
  expect(heard()).toEqual([]);

  const before = await repo.agentBot.openPull();
  const folder = mkdtempSync(join(world.hub.dir, "restored-"));
  const file = join(folder, "backup.db");
  expect((await world.cli(["db", "backup", file])).code).toBe(0);
  const during = await repo.agentBot.openPull();
  expect(heard()).toEqual([`#${before.number}`, `#${during.number}`]);

  await world.stopApp();
  const env = { KOTHARO_DATA_DIR: folder, DATABASE_URL: undefined };
  expect((await world.cli(["db", "restore", file], { env })).code).toBe(0);
  world.advance(5 * HOUR);
  await world.startApp(env);
  world.advance(2);
  await repo.writer.comment(during, "/kotharo recheck");
  expect(phone.take()).toEqual([]);
  const after = await repo.agentBot.openPull();
  expect(heard()).toEqual([`#${after.number}`]);
});
