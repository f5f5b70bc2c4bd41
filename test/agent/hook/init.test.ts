import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { parse } from "smol-toml";
import { expect, test, vi } from "vitest";
import { AGENTS } from "../../../src/agent/hook/formats.ts";
import { claudeHooks } from "../../../src/agent/init/agents.ts";
import { setUpAgent } from "../../../src/agent/init/init.ts";
import { workspace } from "../../cli/workspace.ts";
import { useMachine } from "./in-process.ts";

function repo(files: Record<string, string> = {}) {
  const space = workspace();
  space.git("init", "--quiet");
  space.write(files);
  useMachine(space);
  return { ...space, root: space.path(".") };
}

test.each(AGENTS)("init sets up %s in a repo or for the user, and a second run changes nothing", (agent) => {
  const space = repo();
  for (const scope of ["repo", "user"] as const) {
    const files = setUpAgent(agent, scope, space.root);
    const text = files.map(({ path }) => readFileSync(path, "utf8")).join("");
    expect(text).toContain(agent === "claude" ? '"kotharo hook"' : `"kotharo hook --agent ${agent}"`);
    expect(text).toMatch(/"mcp"/);
    expect(files.filter(({ path }) => !path.startsWith(space.path(scope === "user" ? "~/" : ".")))).toEqual([]);
    expect(setUpAgent(agent, scope, space.root)).toEqual(files.map(({ path }) => ({ path, changed: false })));
  }
});

test("init keeps what the files hold, with their byte order mark, line ends and indentation", () => {
  const own = { matcher: "Bash", hooks: [{ type: "command", command: "./audit.sh" }] };
  const settings = JSON.stringify({ model: "opus", hooks: { PreToolUse: [own] } }, null, "\t");
  const servers = { db: { command: "db" }, kotharo: { command: "/opt/kotharo" } };
  const space = repo({
    ".claude/settings.json": `\uFEFF${settings.replaceAll("\n", "\r\n")}`,
    ".mcp.json": JSON.stringify({ mcpServers: servers }),
  });
  expect(setUpAgent("claude", "repo", space.path("src")).map(({ changed }) => changed)).toEqual([true, false]);
  const text = space.read(".claude/settings.json");
  expect(text).toMatch(/^\uFEFF\{\r\n\t"model": "opus",/);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(JSON.parse(text.slice(1)).hooks.PreToolUse).toEqual([own, claudeHooks("kotharo hook").PreToolUse]);
});

test("init appends to Codex's TOML, and keeps its comments", () => {
  const before = '\uFEFF# Mine\r\n[mcp_servers.db]\r\ncommand = "db"';
  const space = repo({ ".codex/config.toml": before });
  setUpAgent("codex", "repo", space.root);
  const text = space.read(".codex/config.toml");
  expect(text.startsWith(before)).toBe(true);
  expect(text).not.toMatch(/[^\r]\n/);
  expect(parse(text.slice(1))).toMatchObject({ mcp_servers: { db: { command: "db" }, kotharo: { args: ["mcp"] } } });
});

test("init --user follows CLAUDE_CONFIG_DIR", () => {
  const space = repo();
  const paths = () => setUpAgent("claude", "user").map(({ path }) => path);
  expect(paths()).toEqual([space.path("~/.claude/settings.json"), space.path("~/.claude.json")]);
  vi.stubEnv("CLAUDE_CONFIG_DIR", space.path("~/moved"));
  expect(paths()).toEqual([space.path("~/moved/settings.json"), space.path("~/moved/.claude.json")]);
});

test.each(['{ "key": "s3cret" // mine\n}', "[]", '{ "mcpServers": [] }'])(
  "init writes nothing if a file holds %j",
  (text) => {
    const space = repo({ ".mcp.json": text });
    expect(() => setUpAgent("claude", "repo", space.root)).toThrow(
      /^Nothing was changed, because .*\.mcp\.json(?!.*s3cret)/s,
    );
    expect([space.read(".mcp.json"), existsSync(space.path(".claude"))]).toEqual([text, false]);
  },
);

test("init refuses a folder that is no repo, and a link that a repo holds", () => {
  const space = repo();
  expect(() => setUpAgent("claude", "repo", space.path("~/"))).toThrow(/add --user/);
  symlinkSync(space.path("~/"), space.path(".claude"));
  expect(() => setUpAgent("claude", "repo", space.root)).toThrow(/symlink/);
});
