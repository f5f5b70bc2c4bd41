import { useWorld } from "./harness/use-world.ts";

const world = useWorld();

async function waiting(rule = "", options = {}) {
  const repo = await world.repo({ files: { ".claude/kotharo.toml": rule }, ...options });
  const pr = await repo.agentBot.openPull();
  return { ...repo, repo, pr, state: async () => (await repo.check(pr)).conclusion };
}

test.each([
  ["an agent's app", "agentBot", /comes from a bot/],
  ["an agent with a person's app token", "writerViaAgent", /an app wrote it with their token/],
  ["a reader", "reader", /write access/],
  ["a stranger on a public repo", "stranger", /write access/],
  ["a listed agent", "writer2", /`github.agents` lists this account/],
])("the yes of %s is refused, with one reply that says why and what to do", async (_, who, why) => {
  const { repo, pr, state } = await waiting('[github]\nagents = ["Writer2"]', { public: true });
  await repo[who].comment(pr, "/kotharo approve");
  expect(await state()).toBe("action_required");
  const replies = await repo.replies(pr);
  expect(replies).toEqual([expect.stringMatching(why)]);
  expect(replies[0]).toContain("Who can answer");
});

test.each([
  ["a bot, whose login then has no suffix,", "agentBot"],
  ["an app with a person's token", "writerViaAgent"],
])("%s is refused when its webhook is lost too", async (_, who) => {
  const { repo, pr, writer, state } = await waiting();
  await world.withWebhooks("drop", () => repo[who].comment(pr, `/kotharo approve ${pr.head}`));
  await writer.comment(pr, "/kotharo recheck");
  expect(await state()).toBe("action_required");
  expect(await repo.replies(pr)).toEqual([expect.stringContaining("does not count")]);
});

test("an old comment edited into the command does not count, even if its first webhook was lost", async () => {
  const { repo, pr, admin, writer, state } = await waiting();
  const comment = await world.withWebhooks("drop", () => admin.comment(pr, "I will look tomorrow"));
  await writer.editComment(comment, "/kotharo approve");
  await writer.comment(pr, "/kotharo recheck");
  expect(await state()).toBe("action_required");
  expect(await repo.replies(pr)).toEqual([expect.stringContaining("an edit never makes a command")]);
});

test.each([
  ["edited", (who, comment) => who.editComment(comment, "/kotharo approve\n\nWith a remark")],
  ["deleted", (who, comment) => who.deleteComment(comment)],
])("a yes that is %s is withdrawn, and redelivery does not bring it back", async (how, change) => {
  const { repo, pr, writer, state } = await waiting();
  const comment = await writer.comment(pr, "/kotharo approve");
  await world.redeliver("issue_comment");
  await change(writer, comment);
  await world.redeliver("issue_comment");
  expect(await state()).toBe("action_required");
  expect(await repo.card(pr)).toContain(`its comment was ${how}`);
  expect((await repo.ledger()).filter(({ event }) => event === "approved")).toHaveLength(1);
});

test("a command in a fence or a quote is ignored, and one that starts an email counts", async () => {
  const { repo, pr, writer, state } = await waiting();
  await writer.comment(pr, "```\n/kotharo approve\n```\n> /kotharo approve");
  expect([await state(), await repo.replies(pr)]).toEqual(["action_required", []]);
  await writer.comment(pr, "/Kotharo:Approve\r\n\r\nOn Friday, Kotharo wrote:\r\n> /kotharo deny\r\n");
  expect(await state()).toBe("success");
});

test("one person is one vote however often they approve, and none after requesting changes", async () => {
  const { pr, writer, writer2, state } = await waiting("[[github.approval]]\ncount = 2");
  await writer.review(pr, "APPROVE");
  await writer.review(pr, "APPROVE");
  await writer.comment(pr, "/kotharo approve");
  expect(await state()).toBe("action_required");
  await writer2.review(pr, "APPROVE");
  expect(await state()).toBe("success");
  await writer2.review(pr, "REQUEST_CHANGES", "No");
  expect(await state()).toBe("failure");
  await writer2.review(pr, "APPROVE");
  expect(await state()).toBe("success");
});

test("a dismissed review neither approves nor denies", async () => {
  const { pr, writer, admin, state } = await waiting();
  for (const event of ["APPROVE", "REQUEST_CHANGES"]) {
    await admin.dismiss(pr, await writer.review(pr, event, "Because"));
    expect(await state()).toBe("action_required");
  }
});

test("the review of someone who pushed is no yes, even if the push's webhook was lost", async () => {
  const { repo, pr, writer, state } = await waiting();
  await world.withWebhooks("drop", () => writer.pushTo(pr, { "mine.txt": "mine" }));
  await writer.review(pr, "APPROVE");
  expect(await state()).toBe("action_required");
  expect(await repo.replies(pr)).toEqual([expect.stringContaining("pushed to this pull request")]);
});

test("a review whose webhook was lost counts only if the head has stayed", async () => {
  const { repo, pr, writer, admin, agentBot, state } = await waiting();
  await world.withWebhooks("drop", () => writer.review(pr, "APPROVE"));
  await admin.comment(pr, "/kotharo recheck");
  expect(await state()).toBe("success");

  const other = await agentBot.openPull();
  await world.withWebhooks("drop", () => writer.review(other, "APPROVE"));
  await agentBot.pushTo(other, { "new.txt": "new" });
  expect((await repo.check(other)).conclusion).toBe("action_required");
});

