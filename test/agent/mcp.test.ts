import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, test } from "vitest";
import { CLI, ROOT } from "../sandbox/app/build.ts";
import { machine, request } from "./stub-server.ts";

test.each([
  ["the command", CLI],
  ["the plugin", join(ROOT, "dist/plugin/kotharo.js")],
])("the official client can use each MCP tool of %s", async (_, program) => {
  const { env, path, server } = await machine({
    "GET /repos/acme/shop/policy": [{ body: { files: [], defaultBranch: "main" } }],
    "POST /repos/acme/shop/requests": [request("waiting")],
    "GET /repos/acme/shop/requests": [{ body: { requests: [request("waiting").body] } }],
    "GET /requests/r1": [request("denied", "Not on a Friday"), { status: 401 }],
  });
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({
      command: process.execPath,
      args: [program, "mcp"],
      cwd: path("~/"),
      env: env as Record<string, string>,
    }),
  );
  const call = (name: string, input = {}) => client.callTool({ name, arguments: { directory: path("src"), ...input } });
  try {
    expect((await client.listTools()).tools.map(({ name }) => name)).toEqual(["can", "ask", "wait", "status"]);
    expect((await call("can", { action: "merge" })).structuredContent).toMatchObject({ unasked: false });

    const asked = await call("ask", { action: "merge", args: [12], why: "Tests pass", waitSeconds: 0 });
    expect(server.calls.at(-1)?.body).toEqual({ ask: { kind: "merge", pull: 12 }, why: "Tests pass" });
    expect(asked).toMatchObject({
      structuredContent: { id: "r1", state: "waiting" },
      content: [{ text: expect.stringContaining("Call wait with the id r1") }],
    });
    expect((await call("status")).structuredContent).toMatchObject({ requests: [{ id: "r1" }] });
    expect((await call("wait", { id: "r1" })).structuredContent).toMatchObject({
      state: "denied",
      reason: "Not on a Friday",
    });
    expect(await call("wait", { id: "r1" })).toMatchObject({
      isError: true,
      content: [{ text: expect.stringContaining("revoked or expired") }],
    });
  } finally {
    await client.close();
  }
});
