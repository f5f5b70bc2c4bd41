import { Arguments } from "../arguments.ts";
import type { Found } from "../finding.ts";
import { NODE_VALUES } from "./packages.ts";
import type { CommandRow, Invocation, ShellPlace } from "./row.ts";

interface Wrapping {
  values?: string;
  /** How many words, such as a container's name, come before the command. */
  skip?: number;
  host?: ShellPlace["host"];
}

function special(command: string, find: CommandRow["find"], values?: string): CommandRow {
  return { command, values, indirect: true, wraps: true, find };
}

/** A program that runs the rest of its arguments. */
function wraps(command: string, { values, skip = 0, host }: Wrapping = {}): CommandRow {
  const find = ({ args, rest, env, run }: Invocation): Found[] => {
    const start = args.words.length - rest.length + skip;
    const own = new Arguments(args.before(start), values);
    const words = args.from(start);
    const firstWord = words.findIndex((word) => !/^\w+=/.test(word));
    const assignments = [...own.values("-e --env"), ...words.slice(0, firstWord)].map((text) => text.split(/=(.*)/s));
    const inner = words.slice(firstWord);
    // `ssh host "a && b"` is handed a script.
    return run(inner.length === 1 ? `${inner[0]}` : inner, {
      env: { ...env, ...Object.fromEntries(assignments) },
      ...(host && { host }),
    });
  };
  return special(command, find, values);
}

function shell({ args, input, earlier, resolve, run }: Invocation): Found[] {
  const own = new Arguments(args.before(0), "-o");
  const [first] = args.words;
  if (own.has("-n")) return [];
  if (own.has("-c")) return run(first ?? "");
  if (first === undefined || own.has("-s")) return run(input, { input: "" });
  return run(earlier.files.get(resolve(first)) ?? args.from(0));
}

/** Variables from a file other than `.env` may name another database, so the file's name is kept as a hint. */
function loadsVariables({ program, args, earlier, run }: Invocation): Found[] {
  const file = program.startsWith("dotenv") ? new Arguments(args.before(0), "-e -f").value("-e -f") : args.words[0];
  if (/\.env\b/.test(file ?? "")) earlier.envFile = file;
  return program.startsWith("dotenv") ? run(args.from(args.words[0] === "run" ? 1 : 0)) : [];
}

function xargs({ args, input, run }: Invocation): Found[] {
  const placeholder = new Arguments(args.before(0), "-I").value("-I");
  const known = input.split(/\s+/).filter(Boolean);
  const items = known.length > 0 ? known : ["$ARGUMENT"];
  const words = args.from(0);
  if (!placeholder) return run([...words, ...items], { input: "" });
  return items.flatMap((item) => run(words.map((word) => word.replaceAll(placeholder, () => item))));
}

function findExec({ args: { raw }, run }: Invocation): Found[] {
  const start = raw.findIndex((word) => word === "-exec" || word === "-execdir");
  return start < 0 ? [] : run(raw.slice(start + 1).filter((word) => word !== ";" && word !== "+"));
}

function python({ args, run }: Invocation): Found[] {
  const module = args.before(0).indexOf("-m");
  return args.before(0).includes("-c") ? [] : run(module < 0 ? args.from(0) : args.raw.slice(module + 1));
}

const DOCKER_VALUES = "-e --env -u --user -w --workdir -f --file -p -v --volume --name --network --env-file --profile";

export const WRAPPERS: CommandRow[] = [
  special("bash|sh|zsh|dash|ksh", shell, "-o"),
  special("eval", ({ args, run }) => run(args.raw.join(" "))),
  special("source|.|dotenv|dotenv-cli", loadsVariables, "-e -f"),
  special("xargs", xargs, "-I -n -P -L -d -a -s -E"),
  special("find", findExec),
  special("python|py", python, "-W -X"),
  special("command", ({ args, run }) => (/^-[vV]$/.test(args.raw[0] ?? "") ? [] : run(args.from(0)))),
  wraps("sudo|doas", { values: "-u -g -D --user" }),
  wraps("env|cross-env", { values: "-u -C --unset" }),
  wraps("time|nohup|exec|nice|stdbuf|setsid|caffeinate|watch|corepack", { values: "-n" }),
  wraps("timeout|gtimeout", { values: "-s -k --signal", skip: 1 }),
  wraps("npx|bunx|pnpx|uvx", { values: "-p --package --from --with" }),
  wraps("npm|pnpm|yarn|bun exec|dlx|x", { values: `${NODE_VALUES} --package` }),
  wraps("uv|poetry|pipenv|pdm|pipx|conda|pixi|hatch run", { values: "--with --project --directory -n -p --python" }),
  wraps("bundle exec"),
  wraps("php|node|tsx|ts-node|ruby", { values: "-r -e -p" }),
  wraps("docker compose exec|run", { values: DOCKER_VALUES, skip: 1, host: "container" }),
  wraps("docker|docker-compose|podman exec|run", { values: DOCKER_VALUES, skip: 1, host: "container" }),
  wraps("ssh", { values: "-i -p -o -l -J -F", skip: 1, host: "remote" }),
  wraps("kubectl exec", { values: "-n --namespace -c --context", skip: 1, host: "remote" }),
  wraps("heroku|railway|doppler|op|infisical run", { values: "-a --app -e -c --config -p --env-file", host: "remote" }),
  wraps("aws-vault exec", { skip: 1, host: "remote" }),
  special("fly|flyctl ssh console", ({ args, run }) => run(args.value("-C") ?? "", { host: "remote" }), "-C -a"),
];
