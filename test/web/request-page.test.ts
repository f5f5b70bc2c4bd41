import { expect, test } from "vitest";
import { deploy, lastCard, standingIssue } from "../scenarios/harness/deploys.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { ask, rewrite } from "../scenarios/ref-stories.ts";
import { until } from "../until.ts";
import { agentKey, apiOf } from "./agent.ts";
import { Client, linkIn } from "./client.ts";

const world = useWorld();
const signedIn = (login: string) => new Client(world.app).signIn(login);

test("the page shows the files, the description, the other checks and the agent's reason, or does without", async () => {
  const repo = await world.repo({ files: { "old.txt": "a\nb\n" } });
  const files = { "src/cart.ts": "1\n2\n3\n", "old.txt": null };
  const pr = await repo.agentBot.openPull({ files, body: "Adds a <b>cart</b>.\r\n[Approve](https://other.example)" });
  await repo.agentBot.ok("POST", "check-runs", { name: "unit", head_sha: pr.head, conclusion: "failure" });
  await repo.agentBot.ok("POST", "check-runs", { name: "e2e", head_sha: pr.head, status: "in_progress" });
  await repo.agentBot.ok("POST", `statuses/${pr.head}`, { context: "lint", state: "success" });
  const ask = { ask: { kind: "merge", pull: pr.number }, why: "The release is today" };
  await apiOf(world, await agentKey(world, "writer"))("POST", `/repos/${repo.fullName}/requests`, ask);
  await world.settle();
  const path = linkIn(await repo.card(pr));
  const writer = await signedIn("writer");

  const { text, html, headers } = await writer.send(path);
  expect(text).toMatch(/2 changed files \+3 −2.*old.txt deleted \+0 −2.*src\/cart.ts new \+3 −0/);
  expect(text).toContain("Adds a <b>cart</b>. [Approve](https://other.example)");
  expect(html).not.toContain('href="https://other.example');
  expect(text).toMatch(/Other checks: 1 failed, 1 running, 1 passed ?unit ?e2e ?lint/);
  expect(text).toContain("The agent's own words, which nobody has checked: The release is today");

  const again = { headers: { "if-none-match": headers.get("etag") ?? "" } };
  const stranger = await (await signedIn("stranger")).send(path, again);
  expect([stranger.status, stranger.headers.get("etag")]).toEqual([404, null]);

  // The tag changes each minute, hence the loop.
  await until(async () => {
    const tag = (await writer.send(path)).headers.get("etag") ?? "";
    world.clearCalls();
    return (await writer.send(path, { headers: { "if-none-match": tag } })).status === 304;
  });
  expect(world.calls()).toEqual([]);

  await world.faults({ errorRate: 1 });
  const during = await writer.send(path);
  expect(during.text).toMatch(/GitHub did not give the description, the other checks or the files.*Approve/);
  writer.patient = false;
  expect((await writer.answer(path, { says: "no" })).text).toContain("GitHub has not taken it yet");
  await world.heal();
  await repo.agentBot.pushTo(pr, { "late.txt": "late" });
  const after = await writer.send(path, again);
  expect(after.text).toMatch(/Denied by writer.*3 changed files/);
  expect(after.text).not.toContain("The release is today");
});

test("a page says that GitHub has not taken an answer for as long as the check is not written", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  const path = linkIn(await repo.card(pr));
  const [writer, reader] = [await signedIn("writer"), await signedIn("reader")];
  writer.patient = false;
  for (const [says, state, conclusion] of [
    ["yes", "Approved", "success"],
    ["no", "Denied", "failure"],
  ]) {
    await world.faults({ rules: [{ method: "POST", path: "check-runs$", status: 502 }] });
    const { text } = await writer.answer(path, { says });
    expect(text).toMatch(/Your answer is saved, but GitHub has not taken it yet.*Waiting for GitHub/);
    expect(text).not.toContain("counts");
    expect((await reader.send(path)).text).toContain("The verdict is saved, but GitHub has not taken it yet");
    await world.heal();
    await until(async () => !(await writer.send(path)).text.includes("Waiting for GitHub"));
    expect([(await writer.send(path)).text, (await repo.check(pr)).conclusion]).toEqual([
      expect.stringContaining(state),
      conclusion,
    ]);
  }
});

