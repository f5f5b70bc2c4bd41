import { expect, test } from "vitest";
import { cardsOf, deleteIssue, entries, lastCard } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld({ env: { KOTHARO_OBSERVE: "watched-*" } });
const WORDS = "did to this issue";

async function withIssue(fields = {}) {
  const repo = await world.repo(fields);
  const issue = await repo.writer.openIssue({ title: "Refunds", body: "Step one\nStep two" });
  const path = `issues/${issue.number}`;
  return {
    repo,
    issue,
    edit: (actor, body) => actor.ok("PATCH", path, body),
    read: () => repo.admin.ok("GET", path),
    card: () => lastCard(repo, issue, WORDS),
    cards: () => cardsOf(repo, issue, WORDS),
  };
}

test("an agent's edits gather on one card, and a yes keeps them", async () => {
  const { repo, issue, edit, read, card, cards } = await withIssue();
  await edit(repo.agentBot, { title: "Refunds for @admin" });
  await edit(repo.agentBot, { body: "Step one\nStep three" });
  expect(await cards()).toHaveLength(1);
  const { id, text } = await card();
  expect(text).toContain("from `Refunds` to `Refunds for @admin`");
  expect(text).toContain("- Step two\n+ Step three");

  await repo.agentBot.comment(issue, `/kotharo approve ${id}`);
  expect((await card()).heading).toContain("Waiting");
  await repo.writer.comment(issue, `/kotharo approve ${id}`);
  expect((await card()).heading).toContain("Approved");
  expect((await read()).title).toBe("Refunds for @admin");
  expect(await entries(repo, "done")).toMatchObject([{ action: "change-ticket" }]);
});

test("a denial undoes every kind of change, through failing writes, and the undo asks nothing", async () => {
  const { repo, issue, edit, read, card, cards } = await withIssue();
  const [one, two] = [
    await repo.admin.ok("POST", "milestones", { title: "1.0" }),
    await repo.admin.ok("POST", "milestones", { title: "2.0" }),
  ];
  await edit(repo.writer, { assignees: ["writer"], milestone: one.number });
  await edit(repo.agentBot, {
    title: "Other",
    body: "Nothing",
    assignees: ["writer2"],
    milestone: two.number,
    state: "closed",
  });
  await world.faults({ rules: [{ method: "PATCH", path: "issues/\\d+$", status: 502, count: 2, after: true }] });
  await repo.maintainer.comment(issue, "/kotharo deny");
  expect(await read()).toMatchObject({
    title: "Refunds",
    body: "Step one\nStep two",
    state: "open",
    assignees: [{ login: "writer" }],
    milestone: { number: one.number },
  });
  expect(await cards()).toHaveLength(1);
  expect((await card()).text).not.toContain("Left alone");
});

test.each(["deliver", "drop"])("a denial leaves a person's later edit alone (its webhook: %s)", async (webhooks) => {
  const { repo, issue, edit, read, card } = await withIssue();
  await edit(repo.agentBot, { title: "Agent's", body: "Agent's" });
  const later = () => edit(repo.writer2, { title: "Mine" });
  await (webhooks === "drop" ? world.withWebhooks("drop", later) : later());
  await repo.maintainer.comment(issue, "/kotharo deny");
  expect(await read()).toMatchObject({ title: "Mine", body: "Step one\nStep two" });
  expect((await card()).text).toMatch(/Undone: the description.*Left alone.*the title/);
});

test("an undo that GitHub refuses for good ends the request, and says what to do by hand", async () => {
  const { repo, issue, edit, card } = await withIssue();
  await edit(repo.agentBot, { title: "Agent's" });
  await world.faults({ rules: [{ method: "PATCH", path: "issues/\\d+$", status: 403, message: "Forbidden" }] });
  await repo.maintainer.comment(issue, "/kotharo deny");
  expect((await card()).text).toContain("cannot undo the title, so do that by hand");
});

test("an issue that a person closed again after the agent stays closed", async () => {
  const { repo, issue, edit, read } = await withIssue();
  await edit(repo.agentBot, { state: "closed" });
  await edit(repo.writer, { state: "open" });
  await edit(repo.writer, { state: "closed" });
  await repo.maintainer.comment(issue, "/kotharo deny");
  expect((await read()).state).toBe("closed");
});

test("an edit after a yes gets a new card, whose denial goes back only to what was approved", async () => {
  const { repo, issue, edit, read, card, cards } = await withIssue();
  await edit(repo.agentBot, { title: "Approved title" });
  await repo.writer.comment(issue, `/kotharo approve ${(await card()).id}`);
  await edit(repo.agentBot, { title: "Later title" });
  expect(await cards()).toHaveLength(2);
  await repo.writer.comment(issue, "/kotharo deny");
  expect((await read()).title).toBe("Approved title");
});

test("a yes does not cover an edit that its card had not shown", async () => {
  const { repo, issue, edit, card } = await withIssue();
  await edit(repo.agentBot, { title: "Harmless" });
  const { id } = await card();
  await world.withWebhooks("hold", async () => {
    await edit(repo.agentBot, { body: "Sneaked in" });
    await repo.writer.comment(issue, `/kotharo approve ${id}`);
    await world.advance(2);
  });
  const { heading, text } = await card();
  expect(heading).toContain("Waiting");
  expect(text).toContain("Sneaked in");
});

test.each(["agentBot", "writerViaAgent"])("an issue opened by %s is closed as not planned on a denial", async (who) => {
  const { repo } = await withIssue();
  const issue = await repo[who].openIssue({ title: "Rewrite it all" });
  await repo.maintainer.comment(issue, "/kotharo deny");
  expect(await repo.admin.ok("GET", `issues/${issue.number}`)).toMatchObject({
    state: "closed",
    state_reason: "not_planned",
  });
});

test("a listed account is an agent, and another bot is not", async () => {
  const { repo, edit, cards } = await withIssue({
    files: { ".claude/kotharo.toml": '[github]\nagents = ["writer2"]\n' },
  });
  await edit(await repo.bot("stale"), { state: "closed" });
  expect(await cards()).toEqual([]);
  await edit(repo.writer2, { state: "open" });
  expect(await cards()).toHaveLength(1);
});

test("what people do to issues costs no call, even while a card waits", async () => {
  const { repo, edit } = await withIssue();
  await edit(repo.agentBot, { title: "Agent's" });
  await world.clearCalls();
  await repo.writer.openIssue({ title: "Another" });
  await edit(repo.writer, { title: "Mine", body: "Mine", assignees: ["writer2"] });
  expect(await world.calls()).toEqual([]);
});

test("an issue that an agent deletes is reported as a breach", async () => {
  const { repo, issue } = await withIssue();
  await deleteIssue(repo.agentBot, issue);
  expect(await entries(repo, "breach")).toMatchObject([
    { action: "change-ticket", detail: expect.stringContaining("deleted `Refunds`") },
  ]);
});

test("an observed repo only records", async () => {
  const { repo, edit, cards } = await withIssue({ name: "watched-tickets" });
  await edit(repo.agentBot, { title: "Agent's" });
  expect(await cards()).toEqual([]);
  expect(await entries(repo, "observed")).toMatchObject([{ action: "change-ticket", actor: "claude[bot]" }]);
});
