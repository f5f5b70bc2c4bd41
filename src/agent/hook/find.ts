import { resolve } from "node:path";
import { Arguments } from "./arguments.ts";
import type { ToolCall } from "./event.ts";
import { type Finding, type Found, isUnknown } from "./finding.ts";
import type { Machine } from "./machine.ts";
import type { Script } from "./shell.ts";
import { COMMANDS } from "./table/index.ts";
import { TOOLS } from "./table/mcp.ts";
import { type CommandRow, type Invocation, isOneOf, type ShellPlace } from "./table/row.ts";
import { changesFiles, HOOK_FOLDERS, isHookFile, REMOVING_HOOK, removesHook } from "./table/safeguards.ts";

const MAX_COMMAND_CHARACTERS = 1_000_000;
/** Wrappers inside wrappers, and aliases of aliases. */
const MAX_DEPTH = 20;

/** The actions in a tool call. It reads no policy and calls no server. */
export async function findActions(call: ToolCall, cwd: string, machine: Machine): Promise<Finding[]> {
  if (call.kind === "mcp") {
    const name = call.name.replace(/(?<=[a-z])(?=[A-Z])|[^a-zA-Z\d]+/g, "_").toLowerCase();
    const found = TOOLS.find(({ tool }) => tool.test(name))?.find(call.input) ?? [];
    return found.map((each) => ({ ...each, cwd, text: call.name }));
  }
  if (call.kind === "edit") {
    const path = resolve(cwd, call.path);
    if (!isHookFile(path)) return [];
    const current = machine.readFile(path);
    const found = removesHook(current, call.removed ?? current, call.added) ? REMOVING_HOOK : [];
    return found.map((each) => ({ ...each, cwd, text: call.path }));
  }
  if (call.command.length > MAX_COMMAND_CHARACTERS)
    return [{ kind: "doubt", why: "It is over a million characters long. Put its data in a file.", cwd, text: "" }];
  // Most commands end here, before the parser is loaded.
  if (!namesKnownTool(call.command)) return [];
  const { readScript } = await import("./shell.ts");
  const place = { cwd: resolve(cwd, call.folder ?? "."), env: {}, input: "" };
  return new CommandReader(readScript, machine).script(call.command, place, 0);
}

const KNOWN_TOOLS = COMMANDS.flatMap((row) => (row.indirect ? [] : row.command.split(" ", 1)));
const KNOWN_NAMES = new Set(KNOWN_TOOLS.join("|").split("|"));
const KNOWN_PATTERNS = [...KNOWN_NAMES].filter((name) => name.includes("*")).join("|");

function namesKnownTool(command: string): boolean {
  const plain = command.replace(/["'\\]/g, "");
  const names = [...new Set(plain.split(/[^\w.-]+/))].map(programName);
  return names.some((name) => KNOWN_NAMES.has(name) || isOneOf(KNOWN_PATTERNS, name)) || HOOK_FOLDERS.test(plain);
}

/** `/usr/bin/pip3.12`, `prisma@latest` and `gh.exe` are `pip`, `prisma` and `gh`. */
function programName(word: string): string {
  return word.replace(/^.*[/\\]/s, "").replace(/(?<=.)@.*|\.(exe|cmd)$|(?<=^(python|pip|php))[\d.]+$/s, "");
}

function changesNothing(row: CommandRow, args: Arguments): boolean {
  const isDryRun = args.has("--dry-run") && args.value("--dry-run") !== "none";
  const asksForHelp = args.has("--help -help") || (args.raw.at(-1) === "-h" && args.has("-h"));
  return !row.wraps && (isDryRun || asksForHelp || args.has(row.unless ?? ""));
}

/** Reads one call's commands against the table. */
class CommandReader {
  readonly #readScript: (source: string) => Script;
  readonly #machine: Machine;
  readonly #earlier: Invocation["earlier"] = { tags: [], files: new Map() };

  constructor(readScript: (source: string) => Script, machine: Machine) {
    this.#readScript = readScript;
    this.#machine = machine;
  }

  script(source: string, outer: ShellPlace, depth: number): Finding[] {
    const { commands, error } = this.#readScript(source);
    const findings = commands.flatMap(({ words, env, folders, input, writes, text }) => {
      const cwd = folders.reduce((from, folder) => this.#resolve(from, folder), outer.cwd);
      const place = { ...outer, cwd, env: { ...outer.env, ...env }, input: input || outer.input };
      const written = input || words.slice(1).join(" ");
      const files = { machine: this.#machine, resolve: (path: string) => this.#resolve(cwd, path) };
      const found = [...this.#command(words, place, depth), ...changesFiles(writes, files, written)];
      for (const path of writes) this.#earlier.files.set(files.resolve(path), written);
      return found.map((each) => ({ cwd, text, ...each }));
    });
    if (!error || !namesKnownTool(source)) return findings;
    const why = `It could not be read as a shell command (${error}). Correct it, or split it up.`;
    return [...findings, { kind: "doubt", why, cwd: outer.cwd, text: source }];
  }

  #command([first = "", ...raw]: string[], place: ShellPlace, depth: number): (Found & { cwd: string })[] {
    const { cwd } = place;
    if (depth > MAX_DEPTH) return [{ kind: "doubt", why: `It nests over ${MAX_DEPTH} commands. Simplify it.`, cwd }];
    const program = programName(first);
    for (const row of COMMANDS) {
      if (!row.command.includes(program) && !row.command.includes("*")) continue;
      const [programs = "", ...subcommands] = row.command.split(" ");
      if (!isOneOf(programs, program)) continue;
      const args = new Arguments(raw, row.values);
      if (!subcommands.every((choices, index) => isOneOf(choices, args.words[index]))) continue;
      if (changesNothing(row, args)) return [];
      const rest = args.words.slice(subcommands.length);
      const found = row.find({ ...place, program, args, rest, ...this.#toolsAt(place, depth) });
      return found.map((each) => ({ cwd, ...each }));
    }
    return [];
  }

  #toolsAt(place: ShellPlace, depth: number): Pick<Invocation, "machine" | "earlier" | "resolve" | "read" | "run"> {
    const absolute = (path: string): string => this.#resolve(place.cwd, path);
    return {
      machine: this.#machine,
      earlier: this.#earlier,
      resolve: absolute,
      read: (path) => {
        if (path === "-" || path === "/dev/stdin") return place.input;
        if (path.startsWith("<(")) return path.slice(2, -1);
        return this.#earlier.files.get(absolute(path)) ?? this.#machine.readFile(absolute(path));
      },
      run: (command, changes) =>
        typeof command === "string"
          ? this.script(command, { ...place, ...changes }, depth + 1)
          : this.#command(command, { ...place, ...changes }, depth + 1),
    };
  }

  /** Makes a path absolute. Gives `cwd` for a path that only the running shell can know. */
  #resolve(cwd: string, path: string): string {
    const expanded = path
      .replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => this.#machine.home)
      .replace(/^\$\{?(PWD|CLAUDE_PROJECT_DIR)\}?(?=\/|$)/, ".");
    return isUnknown(expanded) || expanded === "-" ? cwd : resolve(cwd, expanded);
  }
}
