import {
  type Command,
  forEachChild,
  type ParsedScript,
  parse,
  type Redirection,
  type SyntaxNode,
  type Word,
  type WordPart,
} from "unbash";

/** One simple command of a script, with quotes removed and the script's own variables filled in. */
export interface SimpleCommand {
  words: string[];
  /** The variables that the script or the command sets. */
  env: Record<string, string>;
  /** Each `cd` that comes before it, in order. */
  folders: string[];
  /** What it reads on standard input, as far as the script shows. */
  input: string;
  /** The files that its output is redirected to. */
  writes: string[];
  text: string;
}

export interface Script {
  commands: SimpleCommand[];
  /** Why a part of it could not be read. */
  error?: string;
}

type ShellScope = Pick<SimpleCommand, "env" | "folders">;

/** Loops are unrolled, so a short script can hold very many. */
const MAX_COMMANDS = 2000;
const CURRENT_BRANCH =
  /^(\$\(|`)\s*git (branch --show-current|(rev-parse --abbrev-ref|symbolic-ref --short) HEAD)\s*[)`]$/;

/** Every command that a script may run, in order, whichever way its conditions turn out. */
export function readScript(source: string): Script {
  const script: Script = { commands: [] };

  const visit = (node: SyntaxNode, scope: ShellScope, input = ""): void => {
    if (script.commands.length > MAX_COMMANDS) {
      script.error = `it runs over ${MAX_COMMANDS} commands`;
      return;
    }
    if (node.type === "Script") script.error ??= node.errors?.[0]?.message;
    if (node.type === "Pipeline") {
      for (const [index, command] of node.commands.entries())
        visit(command, scope, index > 0 ? outputOf(script.commands.at(-1)) : "");
    } else if (node.type === "For" && node.wordlist?.length) {
      for (const word of node.wordlist) {
        visit(word, scope);
        scope.env[node.name.value] = expand(word, scope);
        visit(node.body, scope);
      }
    } else {
      const isSubshell = node.type === "Subshell" || node.type === "CommandExpansion";
      const inner = isSubshell ? { env: { ...scope.env }, folders: scope.folders } : scope;
      forEachChild(node, (child) => visit(child, inner));
      if (node.type === "Command") script.commands.push(simpleCommand(node, scope, input));
    }
  };

  visit(parse(source.replaceAll("\r\n", "\n")), { env: {}, folders: [] });
  return script;
}

/** Also applies what the command does to later ones: `cd`, `export` and assignments. */
function simpleCommand(command: Command, scope: ShellScope, piped: string): SimpleCommand {
  const typed = command.name ? [command.name, ...command.args] : [];
  const words = typed.flatMap((word) => {
    if (word.type !== "Word") return word.text;
    const value = expand(word, scope);
    const isSplit = /^\$\{?\w+\}?$/.test(word.text) && !value.includes("$");
    return isSplit ? value.split(/\s+/).filter(Boolean) : value;
  });
  const env = command.name && words[0] !== "export" ? { ...scope.env } : scope.env;
  for (const part of [...command.prefix, ...command.args]) {
    if (part.type === "Assignment" && part.value.type === "Word") env[part.name] = expand(part.value, scope);
  }
  const simple = {
    words,
    env: { ...env },
    folders: scope.folders,
    input: command.redirects.map((redirect) => textSentBy(redirect, scope)).join("") || piped,
    writes: command.redirects.flatMap((redirect) =>
      redirect.type === "Redirect" && redirect.operator.includes(">") && redirect.target
        ? expand(redirect.target, scope)
        : [],
    ),
    text: typed.map(({ text }) => text).join(" "),
  };
  if (words[0] === "cd" || words[0] === "pushd") scope.folders = [...scope.folders, words[1] ?? "~"];
  if (words[0] === "popd") scope.folders = scope.folders.slice(0, -1);
  return simple;
}

function textSentBy(redirect: Redirection, scope: ShellScope): string {
  if (redirect.type === "HereDoc") return redirect.body.text;
  return redirect.type === "HereString" && redirect.target ? expand(redirect.target, scope) : "";
}

/** What a command prints, where its own text shows that. */
function outputOf(command: Pick<SimpleCommand, "words" | "input"> | undefined): string {
  const [program, ...rest] = command?.words ?? [];
  if (program !== "echo" && program !== "printf") return program === "cat" ? (command?.input ?? "") : "";
  const printed = rest.filter((word, index) => index > 0 || !/^(-[neE]+|%s(\\n)?)$/.test(word));
  return printed.join(" ").replaceAll("\\n", "\n");
}

/**
 * Expands the variables and `$(…)` whose values the script shows, and leaves the rest as typed. `<(cmd)` becomes
 * `<(what cmd prints)`.
 */
function expand(word: Word, scope: ShellScope): string {
  const textOf = (part: WordPart): string => {
    if (part.type === "DoubleQuoted") return part.parts.map(textOf).join("");
    if (part.type === "SimpleExpansion" || part.type === "ParameterExpansion") {
      const name = part.text.replace(/^\$\{?|\}$/g, "");
      return Object.hasOwn(scope.env, name) ? (scope.env[name] as string) : part.text;
    }
    if (part.type === "ProcessSubstitution") return `<(${printedBy(part.script, scope)})`;
    if (part.type !== "CommandExpansion") return "value" in part ? part.value : part.text;
    return CURRENT_BRANCH.test(part.text) ? "HEAD" : printedBy(part.script, scope) || part.text;
  };
  return word.parts ? word.parts.map(textOf).join("") : word.value;
}

/** As in `--body "$(cat <<EOF … EOF)"`. */
function printedBy(script: ParsedScript | undefined, scope: ShellScope): string {
  const only = script?.commands.length === 1 ? script.commands[0]?.command : undefined;
  return only?.type === "Command" ? outputOf(simpleCommand(only, { ...scope, env: { ...scope.env } }, "")) : "";
}
