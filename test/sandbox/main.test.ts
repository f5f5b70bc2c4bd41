import { spawn } from "node:child_process";
import { once } from "node:events";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { expect, test } from "vitest";
import { run, send } from "../scenarios/harness/http.ts";
import { SHORT_LIVED } from "../setup/preloads.ts";
import { CLI, ROOT } from "./app/build.ts";

test.each([[[]], [["--app-command", "cd dist && node cli/main.js serve"]]])(
  "npm run sandbox %j passes variables on, prints those that the CLI needs, restarts the app, and stops both on SIGTERM",
  async (options: string[]) => {
    const env = {
      PATH: process.env.PATH,
      HOME: tmpdir(),
      NODE_OPTIONS: SHORT_LIVED,
      npm_config_update_notifier: "false",
      KOTHARO_OBSERVE: "watched",
    };
    const child = spawn("npm", ["run", "-s", "sandbox", "--", "--json", ...options], { cwd: ROOT, env });
    const closed = once(child, "close");
    const [line] = await once(createInterface(child.stdout), "line");
    const { api, app, tokens, env: appEnv } = JSON.parse(line);
    const control = (path: string, body?: object) => send("POST", `${api}/_sandbox/${path}`, body);
    const kotharo = (command: string) => run(process.execPath, [CLI, command], { cwd: tmpdir(), env: appEnv });
    const rulesets = async (name: string) => {
      await control("repos", { name, files: { "README.md": "Hello" } });
      await control("settle");
      return (await send("GET", `${api}/repos/acme/${name}/rulesets`, undefined, tokens.admin)).data;
    };

    try {
      expect(await rulesets("watched")).toEqual([]);
      expect((await control("restart")).status).toBe(200);
      expect(await rulesets("guarded")).not.toEqual([]);
      expect(appEnv).toMatchObject({ KOTHARO_OBSERVE: "watched", KOTHARO_URL: app });
      expect(await kotharo("audit")).toMatchObject({ code: 0, stdout: expect.stringContaining("acme/guarded") });
      expect(await kotharo("doctor")).toMatchObject({ code: 0, stdout: expect.stringContaining("acme/watched") });
    } finally {
      child.kill("SIGTERM");
      await closed;
    }
    for (const url of [api, app]) await expect(fetch(`${url}/healthz`)).rejects.toThrow();
  },
);
