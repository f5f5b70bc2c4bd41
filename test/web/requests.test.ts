import { expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { Client, linkIn } from "./client.ts";

const world = useWorld();
const signedIn = (login: string) => new Client(world.app).signIn(login);

async function waiting(settings = "", options = {}) {
  const repo = await world.repo({ files: { ".claude/kotharo.toml": settings } });
  const pr = await repo.agentBot.openPull(options);
  const conclusion = async () => {
    await world.settle();
    return (await repo.check(pr)).conclusion;
  };
  return { repo, pr, conclusion, path: linkIn(await repo.card(pr)) };
}

test("the page shows each rule with its origin, and why an answer did not count", async () => {
  const { repo, pr, path } = await waiting('[[github.approval]]\nfrom = ["@acme/platform"]\n', {
    title: "Add a basket",
  });
  await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
  expect((await repo.check(pr)).details_url).toContain(path);

  const { text } = await (await signedIn("writer")).send(path);
  expect(text).toContain("Add a basket");
  expect(text).toContain("Needs @acme/platform · set in .claude/kotharo.toml:1");
  expect(text).toContain("Does not count: the approval rule names other people");
  expect(text).toContain("A yes from you would not help");
  expect((await (await signedIn("maintainer")).send(path)).html).toContain(">Approve</button>");
});

test("a yes from the page counts, posts no comment, and can be taken back", async () => {
  const { repo, pr, path, conclusion } = await waiting();
  const writer = await signedIn("writer");
  expect((await writer.answer(path, { says: "yes" })).text).toMatch(/Your yes counts.*Take back my yes/);
  expect(await conclusion()).toBe("success");
  expect(await repo.replies(pr)).toEqual([]);
  expect((await writer.answer(path, { says: "revoke" })).text).toContain("That answer no longer counts.");
  expect(await conclusion()).toBe("action_required");
});

test("a yes is taken back even after a change that the app had not heard of", async () => {
  const { repo, pr, path } = await waiting();
  const writer = await signedIn("writer");
  await writer.answer(path, { says: "yes" });
  await world.settle();
  await world.withWebhooks("drop", () => repo.writer.label(pr, "risk:billing"));
  expect((await writer.answer(path, { says: "revoke" })).text).toMatch(/That answer no longer counts.*revoked it/);
});

test("a denial shows its reason as text, and its author can lift it", async () => {
  const { path, conclusion } = await waiting();
  const writer = await signedIn("writer");
  const page = await writer.answer(path, { says: "no", reason: "<b>not</b> today" });
  expect(page.text).toMatch(/Lift my denial.*said no: <b>not<\/b> today/);
  expect(await conclusion()).toBe("failure");
  const other = (await (await signedIn("writer2")).send(path)).text;
  expect(other).toMatch(/Denied by writer: <b>not<\/b> today.*Your answer/);
  expect(other).not.toContain("Lift");
  await writer.answer(path, { says: "revoke", whose: "writer" });
  expect(await conclusion()).toBe("action_required");
});

test("a reader sees the page but cannot answer, and loses it with their access", async () => {
  const { repo, path } = await waiting();
  const reader = await signedIn("reader");
  expect((await reader.send(path)).text).toContain("Only someone with write access");
  expect((await reader.post(path, { says: "no" })).status).toBe(403);
  await repo.admin.ok("DELETE", "collaborators/reader");
  expect((await reader.send(path)).status).toBe(404);
});

test("a yes for a head that was replaced is refused, also when the push's webhook is lost", async () => {
  const { repo, pr, path, conclusion } = await waiting();
  const writer = await signedIn("writer");
  const { token } = await writer.send(path);
  await world.withWebhooks("drop", () => repo.agentBot.pushTo(pr, { "late.txt": "late" }));

  const unaware = await writer.post(path, { says: "yes", token });
  expect(unaware.text).toContain("Your yes does not count: what it asks has changed");
  expect(unaware.text).toContain(pr.head.slice(0, 12));
  expect(await writer.post(path, { says: "yes", token })).toMatchObject({
    status: 409,
    text: expect.stringContaining("The request changed"),
  });
  expect(await conclusion()).toBe("action_required");
});

test("a risk gate is released only by its own tick", async () => {
  const { path, conclusion } = await waiting("", { labels: ["risk:billing"] });
  const writer = await signedIn("writer");
  const page = await writer.answer(path, { says: "yes", covers: "all" });
  expect(page.text).toContain("Your yes counts. It still needs another yes, to risk:billing.");
  expect(page.text.match(/Needs anyone with write access/g)).toHaveLength(1);
  expect((await writer.answer(path, { says: "yes", covers: "ticked" })).status).toBe(400);
  expect(await conclusion()).toBe("action_required");
  await writer.answer(path, { says: "yes", covers: "ticked", item: "risk:billing" });
  expect(await conclusion()).toBe("success");
});

test("a form that is sent twice passes one stop, not two", async () => {
  const { path, conclusion } = await waiting('[autonomy]\nlevel = "guided"\n', { branch: "fix/typo" });
  const writer = await signedIn("writer");
  const { token, text } = await writer.send(path);
  expect(text).toContain("Approve plan");
  await writer.post(path, { says: "yes", token });
  expect(await writer.post(path, { says: "yes", token })).toMatchObject({
    status: 409,
    text: expect.stringContaining("Approve ship"),
  });
  await writer.answer(path, { says: "yes", covers: "all" });
  expect(await conclusion()).toBe("success");
});

test("an answer given during an outage is kept, and counts afterwards", async () => {
  const { path, conclusion } = await waiting();
  const writer = await signedIn("writer");
  writer.patient = false;
  await world.faults({ rules: [{ path: "graphql", status: 502 }] });
  expect((await writer.answer(path, { says: "yes" })).text).toContain("still being worked on");
  await world.heal();
  expect(await conclusion()).toBe("success");
});

test("the page of a merged pull request says so and takes no answer", async () => {
  const { repo, pr, path } = await waiting();
  const writer = await signedIn("writer");
  await writer.answer(path, { says: "yes" });
  await world.settle();
  await repo.writer.merge(pr);
  const page = await writer.post(path, { says: "no" });
  expect(page).toMatchObject({ status: 409, text: expect.stringMatching(/It has ended.*Merged/) });
  expect(page.text).not.toContain("Your answer");
});
