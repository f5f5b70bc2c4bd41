import { existsSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { findServer, serverUrl, storeServer } from "../../src/agent/credentials.ts";
import { workspace } from "../cli/workspace.ts";
import { KEY, machine, stubServer } from "./stub-server.ts";

const FILE = "~/.config/kotharo/credentials.json";
const STORED = { url: "https://kotharo.example.com", key: KEY };

test.each([
  [" https://Kotharo.example.com/ ", "https://kotharo.example.com"],
  ["kotharo.example.com", "https://kotharo.example.com"],
  ["http://localhost:3000", "http://localhost:3000"],
])("the address %j is %s", (typed, url) => {
  expect(serverUrl(typed)).toBe(url);
});

test.each(["http://kotharo.example.com", "http://localhost.example.com", "https://a:b@example.com", "ftp://x", ""])(
  "the address %j is refused",
  (typed) => {
    expect(() => serverUrl(typed)).toThrow("must look like https://");
  },
);

test("the stored key is for its own server only, and the variables come as a pair", () => {
  const { env } = workspace();
  expect(findServer({ ...env, KOTHARO_URL: STORED.url })).toBeUndefined();
  storeServer(env, STORED);
  expect(findServer({ ...env, KOTHARO_URL: `${STORED.url}/`, KOTHARO_KEY: "" })).toEqual(STORED);
  expect(() => findServer({ ...env, KOTHARO_URL: "https://other.example.com" })).toThrow("is sent nowhere else");
  expect(() => findServer({ ...env, KOTHARO_KEY: "other" })).toThrow("without KOTHARO_URL");
  expect(findServer({ ...env, KOTHARO_URL: "ci.example.com", KOTHARO_KEY: "other\n" })).toEqual({
    url: "https://ci.example.com",
    key: "other",
  });
});

test("a key file with a byte order mark is read, and a damaged one is not quoted", () => {
  const { env, write, path } = workspace();
  write({ [FILE]: `\uFEFF${JSON.stringify(STORED)}\r\n` });
  expect(findServer(env)).toEqual(STORED);
  write({ [FILE]: KEY });
  expect(() => findServer(env)).toThrow(`The agent key in ${path(FILE)} cannot be read. Run: kotharo login <url>`);
});

test("login stores a private key file and revokes the key that it replaces; logout revokes the new one", async () => {
  const { kotharo, path, server: old } = await machine({ "DELETE /key": [{ status: 204 }] });
  const server = await stubServer({
    "POST /pairings": [{ body: { url: "https://x.example/pair", code: "AB-CD", secret: "s", expiresInSeconds: 60 } }],
    "POST /pairings/collect": [
      { body: { state: "waiting" } },
      "hang up",
      { body: { state: "paired", key: "new-key", login: "ada" } },
    ],
    "DELETE /key": [{ status: 503 }],
  });
  const login = await kotharo("login", server.url);
  expect(login).toMatchObject({ code: 0, stdout: expect.stringMatching(/x\.example\/pair.*AB-CD.*Paired as ada/s) });
  expect(login.stdout).not.toContain("new-key");
  expect(statSync(path(FILE)).mode & 0o777).toBe(0o600);
  expect(old.calls).toEqual([{ route: "DELETE /key", key: KEY }]);
  expect(server.calls.filter(({ key }) => key)).toEqual([]);

  expect(await kotharo("logout")).toMatchObject({ code: 1, stderr: expect.stringContaining("still valid. Revoke it") });
  expect(server.calls.at(-1)).toEqual({ route: "DELETE /key", key: "new-key" });
  expect(existsSync(path(FILE))).toBe(false);
});

test("the key follows neither a redirect nor the repo's .env", async () => {
  const other = await stubServer();
  const { kotharo } = await machine(
    { "GET /repos/acme/shop/requests": [{ status: 307, headers: { location: `${other.url}/api/v1/key` } }] },
    { ".env": `KOTHARO_URL=${other.url}\n` },
  );
  expect(await kotharo("status")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("never follows a redirect"),
  });
  expect(other.calls).toEqual([]);
});
