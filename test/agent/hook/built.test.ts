import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, test } from "vitest";
import { claudeHooks } from "../../../src/agent/init/agents.ts";
import { workspace } from "../../cli/workspace.ts";

const readJson = (path: string) => JSON.parse(readFileSync(path, "utf8"));
const HOOK = readJson("hooks/hooks.json").hooks.PreToolUse[0].hooks[0].command;

/** The package's files in a folder with no node_modules, as Claude Code copies a plugin. */
function installed() {
  const space = workspace({ ".claude/kotharo.toml": '[autonomy]\nallow = ["commit"]\n' });
  const root = space.path("~/my plugins/kotharo");
  for (const path of ["package.json", "bin", "dist/cli", "dist/hook", "dist/plugin"])
    cpSync(path, join(root, path), { recursive: true });
  const env = { PATH: `${root}/bin:${process.env.PATH}`, HOME: space.path("~/"), CLAUDE_PLUGIN_ROOT: root };
  const sh = (line: string, command = "") => {
    const input = JSON.stringify({ hook_event_name: "PreToolUse", tool_name: "Bash", tool_input: { command } });
    const { status, stdout, stderr } = spawnSync("sh", ["-c", line], { cwd: space.path("."), env, input });
    return `${status} ${stdout}${stderr}`;
  };
  return { sh, caches: space.path("~/.cache/kotharo") };
}

test("the plugin's hook and commands run with no node_modules", () => {
  const { sh } = installed();
  expect(sh(HOOK, "git commit -m x")).toBe("0 ");
  expect(sh(HOOK, `git push # ${"x".repeat(200_000)}`)).toMatch(/^0 .*"ask".*long-lived branch/);
  expect(sh("kotharo setup guided --user && kotharo config show autonomy.level")).toMatch(/^0 .*level +guided/s);
  expect(sh("kotharo wait --help")).toMatch(/^0 Usage: kotharo wait/);
});

test("the hook loads the parser and the policy only when it needs them, and outlives a spoilt cache", () => {
  const { sh, caches } = installed();
  const loaded = () => readdirSync(caches).map((name) => name.split(".")[0]);
  expect([sh(HOOK, "ls -la"), loaded()]).toEqual(["0 ", ["stdio"]]);
  expect([sh(HOOK, "git status"), loaded()]).toEqual(["0 ", ["shell", "stdio"]]);
  for (const file of readdirSync(caches).map((name) => join(caches, name)))
    writeFileSync(file, readFileSync(file).subarray(0, 80));
  expect(sh(`${HOOK} --agent gemini`, "npm i zod")).toMatch(/^0 \{"decision":"deny"/);
  expect(sh(`${HOOK} --agent vim`)).toMatch(/^2 kotharo: --agent must be one of/);
});

test("the plugin has the hooks that init writes, and the package's version", () => {
  const expected = Object.entries(claudeHooks(HOOK)).map(([event, entry]) => [event, [entry]]);
  expect(readJson("hooks/hooks.json").hooks).toEqual(Object.fromEntries(expected));
  expect(readJson(".claude-plugin/plugin.json").version).toBe(readJson("package.json").version);
});

test("the agent's side loads nothing of the server's", () => {
  const entryPoints = ["src/cli/plugin.ts", "src/agent/hook/stdio.ts"];
  const options = { bundle: true, write: false, metafile: true, outdir: "unused", packages: "external" } as const;
  const { inputs } = buildSync({ ...options, entryPoints, platform: "node", format: "esm" }).metafile;
  const imported = Object.values(inputs).flatMap(({ imports }) => imports.map(({ path }) => path));
  expect(imported).toEqual(expect.arrayContaining(["unbash", "src/agent/client.ts"]));
  const ofServer =
    /^src\/(?!(agent|cli|core|github)\/)|^(probot|hono|@hono|kysely|libsql|pg|prom-client|@simplewebauthn)/;
  expect(imported.filter((path) => ofServer.test(path))).toEqual([]);
});
