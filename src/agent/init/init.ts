import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { isTable } from "../../core/policy/diagnostics.ts";
import { describeError } from "../../github/errors.ts";
import { isLinked, writeAtomically } from "../disk.ts";
import { findProject } from "../git.ts";
import type { Agent } from "../hook/formats.ts";
import { type AgentSetup, SETUPS } from "./agents.ts";
import { addTomlTable, editJson, type Table } from "./documents.ts";

export interface SetUpFile {
  path: string;
  changed: boolean;
}

/** Adds Kotharo's hooks and MCP server to an agent's files. If one of them cannot be read, none is written. */
export function setUpAgent(agent: Agent, scope: "repo" | "user", cwd = process.cwd()): SetUpFile[] {
  const setup = SETUPS[agent];
  const { hooks, mcp } = scope === "user" ? userPaths(setup) : repoPaths(setup, cwd);
  const edits = new Map<string, { before: string; after: string }>();
  const edit = (path: string, change: (text: string) => string): void => {
    try {
      const before = edits.get(path)?.before ?? (existsSync(path) ? readFileSync(path, "utf8") : "");
      edits.set(path, { before, after: change(edits.get(path)?.after ?? before) });
    } catch (error) {
      throw new Error(`Nothing was changed, because ${path} cannot be edited.\n${describeError(error)}`);
    }
  };
  edit(hooks, (text) => editJson(text, (document) => addHooks(document, setup)));
  edit(mcp, (text) =>
    mcp.endsWith(".toml")
      ? addTomlTable(text, "mcp_servers", "kotharo", setup.mcpServer)
      : editJson(text, (document) => {
          tableIn(document, "mcpServers").kotharo ??= setup.mcpServer;
        }),
  );
  return [...edits].map(([path, { before, after }]) => {
    if (after !== before) writeAtomically(path, after);
    return { path, changed: after !== before };
  });
}

function userPaths({ home: [folder, variable = ""], hooksFile, mcpFile }: AgentSetup): Record<"hooks" | "mcp", string> {
  const moved = process.env[variable];
  const own = moved || join(homedir(), folder);
  // Claude Code keeps this one file beside its folder, unless that folder was moved.
  const mcpFolder = mcpFile.user === ".claude.json" && !moved ? homedir() : own;
  return { hooks: join(own, hooksFile.user), mcp: join(mcpFolder, mcpFile.user) };
}

function repoPaths({ hooksFile, mcpFile }: AgentSetup, cwd: string): Record<"hooks" | "mcp", string> {
  const { root, isRepo } = findProject(cwd);
  if (!isRepo) throw new Error("This folder is not in a git repo. Run this in one, or add --user for all repos.");
  const linked = [hooksFile.repo, mcpFile.repo].find((path) => isLinked(root, path));
  if (linked) throw new Error(`${linked} is behind a symlink, which is not followed. Replace the link, or use --user.`);
  return { hooks: join(root, hooksFile.repo), mcp: join(root, mcpFile.repo) };
}

function addHooks(document: Table, { header = {}, hooks }: AgentSetup): void {
  for (const [key, value] of Object.entries(header)) document[key] ??= value;
  const events = tableIn(document, "hooks");
  for (const [event, entry] of Object.entries(hooks)) {
    const entries = events[event] ?? [];
    if (!Array.isArray(entries)) throw new Error(`Its hooks.${event} must be a list. Correct it.`);
    // An entry that the person has adjusted, say with a full path, stays as it is.
    if (!/kotharo\S* hook\b/.test(JSON.stringify(entries))) events[event] = [...entries, entry];
  }
}

function tableIn(document: Table, key: string): Table {
  document[key] ??= {};
  const table = document[key];
  if (!isTable(table)) throw new Error(`Its "${key}" must be an object. Correct it.`);
  return table;
}
