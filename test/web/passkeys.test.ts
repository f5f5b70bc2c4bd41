import { beforeAll, expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { Authenticator } from "./authenticator.ts";
import { Client, linkIn, PASSKEY_RULE } from "./client.ts";

const world = useWorld();
let admin: Client;
let key: Authenticator;

beforeAll(async () => {
  await world.repo();
  admin = await new Client(world.app).signIn("admin");
  key = await admin.enrol("Phone");
});

async function waiting(options = {}) {
  const repo = await world.repo({ files: PASSKEY_RULE });
  const pr = await repo.agentBot.openPull(options);
  const path = linkIn(await repo.card(pr));
  const conclusion = async () => {
    await world.settle();
    return (await repo.check(pr)).conclusion;
  };
  return { repo, pr, path, conclusion, yes: { says: "yes", token: (await admin.send(path)).token } };
}

test("nothing done with an admin's token gives a yes, and a passkey does", async () => {
  const { repo, pr, path, conclusion } = await waiting();
  await repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
  await repo.admin.review(pr, "APPROVE");
  await new Client(world.app).post(path, { says: "yes" }, { authorization: `token ${repo.admin.token}` });
  expect((await admin.answer(path, { says: "yes" })).text).toContain("Your yes does not count: it needs a passkey");
  expect(await conclusion()).toBe("action_required");
  expect((await repo.admin.merge(pr)).status).toBe(405);

  expect((await admin.answer(path, { says: "yes" }, key)).text).toContain("Your yes counts.");
  expect(await conclusion()).toBe("success");
  expect((await repo.admin.merge(pr)).status).toBe(200);
  expect((await repo.ledger()).filter(({ event }) => event === "approved")).toMatchObject([
    { actor: "admin", sha: pr.head, detail: expect.stringContaining("with a passkey") },
  ]);
});

test("a signature works once, even when it arrives twice at the same time", async () => {
  const { path, yes, conclusion } = await waiting();
  const form = await admin.signed(path, key, yes);
  const pages = await Promise.all([admin.post(path, form), admin.post(path, form)]);
  expect(pages.map(({ status }) => status).sort()).toEqual([200, 403]);
  await admin.answer(path, { says: "revoke" });
  expect((await admin.post(path, form)).status).toBe(403);
  expect(await conclusion()).toBe("action_required");
});

test("a signature serves only the request and the words that it was asked for", async () => {
  const { repo, path, yes, conclusion } = await waiting({ labels: ["risk:billing"] });
  const other = linkIn(await repo.card(await repo.agentBot.openPull()));
  const forOther = await admin.signed(other, key, { says: "yes", token: (await admin.send(other)).token });
  const forEnrolling = key.get((await admin.challenge("/passkeys")).get);
  for (const form of [
    { ...forOther, ...yes },
    { ...yes, assertion: forEnrolling },
    { ...(await admin.signed(path, key, yes)), item: "risk:billing" },
  ]) {
    expect((await admin.post(path, form)).status).toBe(403);
  }
  expect((await admin.send(path)).text).not.toContain("said yes");

  await admin.answer(path, { says: "yes", item: "risk:billing" }, key);
  expect(await conclusion()).toBe("success");
});

test("a signature is refused from another's key, another site, a bare touch, or if it is no signature", async () => {
  const { path, yes, conclusion } = await waiting();
  const writer = await new Client(world.app).signIn("writer");
  const theirs = await writer.enrol("Laptop");
  const wrongKey = (await admin.signed(path, theirs, yes)).assertion.replaceAll(theirs.id, key.id);
  const cases = [
    [await admin.signed(path, theirs, yes), "not one of yours"],
    [await writer.signed(path, key, yes), "was for something else"],
    [{ ...yes, assertion: wrongKey }, "its signature is wrong"],
    [await admin.signed(path, key, yes, { origin: "https://other.example" }), "could not be verified"],
    [await admin.signed(path, key, yes, { verified: false }), "could not be verified"],
    [{ ...yes, assertion: "{" }, "no answer from a passkey"],
  ] as const;
  for (const [form, why] of cases) expect((await admin.post(path, form)).text).toContain(why);
  expect(await conclusion()).toBe("action_required");
});

test("a push between the fingerprint and the yes leaves the new head waiting", async () => {
  const { repo, pr, path, yes, conclusion } = await waiting();
  const form = await admin.signed(path, key, yes);
  await repo.agentBot.pushTo(pr, { "late.txt": "late" });
  expect(await admin.post(path, form)).toMatchObject({
    status: 409,
    text: expect.stringContaining(pr.head.slice(0, 12)),
  });
  expect(await admin.challenge(path, yes)).toEqual({ status: 409, go: `${path}?changed` });
  expect(await conclusion()).toBe("action_required");
});

test("a denial needs no passkey, and lifting it does", async () => {
  const { path, conclusion } = await waiting();
  const denier = await new Client(world.app).signIn("writer2");
  expect((await denier.answer(path, { says: "no" })).text).toContain("takes a passkey");
  await denier.answer(path, { says: "revoke" });
  await admin.answer(path, { says: "revoke", whose: "writer2" });
  expect(await conclusion()).toBe("failure");
  await admin.answer(path, { says: "revoke", whose: "writer2" }, key);
  expect(await conclusion()).toBe("action_required");
});

test("after the first passkey, each change takes one, and only the operator can start a person afresh", async () => {
  const client = await new Client(world.app).signIn("maintainer");
  const early = await client.challenge("/passkeys");
  const first = await client.enrol("First");
  const intruder = new Authenticator(world.app);
  const next = await client.challenge("/passkeys");
  expect(next.create).toBeUndefined();
  for (const options of [early.create, next.get]) {
    expect((await client.post("/passkeys", { credential: intruder.create(options) })).status).toBe(403);
  }

  const second = await client.enrol("<b>Second</b>", first);
  expect((await client.send("/passkeys")).text).toMatch(/2 passkeys.*First.*<b>Second<\/b>/);
  expect((await client.post("/passkeys/remove", { passkey: first.id })).status).toBe(400);
  expect((await admin.post("/passkeys/remove", { passkey: first.id })).status).toBe(404);
  await client.post("/passkeys/remove", await client.signed("/passkeys/remove", second, { passkey: first.id }));
  await expect(client.enrol("Third", first)).rejects.toThrow();
  expect(await client.challenge("/passkeys/remove", { passkey: second.id })).toMatchObject({ status: 409 });

  expect(await world.cli(["passkeys", "reset", "@Maintainer"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("1 passkey"),
  });
  expect((await client.send("/passkeys")).status).toBe(302);
  await (await client.signIn("maintainer")).enrol("Afresh");
  const entries = (await world.ledger()).filter(({ event, actor }) => event === "passkey" && actor === "maintainer");
  expect(entries.map(({ detail }) => detail.match(/added|removed|reset/)?.[0])).toEqual([
    "added",
    "added",
    "removed",
    "reset",
    "added",
  ]);
});

test("a reset for someone without passkeys fails and says so", async () => {
  expect(await world.cli(["passkeys", "reset", "nobody"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("nobody has no passkeys"),
  });
});

test("someone with access to no repo cannot enrol, and their challenges are limited", async () => {
  const stranger = await new Client(world.app).signIn("stranger");
  const replies = [];
  for (let tries = 0; tries < 62; tries++) replies.push((await stranger.challenge("/passkeys")).status);
  expect([...new Set(replies)]).toEqual([403, 429]);
});
