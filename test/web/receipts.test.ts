import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { useWorld } from "../scenarios/harness/use-world.ts";
import { agentKey } from "./agent.ts";
import { Client, linkIn, PASSKEY_RULE } from "./client.ts";

const world = useWorld();

test("a receipt is downloaded, and checked without the server after its passkey is gone", async () => {
  const [shop, secret] = [await world.repo({ files: PASSKEY_RULE }), await world.repo({ name: "secret-plans" })];
  const [pr, other] = [await shop.agentBot.openPull(), await secret.agentBot.openPull()];
  const [path, otherPath] = [linkIn(await shop.card(pr)), linkIn(await secret.card(other))];
  const idOf = (link: string) => link.replace("/requests/", "");
  await secret.admin.ok("DELETE", "collaborators/reader");
  const admin = await new Client(world.app).signIn("admin");
  const lost = await admin.enrol("Phone");
  const tick = async (link: string) => `${idOf(link)}:${(await admin.send(link)).token}`;
  const request = [await tick(path), await tick(otherPath)];
  await admin.post("/requests/batch", await admin.signed("/requests/batch", lost, { request }));

  const receiptLink = async (link: string) => (await admin.send(link)).html.match(/href="([^"]*receipts[^"]*)"/)?.[1];
  const reader = await new Client(world.app).signIn("reader");
  const { html: text, headers } = await reader.send(await receiptLink(path));
  expect(headers.get("content-disposition")).toMatch(/^attachment; filename="receipt-\w+-admin-\w+\.json"$/);
  expect(JSON.parse(text).statement.subject).toMatchObject([{ name: shop.fullName, digest: { gitCommit: pr.head } }]);
  expect(text).not.toMatch(new RegExp(["secret-plans", other.head, idOf(otherPath)].join("|")));
  expect((await reader.send(await receiptLink(otherPath))).status).toBe(404);

  const env = { KOTHARO_KEY: await agentKey(world, "writer") };
  const saved = await world.cli(["receipts", idOf(path), "--dir", "evidence"], { env });
  const file = join(world.hub.dir, saved.stdout.trim());
  expect(readFileSync(file, "utf8")).toBe(text);
  const fromDatabase = await world.cli(["receipts", idOf(otherPath), "--database"]);
  expect(readFileSync(join(world.hub.dir, fromDatabase.stdout.trim()), "utf8")).toContain(other.head);

  const next = await admin.enrol("phone", lost);
  await admin.post("/passkeys/remove", await admin.signed("/passkeys/remove", next, { passkey: lost.id }));
  const { stdout: keys } = await world.cli(["passkeys", "export"]);
  expect(JSON.parse(keys).keys).toMatchObject([
    { login: "admin", name: "Phone", id: lost.id, removedAt: expect.any(String) },
    { login: "admin", name: "phone 2", id: next.id, removedAt: null },
  ]);

  // As Windows saves them.
  writeFileSync(join(world.hub.dir, "keys.json"), `\uFEFF${keys}`, "utf16le");
  writeFileSync(file, `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  const offline = { KOTHARO_URL: undefined, KOTHARO_DATA_DIR: join(world.hub.dir, "none"), DATABASE_URL: undefined };
  const verify = (commit: string) =>
    world.cli(["verify", file, "--keys", "keys.json", "--commit", commit], { env: offline });
  expect(await verify(pr.head)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Valid: admin .*Covers: +merge.*Passkey: "Phone".*removed/s),
  });
  // The statement's login is only its signer's word.
  writeFileSync(join(world.hub.dir, "keys.json"), keys.replaceAll('"admin"', '"mallory"'));
  expect((await verify(pr.head)).stdout).toMatch(/^Valid: mallory \(account \d+, whom the statement calls admin\)/);
  expect((await world.cli(["verify", "lost.json", "--keys", "keys.json"])).stderr).toContain(
    "lost.json is not a receipt: there is no such file",
  );
  expect(await verify(other.head)).toMatchObject({
    code: 1,
    stdout: "",
    stderr: expect.stringContaining(`it is for the commit ${pr.head}`),
  });
});

test("a signed yes that was refused has no receipt", async () => {
  const repo = await world.repo({ files: { ".claude/kotharo.toml": '[[github.approval]]\nrole = "admin"\n' } });
  const path = linkIn(await repo.card(await repo.agentBot.openPull()));
  const writer = await new Client(world.app).signIn("writer");
  const { text } = await writer.answer(path, { says: "yes" }, await writer.enrol("Phone"));
  expect(text).toContain("Your yes does not count");
  expect(text).not.toContain("receipt");
});
