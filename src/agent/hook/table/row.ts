import type { Arguments } from "../arguments.ts";
import type { Found } from "../finding.ts";
import type { Machine } from "../machine.ts";

/** Where a command runs. Wrappers change it for the command that they run. */
export interface ShellPlace {
  cwd: string;
  env: Record<string, string>;
  /** Standard input, as far as the script shows. */
  input: string;
  /** A container is on this machine. A remote is not, or gets its variables from elsewhere. */
  host?: "container" | "remote";
}

/** One command, as a row sees it. */
export interface Invocation extends ShellPlace {
  program: string;
  args: Arguments;
  /** The words after those that the row's `command` names. */
  rest: string[];
  machine: Machine;
  /** What earlier commands of the same call did. */
  earlier: { branch?: string; tags: string[]; files: Map<string, string>; envFile?: string; cluster?: string };
  /** A path of the command, made absolute. */
  resolve(path: string): string;
  /** A file's text, as earlier commands leave it. `-` is standard input. */
  read(path: string): string;
  /** Looks up in the command table a command or script that this command runs. */
  run(command: string[] | string, place?: Partial<ShellPlace>): Found[];
}

export interface CommandRow {
  /** The program and its subcommands, as in `npm|pnpm install|add`. A `*` stands for any text. */
  command: string;
  /** The flags that take the next word as their value. */
  values?: string;
  /** Flags with which the command changes nothing. `--help` and `--dry-run` always count. */
  unless?: string;
  /** Harmless by itself: it matters only for a command that it runs, or a hook's file that it changes. */
  indirect?: boolean;
  /** It runs another command, whose flags are not its own. */
  wraps?: boolean;
  find(call: Invocation): Found[];
}

/** Whether a word is one of the `|`-separated choices. */
export function isOneOf(choices: string, word = ""): boolean {
  return choices.split("|").some((choice) => {
    const [start = "", end] = choice.split("*");
    return end === undefined ? word === choice : word !== "" && word.startsWith(start) && word.endsWith(end);
  });
}
