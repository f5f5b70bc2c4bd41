import { expect, test } from "vitest";
import { deploy, deployWithYes } from "../scenarios/harness/deploys.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { ask, rewrite, SETTINGS } from "../scenarios/ref-stories.ts";
import { agentKey, apiOf, inStore } from "./agent.ts";
import { Client, linkIn } from "./client.ts";

const world = useWorld();
const signedIn = (login: string) => new Client(world.app).signIn(login);

/** The inbox's rows of one repo, oldest first. */
async function rowsOf(client: Client, repo: { fullName: string }) {
  const rows = (await client.send("/")).html.split('<li id="request-').slice(1);
  return rows
    .map((html) => ({
      id: html.slice(0, 12),
      tick: html.includes('type="checkbox"'),
      labels: [...html.matchAll(/class="label \w+">([^<]*)/g)].map(([, text]) => text?.replace(/ for .*/, "")),
      text: html.replace(/<[^>]*>/g, ""),
    }))
    .filter(({ text }) => new RegExp(`${repo.fullName} [#·]`).test(text));
}

const row = (tick: boolean, labels: string[], text = "") => ({ tick, labels, text: expect.stringContaining(text) });

test("a pull request's row shows its dangers, also those that others must release, and only a harmless one has a box", async () => {
  const rules =
    '[autonomy]\nlevel = "balanced"\n[[github.approval]]\nfor = ["pass-risk-gate", "run-migration"]\nfrom = ["admin"]\n';
  const repo = await world.repo({ files: { [SETTINGS]: rules } });
  const open = async (options = {}) => {
    world.advance(2);
    return repo.agentBot.openPull(options);
  };
  const plain = await open();
  await open({ draft: true });
  await open({ labels: ["risk:billing", "risk:privacy"] });
  await open({ files: { "db/migrations/1.sql": "drop table users" } });
  await open({ files: { [SETTINGS]: "" } });
  await open({ files: { [SETTINGS]: `${rules}proof = "passkey"\n` } });
  const changed = await open();
  await repo.writer.comment(changed, `/kotharo approve ${changed.head}`);
  await repo.agentBot.pushTo(changed, { "late.txt": "late" });
  const reviewed = await open();
  await repo.writer.review(reviewed, "APPROVE");
  await repo.agentBot.pushTo(reviewed, { "late.txt": "late" });
  const api = apiOf(world, await agentKey(world, "writer"));
  await api("POST", `/repos/${repo.fullName}/requests`, { ask: { kind: "merge", pull: plain.number } });
  await world.settle();

  const writer = await signedIn("writer");
  const rows = await rowsOf(writer, repo);
  expect(rows).toMatchObject([
    row(true, ["Agent blocked"]),
    row(false, ["Draft"]),
    row(false, []),
    row(false, [], "db/migrations/1.sql (needs someone else)"),
    row(false, ["Loosens settings"]),
    row(false, ["Changes settings"]),
    row(false, ["Changed since your yes"]),
    row(false, ["Changed since your yes"]),
  ]);
  expect(rows[2]?.text).toMatch(/risk:billing.*\(needs someone else\).*risk:privacy.*\(needs someone else\)/);
  expect((await rowsOf(await signedIn("writer2"), repo)).at(-1)).toMatchObject(row(true, []));

  // As an earlier release stored it.
  await inStore(world, async ({ db }) => {
    const id = rows[0]?.id ?? "";
    const stored = await db.selectFrom("requests").select("decision").where("id", "=", id).executeTakeFirstOrThrow();
    const decision = JSON.stringify({ ...JSON.parse(stored.decision ?? ""), dangers: undefined, waiter: undefined });
    await db.updateTable("requests").set({ decision }).where("id", "=", id).execute();
  });
  expect((await rowsOf(writer, repo))[0]).toMatchObject(row(false, ["Open to review"]));
});

test("rows of ref changes, deploys and an agent's commands show what would be lost, and who is blocked", async () => {
  const repo = await world.repo({ environments: ["production", "staging"] });
  const first = repo.tip("main") ?? "";
  await repo.seed("before", first);
  await repo.seed("spare", first);
  await repo.land({ "new.txt": "new" });
  await deployWithYes(world, repo, "production");
  const { next } = await rewrite(repo);
  const api = apiOf(world, await agentKey(world, "writer"));
  const local = { kind: "local", action: "install-dependency", detail: "npm i left-pad" };
  for (const step of [
    () => ask(repo, `force-push topic ${next} --no-backup`),
    () => ask(repo, "delete branch spare"),
    () => deploy(world, repo, "production", { ref: "before" }),
    () => deploy(world, repo, "staging"),
    () => api("POST", `/repos/${repo.fullName}/requests`, { ask: local }),
  ]) {
    world.advance(2);
    await world.step<unknown>(step);
  }
  expect(await rowsOf(await signedIn("admin"), repo)).toMatchObject([
    row(false, ["Cannot be undone", "Loses commits"], "Drop 1 commit by writer2"),
    row(true, []),
    row(false, ["Rollback", "Production", "Job blocked"]),
    row(true, ["Job blocked"]),
    row(false, ["Open to read the command", "Agent blocked"]),
  ]);
});

test("a listed agent is offered nothing, and a poll costs no call and is a 304 until something changes", async () => {
  const repo = await world.repo({ files: { [SETTINGS]: '[github]\nagents = ["Writer2"]\n' } });
  const pr = await repo.agentBot.openPull();
  expect(await rowsOf(await signedIn("writer2"), repo)).toEqual([]);

  const writer = await signedIn("writer");
  const poll = async (etag: string) => (await writer.send("/", { headers: { "if-none-match": etag } })).status;
  const etag = async () => (await writer.send("/")).headers.get("etag") ?? "";
  world.clearCalls();
  // A new minute may begin during one of the two.
  expect([await poll(await etag()), await poll(await etag())]).toContain(304);
  expect(world.calls()).toEqual([]);
  const before = await etag();
  await repo.writer.label(pr, "risk:billing");
  expect(await poll(before)).toBe(200);
  await writer.answer(linkIn(await repo.card(pr)), { says: "no" });
  expect(await rowsOf(writer, repo)).toEqual([]);
});

test("open breaches come first, for writers only", async () => {
  const repo = await world.repo({ plan: "free" });
  await repo.writer.push("topic", { "work.txt": "work" });
  await repo.writer.push("topic", null);
  const { text, html } = await (await signedIn("admin")).send("/");
  expect(text).toMatch(/1 open breach .*deleted branch topic.*Restore .*\d+ requests/);
  expect(html).toMatch(/action="\/breaches\/\w+\/restore"/);
  expect((await (await signedIn("reader")).send("/")).text).not.toContain("breach");
});

test("an empty list gives the real reason: no access, no write access, or a suspension", async () => {
  const [stranger, reader, admin] = [await signedIn("stranger"), await signedIn("reader"), await signedIn("admin")];
  expect((await reader.send("/")).text).toContain("You can read, but not answer");
  await world.step(() => world.control("POST", "installation", { action: "suspend" }));
  for (const path of ["/", "/repos", "/ledger"]) {
    expect((await stranger.send(path)).text).toContain("You have access to none of Kotharo's repos");
    const { text } = await admin.send(path);
    expect(text).toContain("Kotharo is suspended in acme.");
    expect(text).not.toMatch(/Nothing waits|fewer filters/);
  }
  await world.step(() => world.control("POST", "installation", { action: "unsuspend" }));
  expect((await admin.send("/")).text).not.toContain("suspended");
});
