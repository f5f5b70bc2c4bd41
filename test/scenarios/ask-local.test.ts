import { expect, test } from "vitest";
import { agentIn, personIn } from "./ask-stories.ts";
import { useWorld } from "./harness/use-world.ts";
import { SETTINGS } from "./ref-stories.ts";

const world = useWorld();
const MIGRATE = { kind: "local", action: "run-migration", detail: "rails db:migrate" };

async function start(settings?: string) {
  const repo = await world.repo({ files: settings ? { [SETTINGS]: settings } : {} });
  return { repo, agent: await agentIn(repo), admin: await personIn(repo) };
}

test("a yes is for that text, action, person and repo, and exactly one of several callers uses it", async () => {
  const { repo, agent, admin } = await start();
  const request = await agent.ask(MIGRATE);
  expect(request).toMatchObject({ state: "waiting", title: "run a migration from writer's machine" });
  expect((await agent.ask(MIGRATE)).id).toBe(request.id);
  expect((await agent.clear(MIGRATE)).cleared).toBe(false);

  await admin.approve(request);
  expect((await agent.read(request)).state).toBe("approved");
  for (const [who, ask] of [
    [agent, { ...MIGRATE, detail: `${MIGRATE.detail} ` }],
    [agent, { ...MIGRATE, action: "install-dependency" }],
    [agent, { ...MIGRATE, environment: "production" }],
    [await agentIn(repo, "writer2"), MIGRATE],
    [await agentIn(await world.repo()), MIGRATE],
  ]) {
    expect((await who.clear(ask)).cleared).toBe(false);
  }
  const uses = await world.together(() => Promise.all([1, 2, 3, 4].map(() => agent.clear(MIGRATE))));
  expect(uses.filter(({ cleared }) => cleared)).toHaveLength(1);
  expect(await agent.read(request)).toMatchObject({ state: "closed", reason: expect.stringContaining("used") });
  expect(await agent.ask(MIGRATE)).toMatchObject({ state: "waiting", id: expect.not.stringMatching(request.id) });
});

test("only writers see the text, in full and with hidden characters written out", async () => {
  const { repo, agent, admin } = await start();
  const detail = `psql -c '<b>x</b>'\n\`\`\`\n${"y".repeat(9000)}\u202E\u200B\0\u00A0the-end`;
  const request = await agent.ask({ ...MIGRATE, detail }, "**my-reason** @admin");
  const { text, html } = await admin.page(request);
  expect(text).toContain(`<b>x</b>' \`\`\` ${"y".repeat(9000)}⟨U+202E⟩⟨U+200B⟩⟨U+0000⟩⟨U+00A0⟩the-end`);
  expect(text).toContain("**my-reason** @admin");
  expect(html).not.toContain("<b>x");
  expect(text).not.toContain("/kotharo");

  const forReader = await (await personIn(repo, "reader")).page(request);
  expect(forReader.text).toContain("Run a migration");
  expect(JSON.stringify([forReader.html, request, await repo.ledger()])).not.toMatch(/psql|my-reason/);
  expect(await repo.issues()).toEqual([]);
});

test("a denial reaches the agent, and neither asking again nor withdrawing sheds it", async () => {
  const { repo, agent, admin } = await start();
  const request = await agent.ask(MIGRATE);
  expect((await (await agentIn(repo, "writer2")).withdraw(request)).refused).toContain("Only the person who asked");
  await admin.deny(request, "Back up *first*");
  const denied = { id: request.id, state: "denied", reason: 'Denied by admin: "Back up *first*".' };
  expect(await agent.ask(MIGRATE)).toMatchObject(denied);
  expect(await agent.clear(MIGRATE)).toEqual({ cleared: false, denied: true, reason: denied.reason });
  expect((await agent.withdraw(request)).refused).toContain("A denied request stays");
  await admin.revoke(request);
  expect((await agent.withdraw(request)).state).toBe("closed");
});

test("the action's approval rules apply", async () => {
  const { repo, agent, admin } = await start('[[github.approval]]\nfor = ["run-migration"]\nself = false\n');
  const request = await agent.ask(MIGRATE);
  await (await personIn(repo, "writer")).approve(request);
  expect((await agent.read(request)).state).toBe("waiting");
  await admin.approve(request);
  expect((await agent.read(request)).state).toBe("approved");
});

test("a yes is judged again when it is used", async () => {
  const { repo, agent } = await start();
  await (await personIn(repo, "writer2")).approve(await agent.ask(MIGRATE));
  await world.withWebhooks("drop", () =>
    repo.seed("main", { [SETTINGS]: '[[github.approval]]\nfor = ["run-migration"]\nrole = "admin"\n' }),
  );
  expect((await agent.clear(MIGRATE)).cleared).toBe(false);
});

test("the level allows only its own actions, and a deploy only to a dev environment", async () => {
  const { agent } = await start('[autonomy]\nlevel = "autonomous"\n');
  for (const [action, environment, allowed] of [
    ["commit", undefined, true],
    ["deploy-dev", "dev", true],
    ["deploy-dev", "production", false],
    ["deploy-dev", undefined, false],
    ["run-migration", "dev", false],
  ]) {
    const ask = { ...MIGRATE, action, environment };
    expect((await agent.clear(ask)).cleared).toBe(allowed);
    expect(await agent.ask(ask)).toMatchObject(allowed ? { id: null, state: "approved" } : { state: "waiting" });
  }
});

test("asks that race join one request, and stop at the limit", async () => {
  const { agent } = await start();
  const asks = Array.from({ length: 42 }, (_, index) => ({ ...MIGRATE, detail: `step ${index % 21}` }));
  const answers = await world.together(() => Promise.all(asks.map((ask) => agent.ask(ask))));
  expect(new Set(answers.flatMap(({ id }) => id ?? [])).size).toBe(20);
  expect(answers.flatMap(({ refused }) => refused ?? [])).toEqual(
    Array(2).fill(expect.stringContaining("20 requests")),
  );
});

test("an unused yes expires after an hour", async () => {
  const { agent, admin } = await start();
  const request = await agent.ask(MIGRATE);
  await admin.approve(request);
  expect((await admin.page(request)).html).toContain('class="state success"');
  world.advance(3601);
  const page = await admin.page(request);
  expect(page.text).toContain("Its yes was not used");
  expect(page.html).not.toContain('class="state success"');
  expect((await agent.clear(MIGRATE)).cleared).toBe(false);
  expect(await agent.ask(MIGRATE)).toMatchObject({ state: "waiting", id: expect.not.stringMatching(request.id) });
});

test("a yes to a deploy counts whether or not its environment is named, but never under weaker rules", async () => {
  const { agent, admin } = await start();
  const deploy = { kind: "local", action: "deploy-production", detail: "vercel --prod" };
  await admin.approve(await agent.ask({ ...deploy, action: "deploy-dev" }));
  expect((await agent.clear({ ...deploy, action: "deploy-dev", environment: "production" })).cleared).toBe(false);
  await admin.approve(await agent.ask(deploy));
  expect((await agent.clear({ ...deploy, environment: "production" })).cleared).toBe(true);
});
