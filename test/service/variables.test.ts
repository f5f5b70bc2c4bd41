import { generateKeyPairSync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { readCredentials } from "../../src/service/credentials.ts";
import { loadEnvironment } from "../../src/service/environment.ts";
import { readVariables } from "../../src/service/variables.ts";
import { useStores } from "../store/stores.ts";

const { folder } = useStores();
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const pem = String(privateKey.export({ format: "pem", type: "pkcs1" }));
const GOOD = { APP_ID: "7", PRIVATE_KEY: pem, WEBHOOK_SECRET: "secret" };
const read = (env) => ({ ...readVariables({ ...GOOD, ...env }), ...readCredentials({ ...GOOD, ...env }) });

test("only the app's credentials are needed", () => {
  expect(read({})).toMatchObject({
    appId: 7,
    apiUrl: "https://api.github.com",
    webUrl: "https://github.com",
    publicUrl: "http://localhost:3000",
    profileRepo: ".github",
    exempt: ["dependabot", "renovate"],
    exemptEnvironments: ["copilot"],
    oauth: undefined,
    pacing: true,
    database: { kind: "sqlite" },
  });
});

test.each([
  ["APP_ID", undefined],
  ["APP_ID", "Iv23abc"],
  ["PRIVATE_KEY", undefined],
  ["PRIVATE_KEY", pem.slice(0, 400)],
  ["WEBHOOK_SECRET", undefined],
  ["WEBHOOK_SECRET", "development"],
  ["WEBHOOK_SECRET_PREVIOUS", "development"],
  ["GITHUB_CLIENT_ID", "without-its-secret"],
  ["PORT", "http"],
  ["PORT", "80.5"],
  ["PORT", "70000"],
  ["LOG_LEVEL", "loud"],
  ["GHE_HOST", "https://github.example.com"],
  ["WEBHOOK_PATH", "hooks"],
  ["DATABASE_URL", "mysql://root:hunter2@db/kotharo"],
  ["KOTHARO_URL", "kotharo.example.com"],
  ["KOTHARO_URL", "https://example.com/kotharo"],
  ["KOTHARO_NOTIFY_URL", "hooks.example.com/hunter2"],
  ["KOTHARO_PROFILE_REPO", "a/b/c"],
  ["KOTHARO_SWEEP_MINUTES", "0"],
  ["KOTHARO_SWEEP_MINUTES", "Infinity"],
  ["KOTHARO_PACING", "maybe"],
  ["KOTHARO_EXEMPT", "dependabot renovate"],
  ["KOTHARO_EXEMPT_REFS", "v+(1|2)"],
])("a bad %s is refused by name, without showing a secret (%#)", (name, value) => {
  expect(() => read({ [name]: value })).toThrow(name);
  expect(() => read({ [name]: value })).not.toThrow(/hunter2|MII/);
});

test.each([
  ["with CRLF and a BOM", `\uFEFF${pem.replaceAll("\n", "\r\n")}`],
  ["with \\n for its line ends", pem.replaceAll("\n", "\\n")],
  ["on one line", pem.replaceAll("\n", " ")],
  ["in base64", Buffer.from(pem).toString("base64")],
  ["as PKCS #8", privateKey.export({ format: "pem", type: "pkcs8" })],
])("a private key %s is the same key", (_, text) => {
  const file = join(folder(), "key.pem");
  writeFileSync(file, text);
  expect(read({ PRIVATE_KEY: text }).privateKey).toBe(pem);
  expect(read({ PRIVATE_KEY: undefined, PRIVATE_KEY_PATH: file }).privateKey).toBe(pem);
});

test.each([
  [{ GHE_HOST: "git.example.com" }, "https://git.example.com/api/v3", "https://git.example.com"],
  [{ GHE_HOST: "git:8080", GHE_PROTOCOL: "HTTP" }, "http://git:8080/api/v3", "http://git:8080"],
  [{ KOTHARO_API_URL: "https://api.acme.ghe.com/" }, "https://api.acme.ghe.com", "https://acme.ghe.com"],
])("GitHub Enterprise is found from %j", (env, apiUrl, webUrl) => {
  expect(read(env)).toMatchObject({ apiUrl, webUrl });
});

test("lists split at commas outside braces, and `none` empties one", () => {
  const env = { KOTHARO_OBSERVE: " *, !{pay,shop}-* ,", KOTHARO_EXEMPT: "None", KOTHARO_SWEEP_MINUTES: "0.05" };
  expect(read(env)).toMatchObject({ observe: ["*", "!{pay,shop}-*"], exempt: [], sweepMs: 3000 });
});

test("exempt apps and teams may be written as GitHub shows them", () => {
  expect(read({ KOTHARO_EXEMPT: "Renovate[bot], @Acme/Release" }).exempt).toEqual(["renovate", "acme/release"]);
});

test("the process beats a .env saved on Windows, which beats saved credentials; blank is unset", () => {
  const dir = folder();
  writeFileSync(join(dir, "credentials.env"), "APP_ID=7\nWEBHOOK_SECRET=saved\n");
  writeFileSync(join(dir, ".env"), `\uFEFFPORT=1\r\nHOST=a\r\nWEBHOOK_SECRET="new"\r\nPRIVATE_KEY="${pem}"\r\n`);
  const env = loadEnvironment({ KOTHARO_DATA_DIR: dir, PORT: " ", HOST: "b" }, join(dir, ".env"));
  expect(read(env)).toMatchObject({ appId: 7, port: 1, host: "b", webhookSecret: "new", privateKey: pem });
});

test("the saved credentials of one app are never mixed into another's", () => {
  const dir = folder();
  writeFileSync(join(dir, "credentials.env"), "APP_ID=7\nWEBHOOK_SECRET=saved\n");
  expect(loadEnvironment({ KOTHARO_DATA_DIR: dir, APP_ID: "8" }, join(dir, ".env")).WEBHOOK_SECRET).toBeUndefined();
});

test("the docs list every variable, and give a reason for each permission that app.yml asks for", () => {
  const text = (file: string) => readFileSync(file, "utf8");
  const source = text("src/service/variables.ts") + text("src/service/credentials.ts");
  const names = [...source.matchAll(/\b([A-Z][A-Z_]+): /g)].map(([, name]) => name);
  expect(names).toContain("KOTHARO_OBSERVE");
  expect(names.filter((name) => !text("docs/operations.md").includes(`\`${name}\``))).toEqual([]);

  const explained = [...text("docs/setup.md").matchAll(/^\| `(\w+)` \| (read|write) \|/gm)].map((row) => row.slice(1));
  expect(Object.fromEntries(explained)).toEqual(parse(text("app.yml")).default_permissions);
});
