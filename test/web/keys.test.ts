import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { backUp, restore } from "../../src/service/backup.ts";
import { loadEnvironment } from "../../src/service/environment.ts";
import { readLocation } from "../../src/service/variables.ts";
import { createKey, findKey, hashSecret, revokeKeys } from "../../src/store/agent-keys.ts";
import { found } from "../sandbox/model/errors.ts";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { useStores } from "../store/stores.ts";
import { agentKey, apiOf, confirmPairing, inStore } from "./agent.ts";
import { Client } from "./client.ts";

const world = useWorld();
const stores = useStores();
const start = async (machine = "ana-laptop") => (await apiOf(world)("POST", "/pairings", { machine })).data;
const collect = ({ secret }) => apiOf(world)("POST", "/pairings/collect", { secret });
const statusOf = async (key) => (await apiOf(world, key)("GET", "/key")).status;
const entriesOf = async (login) =>
  (await world.ledger()).filter(({ event, actor }) => event === "key" && actor === login).map(({ detail }) => detail);

beforeAll(() => world.repo());

test("a person sees the machine and the code, confirms, and the key is collected once", async () => {
  const pairing = await start("<b>ana</b>\nlaptop");
  const waiting = collect(pairing);
  const browser = new Client(world.app);
  expect((await browser.send(pairing.url)).location).toMatch(/^\/login/);
  const page = await (await browser.signIn("writer")).send(pairing.url);
  expect(page.text).toContain(`<b>ana</b> laptop ${pairing.code}`);
  expect(page.html).toMatch(/name="passkeyOnly" checked/);
  expect((await browser.post(pairing.url, { csrf: "forged" })).status).toBe(403);
  await browser.post(pairing.url);

  const { key, login } = (await waiting).data;
  expect(login).toBe("writer");
  expect((await apiOf(world, key)("GET", "/key")).data).toMatchObject({ login, name: "<b>ana</b> laptop" });
  expect([(await collect(pairing)).status, (await browser.send(pairing.url)).status]).toEqual([410, 410]);
  const stored = await inStore(world, ({ db }) => db.selectFrom("agent_keys").selectAll().execute());
  expect(JSON.stringify([stored, await world.ledger(), world.log()])).not.toContain(key.slice(4));

  expect((await apiOf(world, key)("DELETE", "/key")).status).toBe(204);
  expect(await statusOf(key)).toBe(401);
  expect(await entriesOf("writer")).toEqual([
    expect.stringContaining("by pairing"),
    expect.stringContaining("logging out"),
  ]);
});

test("a pairing gives no key if it is refused, has expired, or is confirmed by someone who cannot write", async () => {
  const [refused, expired] = [await start(), await start()];
  const waiting = collect(refused);
  expect((await confirmPairing(world, refused.url, "stranger")).status).toBe(403);
  const browser = await new Client(world.app).signIn("writer");
  await browser.send(refused.url);
  await browser.post(`${refused.url}/refuse`);
  expect((await waiting).status).toBe(410);

  await browser.post(expired.url);
  await inStore(world, ({ db }) => db.updateTable("pairings").set({ expires_at: Date.now() }).execute());
  expect((await collect(expired)).status).toBe(410);
});

test("the Passkeys page lists and revokes only one's own keys", async () => {
  const [own, others] = [await agentKey(world, "writer2", "Build box"), await agentKey(world, "admin", "Theirs")];
  const browser = await new Client(world.app).signIn("writer2");
  const { text } = await browser.send("/passkeys");
  expect([text.includes("Build box"), text.includes("Theirs")]).toEqual([true, false]);
  for (const key of [own, others]) await browser.post("/passkeys/revoke-key", { key: hashSecret(key) });
  expect([await statusOf(own), await statusOf(others)]).toEqual([401, 200]);
});

test("a key expires, and its stored hash is no key", async () => {
  const key = await agentKey(world, "writer");
  expect([await statusOf(key), await statusOf(hashSecret(key)), await statusOf(undefined)]).toEqual([200, 401, 401]);
  await inStore(world, ({ db }) => db.updateTable("agent_keys").set({ expires_at: Date.now() }).execute());
  expect(await statusOf(key)).toBe(401);
});

test("the operator makes a key, and a reset ends it and a pairing that is not yet collected", async () => {
  const { stdout } = await world.cli(["keys", "create", "@Maintainer", "--name", "CI"]);
  const key = stdout.trim();
  expect((await apiOf(world, key)("GET", "/key")).data).toMatchObject({ login: "maintainer", name: "CI" });
  const pairing = await start();
  await confirmPairing(world, pairing.url, "maintainer");

  expect((await world.cli(["passkeys", "reset", "maintainer"])).stdout).toContain("1 agent key");
  expect([await statusOf(key), (await collect(pairing)).status]).toEqual([401, 410]);
  expect(await entriesOf("maintainer")).toEqual([
    expect.stringContaining("operator"),
    expect.stringContaining("reset"),
  ]);
  expect(await world.cli(["keys", "create", "nobody"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("no person called nobody"),
  });
});

test("a person gets no key past their twentieth, by pairing or from the operator, until they revoke one", async () => {
  const owner = found(world.hub.account("writer2"));
  const keys = await inStore(world, async ({ db }) => {
    await revokeKeys(db, { user_id: owner.id }, "for a test");
    return Promise.all(Array.from({ length: 20 }, () => createKey(db, owner, "Box", "for a test")));
  });
  const pairing = await start();
  const browser = await new Client(world.app).signIn("writer2");
  await browser.send("/passkeys");
  expect(await browser.post(pairing.url)).toMatchObject({
    status: 409,
    text: expect.stringContaining("20 agent keys"),
  });
  expect(await world.cli(["keys", "create", "writer2"])).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining("20 agent keys"),
  });
  await apiOf(world, keys[0])("DELETE", "/key");
  await browser.post(pairing.url);
  expect((await collect(pairing)).data.state).toBe("paired");
});

test("a restored database has no key, since any may have been revoked after the backup", async () => {
  const key = await agentKey(world, "admin");
  const [file, target] = [join(stores.folder(), "backup.db"), await stores.location("sqlite")];
  await backUp(readLocation(loadEnvironment(world.appEnv, join(world.hub.dir, ".env"))), file);
  await restore(file, target);
  const { db } = await stores.open(target);
  expect(await findKey(db, hashSecret(key))).toBeUndefined();
  const last = await db.selectFrom("ledger").select("detail").orderBy("id", "desc").executeTakeFirst();
  expect(last?.detail).toContain("revoked because the database was restored");
});
