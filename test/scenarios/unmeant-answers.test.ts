import { expect, test } from "vitest";
import { Client, linkIn, PASSKEY_RULE } from "../web/client.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();

async function waiting(files = {}) {
  const repo = await world.repo({ files });
  const pr = await repo.agentBot.openPull();
  const state = async () => {
    await world.settle();
    return (await repo.check(pr)).conclusion;
  };
  return { ...repo, repo, pr, state, path: linkIn(await repo.card(pr)) };
}

test("a mailed copy of the card is no yes, whether a webhook or a later reading finds it", async () => {
  const { repo, pr, writer, state } = await waiting();
  const copy = (await repo.card(pr)).replace(/<!--.*?-->|^```.*\n|^### /gm, "");
  world.clearCalls();
  await writer.comment(pr, `Not yet.\n\n${copy}`);
  expect(world.calls()).toEqual([]);
  await writer.comment(pr, "/kotharo recheck");
  expect([await state(), await repo.replies(pr)]).toEqual(["action_required", []]);
  await writer.comment(pr, `/kotharo approve\n\n${copy}`);
  expect(await state()).toBe("success");
});

test.each(["/kotharo deny\n/kotharo approve", "/kotharo approve\n/kotharo deny"])(
  "%j denies, lifts no other denial and leaves no yes behind",
  async (body) => {
    const { repo, pr, admin, writer, state } = await waiting();
    await writer.comment(pr, "/kotharo deny");
    await admin.comment(pr, body);
    expect((await repo.check(pr)).output.title).toBe("Denied by writer and admin");
    await admin.comment(pr, "/kotharo revoke writer\n/kotharo revoke admin");
    expect(await state()).toBe("action_required");
  },
);

test("a near miss gets one reply, also without its webhook, and only for a person with write access", async () => {
  const { repo, pr, writer, reader, agentBot, state } = await waiting();
  for (const actor of [reader, agentBot, writer]) await actor.comment(pr, "@kotharo approve");
  await world.redeliver("issue_comment.created");
  await world.withWebhooks("drop", () => writer.comment(pr, "`/kotharo deny`"));
  await writer.comment(pr, "/kotharo recheck");
  await writer.review(pr, "COMMENT", "@admin /kotharo hold for legal");
  await writer.comment(pr, "/kotharo recheck");
  expect(await state()).toBe("action_required");
  expect(await repo.replies(pr)).toEqual([
    expect.stringMatching(/\*\*writer\*\* does not count.*\n\/kotharo approve\n/s),
    expect.stringContaining("\n/kotharo deny\n"),
    expect.stringContaining("\n/kotharo hold for legal\n"),
  ]);
});

test.each([
  ["stands", false],
  ["was lifted", true],
])("a press of Approve that arrives after the same person's denial is no yes, if that %s", async (_, lifted) => {
  const { repo, pr, admin, writer, state } = await waiting();
  const lift = () => admin.comment(pr, "/kotharo revoke writer");
  await world.withWebhooks("drop", () => writer.press(pr, "approve"));
  await writer.comment(pr, "/kotharo deny");
  if (lifted) await lift();
  await world.redeliver("check_run.requested_action");
  if (!lifted) await lift();
  expect(await state()).toBe("action_required");
  expect(await repo.replies(pr)).toEqual([expect.stringContaining("they said no afterwards")]);
  await writer.press(pr, "approve");
  expect(await state()).toBe("success");
});

test("the buttons of a check that version 0.1.0 wrote still work", async () => {
  const { repo, pr, writer, state } = await waiting();
  await writer.comment(pr, "/kotharo deny");
  await writer.comment(pr, "/kotharo revoke");
  const { id, external_id } = await repo.check(pr);
  const run = [...repo.state.suites.values()]
    .flat()
    .flatMap(({ runs }) => runs)
    .find((one) => one.id === id);
  expect(external_id).toMatch(/-1$/);
  run.externalId = external_id.replace(/-1$/, "");
  world.advance(2);
  await writer.press(pr, "approve");
  expect(await state()).toBe("success");
});

test.each([
  ["approve", { says: "yes" }, false],
  ["approve with a passkey", { says: "yes" }, true],
  ["lift", { says: "revoke", whose: "writer" }, false],
])("an admin cannot %s past a denial that came after the page loaded", async (_, fields, signed) => {
  const { pr, writer, path, state } = await waiting(signed ? PASSKEY_RULE : {});
  const admin = await new Client(world.app).signIn("admin");
  const key = signed ? await admin.enrol("Phone") : undefined;
  const shown = { token: (await admin.send(path)).token, ...fields };
  const form = key ? await admin.signed(path, key, shown) : shown;
  await writer.comment(pr, "/kotharo deny breaks invoices");
  expect((await admin.post(path, form)).text).toMatch(/was not taken.*Denied by writer: breaks invoices/);
  expect(await state()).toBe("failure");
  await admin.answer(path, fields, key);
  expect(await state()).toBe(fields.says === "yes" ? "success" : "action_required");
});

test("nor past one that the app has not heard of yet", async () => {
  const { pr, writer, path, state } = await waiting();
  const admin = await new Client(world.app).signIn("admin");
  await world.withWebhooks("drop", () => writer.comment(pr, "/kotharo deny no"));
  world.advance(2);
  const { text } = await admin.answer(path, { says: "yes" });
  expect(text).toMatch(/writer denied it after the page was loaded.*Denied by writer: no/);
  expect(await state()).toBe("failure");
});

const rename = (from: string, login: string) => world.control("POST", `accounts/${from}/rename`, { login });

test("a yes outlasts a change of login, and the old login's next holder cannot keep it up", async () => {
  const { repo, pr, admin, state } = await waiting({ ".claude/kotharo.toml": '[[github.approval]]\nfrom = ["@ann"]' });
  const recheck = () => admin.comment(pr, "/kotharo recheck").then(state);
  async function newAnn() {
    const { token } = await world.control("POST", "accounts", { login: "ann" });
    await admin.ok("PUT", "collaborators/ann", { permission: "push" });
    return repo.as(token);
  }
  await (await newAnn()).comment(pr, "/kotharo approve");
  await rename("ann", "anna");
  expect(await recheck()).toBe("success");

  await newAnn();
  await admin.ok("DELETE", "collaborators/anna");
  expect(await recheck()).toBe("action_required");
  expect(await repo.card(pr)).toContain("they lost write access");
});

// Last, because the login stays changed.
test("a team member's yes outlasts a change of login, even if a stranger takes the old one", async () => {
  const { repo, pr, admin, maintainer, state } = await waiting({
    ".claude/kotharo.toml": '[[github.approval]]\nfrom = ["@acme/platform"]',
  });
  await maintainer.comment(pr, "/kotharo approve");
  await rename("maintainer", "keeper");
  const stranger = repo.as((await world.control("POST", "accounts", { login: "maintainer" })).token);
  await admin.ok("PUT", "collaborators/maintainer", { permission: "pull" });
  await stranger.comment(pr, "/kotharo revoke");
  expect(await state()).toBe("success");
});
