import { createHash } from "node:crypto";
import { verifyRegistrationResponse } from "@simplewebauthn/server";
import { expect, test } from "vitest";
import { Receipt, receiptsOf } from "../../../src/core/receipts/receipt.ts";
import { challengeOf, hashOf, statementOf } from "../../../src/core/receipts/statement.ts";
import { verifyReceipt } from "../../../src/core/receipts/verify.ts";
import { Authenticator } from "../../web/authenticator.ts";

const ORIGIN = "https://kotharo.example";
const [COMMIT, OTHER_COMMIT] = ["a".repeat(40), "b".repeat(40)];

async function person(userId: number, login: string) {
  const device = new Authenticator(ORIGIN);
  const { registrationInfo } = await verifyRegistrationResponse({
    response: JSON.parse(device.create({ challenge: "x" })),
    expectedChallenge: "x",
    expectedOrigin: ORIGIN,
  });
  const key = { id: device.id, publicKey: Buffer.from(registrationInfo.credential.publicKey).toString("base64url") };
  const exported = { ...key, userId, login, name: "Phone", addedAt: "2026-01-01T00:00:00.000Z", removedAt: null };
  const sign = (statements, gesture?) => {
    const challenge = challengeOf(statements.map(hashOf)).toString("base64url");
    return receiptsOf(statements, { key, assertion: JSON.parse(device.get({ challenge }, gesture)).response });
  };
  return { key, exported, sign };
}

function statement(name = "shop", sha: string | null = COMMIT) {
  return statementOf({
    repo: { id: 7, owner: "acme", name },
    request: {
      id: "0123456789ab",
      thread: 3,
      sha,
      content: `${sha}::main`,
      view: { title: "merge `größe` into `main`" },
    },
    url: `${ORIGIN}/requests/0123456789ab`,
    items: [{ id: "merge", action: "merge", kind: "plain", text: "Merge it" }],
    approver: { id: 1, login: "ada" },
    at: Date.parse("2026-03-01T00:00:00Z"),
  });
}

const [ada, bob] = [await person(1, "ada"), await person(2, "bob")];
const [receipt] = ada.sign([statement()]);
const KEYS = [ada.exported, bob.exported];
const whyNot = async (given, expected = {}, keys = KEYS) => (await verifyReceipt(given, { keys }, expected)).why;

test("the challenge is the SHA-256 of the statement with its keys in order, and no two are alike", () => {
  const fields = JSON.stringify(receipt.statement).match(/(?<=")\w+(?=":)/g);
  const hash = createHash("sha256").update(JSON.stringify(receipt.statement, fields.sort())).digest("base64url");
  expect(JSON.parse(Buffer.from(receipt.assertion.clientDataJSON, "base64url").toString()).challenge).toBe(hash);
  expect(hashOf(statement())).not.toBe(hashOf(statement()));
});

test("changing any one character of the statement makes the receipt fail", async () => {
  const text = JSON.stringify(receipt.statement);
  const passing: string[] = [];
  let readable = 0;
  for (let at = 0; at < text.length; at++) {
    const changed = text.slice(0, at) + String.fromCharCode(text.charCodeAt(at) ^ 1) + text.slice(at + 1);
    const read = await Promise.resolve()
      .then(() => Receipt.parse({ ...receipt, statement: JSON.parse(changed) }))
      .catch(() => undefined);
    if (read) readable++;
    if (read && !(await whyNot(read))) passing.push(changed);
  }
  expect(passing).toEqual([]);
  expect(readable).toBeGreaterThan(200);
  expect(Receipt.safeParse({ ...receipt, statement: { ...receipt.statement, extra: 1 } }).success).toBe(false);
});

const removed = (removedAt: string) => [{ ...ada.exported, removedAt }];
const [byBob] = bob.sign([receipt.statement]);

test.each([
  ["as it is", receipt, { commit: COMMIT.toUpperCase(), repo: "Acme/Shop", item: "merge" }, KEYS],
  ["after its passkey was removed", receipt, {}, removed("2026-04-01T00:00:00.000Z")],
])("a receipt is valid %s", async (_, given, expected, keys) => {
  expect(await whyNot(given, expected, keys)).toBeUndefined();
});

test.each([
  ["for another commit", receipt, { commit: OTHER_COMMIT }, KEYS, `it is for the commit ${COMMIT}`],
  ["for a commit, if it names none", ada.sign([statement("shop", null)])[0], { commit: COMMIT }, KEYS, "no commit"],
  ["for another repo", receipt, { repo: "acme/docs" }, KEYS, "it is for acme/shop"],
  ["for another item", receipt, { item: "risk:billing" }, KEYS, "it covers merge"],
  ["with another key", { ...receipt, key: bob.key }, {}, KEYS, "does not list its passkey for ada"],
  ["signed by another listed person", byBob, {}, KEYS, "does not list its passkey for ada"],
  ["with another's signature", { ...byBob, key: ada.key }, {}, KEYS, "signature is not that passkey's"],
  ["with a key swapped in the key file", receipt, {}, [{ ...ada.exported, publicKey: bob.key.publicKey }], "not list"],
  ["without a fingerprint or PIN", ada.sign([statement()], { verified: false })[0], {}, KEYS, "assertion is not valid"],
  ["signed on another site", ada.sign([statement()], { origin: "https://x.example" })[0], {}, KEYS, "not valid"],
  ["dated after its passkey's removal", receipt, {}, removed("2026-02-01T00:00:00.000Z"), "dated after"],
])("a receipt fails %s", async (_, given, expected, keys, why) => {
  expect(await whyNot(given, expected, keys)).toContain(why);
});

test("each receipt of one tap stands alone, and holds only hashes of the others", async () => {
  const receipts = ada.sign([statement(), statement("secret-plans", OTHER_COMMIT), statement("docs")]);
  for (const one of receipts) expect(await whyNot(one)).toBeUndefined();
  const [first] = receipts;
  expect(JSON.stringify(first)).not.toMatch(/secret-plans|bbbbbbbb/);
  expect(await whyNot({ ...first, signedWith: first.signedWith.slice(1) })).toContain("not the one that was signed");
  expect(await whyNot({ ...first, statement: statement() })).toContain("not the one that was signed");
});