test("under proof = passkey, an admin's comment and review only get a link", async () => {
  const { repo, pr, admin, state } = await waiting('[[github.approval]]\nproof = "passkey"');
  await admin.comment(pr, `/kotharo approve ${pr.head}`);
  await admin.review(pr, "APPROVE");
  expect(await state()).toBe("action_required");
  const link = expect.stringContaining(`${world.app}/requests/`);
  expect(await repo.replies(pr)).toEqual([link, link]);
});

test("under proof = passkey, a denial needs none but lifting it does", async () => {
  const { pr, admin, state } = await waiting('[[github.approval]]\nproof = "passkey"');
  await admin.comment(pr, "/kotharo deny");
  await admin.comment(pr, "/kotharo revoke");
  expect(await state()).toBe("failure");
});

test("a team's rule, with self = false, needs another of its members", async () => {
  const { repo, admin, maintainer, writer } = await waiting(
    '[[github.approval]]\nfrom = ["@acme/platform"]\nself = false',
  );
  const pr = await admin.openPull();
  await admin.comment(pr, "/kotharo approve");
  await writer.comment(pr, "/kotharo approve");
  expect(await repo.replies(pr)).toEqual([
    expect.stringContaining("opened this pull request"),
    expect.stringContaining("names other people"),
  ]);
  await maintainer.comment(pr, "/kotharo approve");
  expect((await repo.check(pr)).conclusion).toBe("success");
});

test("by default people may approve their own pull request", async () => {
  const { repo, writer } = await waiting();
  const pr = await writer.openPull();
  await writer.comment(pr, "/kotharo approve");
  expect((await repo.check(pr)).conclusion).toBe("success");
});

test("losing write access withdraws a yes for good", async () => {
  const { repo, pr, admin, writer2, state } = await waiting();
  await writer2.comment(pr, "/kotharo approve");
  await admin.ok("PUT", "collaborators/writer2", { permission: "pull" });
  expect(await state()).toBe("action_required");
  expect(await repo.card(pr)).toContain("they lost write access");
  await admin.ok("PUT", "collaborators/writer2", { permission: "push" });
  expect(await state()).toBe("action_required");
});

describe("a denial", () => {
  test("outlasts pushes, its comment and another writer's yes, until an admin lifts it", async () => {
    const { repo, pr, admin, writer, writer2, agentBot, state } = await waiting();
    await writer.deleteComment(await writer.comment(pr, "/kotharo deny ask @admin first"));
    await agentBot.pushTo(pr, { "fix.txt": "fix" });
    await writer2.comment(pr, `/kotharo approve ${pr.head}`);
    await writer2.comment(pr, "/kotharo revoke writer");
    expect(await state()).toBe("failure");
    expect(await repo.card(pr)).toContain("Denied by **writer**: `ask @admin first`");

    await admin.comment(pr, "/kotharo revoke writer");
    expect(await state()).toBe("success");
  });

  test("is lifted by its author's yes", async () => {
    const { pr, writer, state } = await waiting();
    await writer.comment(pr, "/kotharo deny");
    await writer.comment(pr, "/kotharo approve");
    expect(await state()).toBe("success");
  });

  test("outlasts closing and reopening", async () => {
    const { pr, writer, agentBot, state } = await waiting();
    await writer.comment(pr, "/kotharo deny");
    await agentBot.close(pr);
    await agentBot.ok("PATCH", `pulls/${pr.number}`, { state: "open" });
    expect(await state()).toBe("failure");
  });

  test("from a reader is refused", async () => {
    const { pr, reader, state } = await waiting();
    await reader.comment(pr, "/kotharo deny");
    expect(await state()).toBe("action_required");
  });
});

test("a yes and its revoke are taken in the order written, though the first webhook is lost", async () => {
  const { pr, writer, state } = await waiting();
  await world.withWebhooks("drop", () => writer.comment(pr, "/kotharo approve"));
  await writer.comment(pr, "/kotharo revoke wrong tab");
  expect(await state()).toBe("action_required");
});

test("the check's buttons approve and deny", async () => {
  const { pr, writer, admin, state } = await waiting();
  await writer.press(pr, "approve");
  expect(await state()).toBe("success");
  await admin.press(pr, "deny");
  expect(await state()).toBe("failure");
});

test("a button pressed before a push does not approve what was pushed", async () => {
  const { repo, pr, writer, agentBot, state } = await waiting();
  await world.withWebhooks("hold", async () => {
    await writer.press(pr, "approve");
    await agentBot.pushTo(pr, { "late.txt": "late" });
  });
  expect(await state()).toBe("action_required");
  expect(await repo.replies(pr)).toEqual([expect.stringContaining("has changed since it was shown")]);
});

test("status, help and a misspelt command each get an answer", async () => {
  const { repo, pr, reader } = await waiting();
  await reader.comment(pr, "/kotharo status\n/kotharo help\n/kotharo aprove\n/kotharo recheck");
  expect(await repo.replies(pr)).toEqual([
    expect.stringContaining("Waiting for a yes"),
    expect.stringContaining("/kotharo force-push"),
    expect.stringContaining("Did you mean `/kotharo approve`?"),
    expect.stringContaining("needs write access"),
  ]);
});

test("strangers get ten replies an hour in a thread, and writers still get theirs", async () => {
  const { repo, pr, stranger, writer } = await waiting("", { public: true });
  await stranger.comment(pr, "/kotharo status\n".repeat(10));
  await stranger.comment(pr, "/kotharo approve");
  await writer.comment(pr, "/kotharo status");
  expect(await repo.replies(pr)).toHaveLength(11);
});
