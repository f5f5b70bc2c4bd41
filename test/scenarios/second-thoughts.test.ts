import { expect, test } from "vitest";
import { until } from "../until.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();

async function waiting(settings = "") {
  const repo = await world.repo({ files: { ".claude/kotharo.toml": settings } });
  const pr = await repo.agentBot.openPull();
  return { ...repo, repo, pr, state: async () => (await repo.check(pr)).conclusion };
}

test("lifting a denial does not bring back its author's earlier yes", async () => {
  const { repo, pr, admin, writer, state } = await waiting();
  await writer.comment(pr, "/kotharo approve");
  await writer.comment(pr, "/kotharo deny I missed something");
  await admin.comment(pr, "/kotharo revoke writer");
  expect(await state()).toBe("action_required");
  expect(await repo.card(pr)).toContain("they said no afterwards");
});

test("dismissing a request for changes does not bring back its author's earlier yes", async () => {
  const { pr, writer, writer2, state } = await waiting();
  await writer.comment(pr, "/kotharo approve");
  await writer2.dismiss(pr, await writer.review(pr, "REQUEST_CHANGES"));
  expect(await state()).toBe("action_required");
});

test("a yes given after requesting changes counts once that review is dismissed", async () => {
  const { pr, writer, state } = await waiting();
  const review = await writer.review(pr, "REQUEST_CHANGES");
  await writer.comment(pr, "/kotharo approve");
  await writer.dismiss(pr, review);
  expect(await state()).toBe("success");
});

test("one reviewer can walk through the stops with reviews alone, and loses them all with the last", async () => {
  const { repo, pr, admin, writer, state } = await waiting(
    '[github.stops]\nfeature = ["plan"]\nticket = ["plan"]\nfix = ["plan"]',
  );
  await writer.review(pr, "APPROVE");
  expect(await state()).toBe("action_required");
  const last = await writer.review(pr, "APPROVE");
  expect(await state()).toBe("success");
  await admin.dismiss(pr, last);
  expect(await repo.card(pr)).toContain("⬜ `plan`");
});

test("two people who say yes to one stop at once do not pass the merge", async () => {
  const { repo, pr, writer, writer2, state } = await waiting('[github.stops]\nfeature = ["plan"]\nticket = ["plan"]');
  await world.withWebhooks("hold", async () => {
    for (const person of [writer, writer2]) await person.comment(pr, "/kotharo approve");
  });
  expect(await state()).toBe("action_required");
  expect(await repo.card(pr)).toContain("plan? · yes from **writer** and **writer2**");
  await writer2.comment(pr, "/kotharo approve");
  expect(await state()).toBe("success");
});

test("a command in the text of a review gets a reply, unless the review says the same", async () => {
  const { repo, pr, writer, state } = await waiting();
  await writer.review(pr, "COMMENT", "/kotharo approve");
  expect(await state()).toBe("action_required");
  await writer.review(pr, "APPROVE", "/kotharo approve");
  expect(await state()).toBe("success");
  expect(await repo.replies(pr)).toEqual([expect.stringContaining("in the text of a review")]);

  await writer.label(pr, "risk:billing");
  await writer.review(pr, "APPROVE", "/kotharo approve risk:billing");
  expect(await state()).toBe("action_required");
  expect(await repo.replies(pr)).toHaveLength(2);
});

test("a denial that has to wait for another request to be readable still takes the pass away", async () => {
  const { repo, pr, writer, state } = await waiting();
  await writer.comment(pr, "/kotharo approve");
  await repo.seed("unreadable", { "old.txt": "old" });
  await writer.comment(pr, "/kotharo delete branch unreadable");
  await world.together(async () => {
    await world.faults({ rules: [{ method: "GET", path: "unreadable" }] });
    await writer.comment(pr, "/kotharo deny");
    await until(async () => (await state()) !== "success");
    await world.heal();
  });
  expect(await state()).toBe("failure");
});

test("an admin can repair a rule that names the team of another org", async () => {
  const { repo, admin, agentBot } = await waiting('[[github.approval]]\nfrom = ["@elsewhere/platform"]');
  const repair = await agentBot.openPull({ files: { ".claude/kotharo.toml": "" } });
  await admin.comment(repair, "/kotharo approve");
  expect((await repo.check(repair)).conclusion).toBe("success");
  expect(world.calls().filter(({ path }) => path.startsWith("/orgs/elsewhere"))).toEqual([]);
});

test("a risk label that ends in a full stop can be released with the card's command", async () => {
  const { repo, pr, writer, state } = await waiting();
  await writer.label(pr, "risk: billing etc.");
  await writer.comment(pr, ((await repo.card(pr)).match(/^\/kotharo approve.*$/gm) ?? []).join("\n"));
  expect(await state()).toBe("success");
});