test("a form that is sent twice is one answer, and the address of an old answer shows the current state", async () => {
  const repo = await world.repo();
  const path = linkIn(await repo.card(await repo.agentBot.openPull()));
  const writer = await signedIn("writer");
  const addresses: string[] = [];
  for (const [once, says] of ["yes", "revoke", "yes", "no", "revoke", "yes"].entries()) {
    const { token = "" } = await writer.send(path);
    const send = () =>
      writer.send(path, {
        method: "POST",
        body: new URLSearchParams({ csrf: writer.csrf, token, says, once: String(once) }),
      });
    const replies = [...(await Promise.all([send(), send()])), await send()];
    expect(replies.map(({ status }) => status)).toEqual([303, 303, 303]);
    addresses.push(replies[0].location);
  }
  const events = (await repo.ledger()).map(({ event }) => event);
  expect(events.filter((event) => /approved|denied|refused/.test(event))).toEqual([
    "approved",
    "approved",
    "denied",
    "approved",
  ]);
  for (const address of addresses.slice(0, -1)) {
    const { text } = await writer.send(address);
    expect(text).toContain("Approved");
    expect(text).not.toMatch(/was not taken|Your (yes|denial)|That answer/);
  }
});

test("an old page takes back a yes, but lifts no denial", async () => {
  const repo = await world.repo({ files: { ".claude/kotharo.toml": '[autonomy]\nlevel = "guided"\n' } });
  const pr = await repo.agentBot.openPull({ branch: "fix/typo" });
  const path = linkIn(await repo.card(pr));
  const admin = await signedIn("admin");
  const { token, text } = await admin.answer(path, { says: "yes" });
  expect(text).toContain("Each yes passes the next one.");
  expect(await repo.card(pr)).toContain("add `all`");
  await repo.agentBot.pushTo(pr, { "late.txt": "late" });
  await repo.writer.comment(pr, "/kotharo deny");

  expect((await admin.post(path, { says: "revoke", token, whose: "writer" })).status).toBe(409);
  const page = await admin.post(path, { says: "revoke", token, whose: "admin" });
  expect(page.text).toMatch(/That answer no longer counts.*Denied by writer.*admin revoked it/);
});

test("a listed agent is offered no answer, and a deploy's page warns that a denial is final", async () => {
  const files = { ".claude/kotharo.toml": '[github]\nagents = ["Writer2"]\n' };
  const repo = await world.repo({ files, environments: ["production"] });
  await deploy(world, repo, "production");
  const path = `/requests/${(await lastCard(repo, await standingIssue(repo, "production"))).id}`;
  expect((await (await signedIn("admin")).send(path)).text).toContain("A denial is final. It stops the deployment");
  const agent = await (await signedIn("writer2")).send(path);
  expect(agent.text).toContain("github.agents lists this account as an agent");
  expect(agent.html).not.toContain('name="says"');
});

test("Undo is for writers, asks once, and in a frozen repo takes an admin's tick", async () => {
  const repo = await world.repo();
  const { old } = await rewrite(repo);
  const deletion = await ask(repo, "delete branch topic");
  const undo = `/requests/${deletion.id}/undo`;
  const [admin, reader] = [await signedIn("admin"), await signedIn("reader")];
  await admin.send("/passkeys");
  expect((await admin.post(undo)).status).toBe(409);
  await deletion.approve(repo.writer);
  expect((await reader.send(`/requests/${deletion.id}`)).text).not.toContain("Undo");
  expect((await reader.post(undo)).status).toBe(403);

  await repo.admin.comment(deletion.thread, "/kotharo freeze");
  const [first, second] = [await admin.post(undo), await admin.post(undo)];
  const path = linkIn(first.html);
  expect(linkIn(second.html)).toBe(path);
  expect(first.html).toContain('type="checkbox" name="item" value="freeze"');
  await world.step(() => admin.answer(path, { says: "yes", covers: "next", item: "freeze" }));
  expect(repo.tip("topic")).toBe(old);
  expect((await admin.post(undo)).text).toMatch(/No request was made: branch "topic" is at "\w+" already/);
});
