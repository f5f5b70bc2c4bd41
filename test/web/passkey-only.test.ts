import { beforeAll, expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { apiOf, confirmPairing } from "./agent.ts";
import { Authenticator } from "./authenticator.ts";
import { Client, linkIn } from "./client.ts";

const WHY = "only their passkey says yes for them";
const world = useWorld();
const startPairing = async () => (await apiOf(world)("POST", "/pairings", { machine: "laptop" })).data.url;
const isOn = async (browser: Client) => (await browser.send("/passkeys")).text.includes("This is on.");
let admin: Client;
let key: Authenticator;

beforeAll(async () => {
  await world.repo();
  admin = await new Client(world.app).signIn("admin");
  key = await admin.enrol("Phone");
  await admin.post(await startPairing(), { passkeyOnly: "on" });
});

async function waiting() {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  const conclusion = async () => {
    await world.settle();
    return (await repo.check(pr)).conclusion;
  };
  return { repo, pr, conclusion, path: linkIn(await repo.card(pr)) };
}

test("their comment, review, button and plain web answer are no yes, and their passkey is", async () => {
  const { repo, pr, path, conclusion } = await waiting();
  await repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
  await repo.admin.review(pr, "APPROVE");
  await repo.admin.press(pr, "approve");
  expect((await admin.answer(path, { says: "yes" })).text).toContain(WHY);
  expect(await conclusion()).toBe("action_required");
  const replies = await repo.replies(pr);
  expect(replies).toHaveLength(3);
  for (const reply of replies)
    expect([reply.includes(WHY), linkIn(reply), reply.includes("/kotharo approve")]).toEqual([true, path, false]);

  expect((await admin.send(path)).text).toContain("Approve with passkey");
  await admin.answer(path, { says: "yes" }, key);
  expect(await conclusion()).toBe("success");
});

test("other people's comments still count, and their token lifts nobody's denial", async () => {
  const { repo, pr, path, conclusion } = await waiting();
  await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
  expect(await conclusion()).toBe("success");
  await repo.as(world.tokens.writer2).comment(pr, "/kotharo deny");
  await repo.admin.comment(pr, `/kotharo revoke ${pr.head} writer2`);
  await admin.answer(path, { says: "revoke", whose: "writer2" });
  expect(await conclusion()).toBe("failure");
  await admin.answer(path, { says: "revoke", whose: "writer2" }, key);
  expect(await conclusion()).toBe("success");
});

test("their own denial by review outlasts its dismissal, an approving review and a revoke", async () => {
  const { repo, pr, path, conclusion } = await waiting();
  await repo.admin.dismiss(pr, await repo.admin.review(pr, "REQUEST_CHANGES"));
  await repo.admin.review(pr, "APPROVE");
  await repo.admin.comment(pr, "/kotharo revoke");
  expect(await conclusion()).toBe("failure");
  expect(await repo.card(pr)).toContain("lift it with their passkey");
  await admin.answer(path, { says: "yes" }, key);
  expect(await conclusion()).toBe("success");
});

test("pairing enrols a first passkey, and ends earlier yeses for good", async () => {
  const { repo, pr, conclusion } = await waiting();
  await repo.as(world.tokens.maintainer).comment(pr, `/kotharo approve ${pr.head}`);
  expect(await conclusion()).toBe("success");

  const [url, browser, own] = [
    await startPairing(),
    await new Client(world.app).signIn("maintainer"),
    new Authenticator(world.app),
  ];
  const ticked = { passkeyOnly: "on" };
  expect((await browser.post(url, ticked)).status).toBe(400);
  expect((await browser.post("/passkeys/only/on")).status).toBe(409);
  await browser.post(url, { ...ticked, credential: own.create((await browser.challenge(url, ticked)).create) });
  expect(await conclusion()).toBe("action_required");

  await browser.post("/passkeys/only/off", await browser.signed("/passkeys/only/off", own, {}));
  expect([await isOn(browser), await conclusion()]).toEqual([false, "action_required"]);
  await repo.as(world.tokens.maintainer).comment(pr, `/kotharo approve ${pr.head}`);
  expect(await conclusion()).toBe("success");
  const entries = (await world.ledger()).filter(({ event, actor }) => event === "passkey" && actor === "maintainer");
  expect(entries.map(({ detail }) => detail.match(/added|switched \w+/)[0])).toEqual([
    "added",
    "switched on",
    "switched off",
  ]);
});

test("nothing but a signature made for that switches it off", async () => {
  const forEnrolling = key.get((await admin.challenge("/passkeys")).get);
  expect((await admin.post("/passkeys/only/off")).status).toBe(400);
  expect((await admin.post("/passkeys/only/off", { assertion: forEnrolling })).status).toBe(403);
  await confirmPairing(world, await startPairing(), "admin");
  expect((await world.cli(["passkeys", "reset", "admin"])).code).toBe(0);
  expect(await isOn(await admin.signIn("admin"))).toBe(true);
});
