import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { expect, test } from "@jest/globals";
import { send } from "../scenarios/harness/http.ts";
import { ROOT } from "./app/build.ts";

test.each([[[]], [["--app-command", "cd dist && node cli/main.js serve"]]])(
  "npm run sandbox %j passes variables on, restarts the app, and stops both on SIGTERM",
  async (options: string[]) => {
    const env = { ...process.env, KOTHARO_OBSERVE: "watched" };
    const child = spawn("npm", ["run", "-s", "sandbox", "--", "--json", ...options], { cwd: ROOT, env });
    const closed = once(child, "close");
    const [line] = await once(createInterface(child.stdout), "line");
    const { api, app, tokens } = JSON.parse(line);
    const control = (path: string, body?: object) => send("POST", `${api}/_sandbox/${path}`, body);
    const rulesets = async (name: string) => {
      await control("repos", { name, files: { "README.md": "Hello" } });
      await control("settle");
      return (await send("GET", `${api}/repos/acme/${name}/rulesets`, undefined, tokens.admin)).data;
    };

    try {
      expect(await rulesets("watched")).toEqual([]);
      expect((await control("restart")).status).toBe(200);
      expect(await rulesets("guarded")).not.toEqual([]);
    } finally {
      child.kill("SIGTERM");
      await closed;
    }
    for (const url of [api, app]) await expect(fetch(`${url}/healthz`)).rejects.toThrow();
  },
);
