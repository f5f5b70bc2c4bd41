import { Console } from "node:console";
import { PassThrough } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { CLI } from "../sandbox/app/build.ts";
import { type RunOptions, type RunResult, run } from "../scenarios/harness/http.ts";
import { SHORT_LIVED } from "../setup/preloads.ts";

/** These read standard input, handle signals, or wait while the test goes on. */
const NEED_A_PROCESS = ["ask", "gate", "hook", "login", "mcp", "selftest", "serve", "setup", "wait"];
/** Less than a test may take, so that a command which hangs does not keep the process from later tests. */
const END_WITHIN_MS = 100_000;

let runs = 0;
let lastRun: Promise<unknown> = Promise.resolve();

/**
 * Runs the built `kotharo` command. Loading its modules costs far more than most commands do, so it runs in this
 * process where it can. Such runs take turns, since each has the process's environment and output to itself.
 */
export function runKotharo(args: string[], options: RunOptions): Promise<RunResult> {
  const { onOutput, input, timeout } = options;
  if (process.env.KOTHARO_TEST_SPAWN || onOutput || input || timeout || NEED_A_PROCESS.includes(args[0] ?? "")) {
    return spawnKotharo(args, options);
  }
  const result = lastRun.then(() => runInProcess(args, options));
  lastRun = Promise.allSettled([result]);
  return result;
}

/** Runs it as a process of its own. */
export function spawnKotharo(args: string[], options: RunOptions): Promise<RunResult> {
  return run(process.execPath, [CLI, ...args], { ...options, env: { NODE_OPTIONS: SHORT_LIVED, ...options.env } });
}

async function runInProcess(args: string[], { cwd, env }: RunOptions): Promise<RunResult> {
  const output = { stdout: "", stderr: "" };
  const [stdout, stderr] = (["stdout", "stderr"] as const).map((name) =>
    new PassThrough({ encoding: "utf8" }).on("data", (text) => {
      output[name] += text;
    }),
  );
  let exited: RunResult | undefined;
  const exit = (code = 0): never => {
    exited ??= { code, ...output };
    throw new Error("The command has exited.");
  };

  const before = { cwd: process.cwd(), env: { ...process.env } };
  const undo = [
    replace(process, { argv: [process.execPath, CLI, ...args], stdout, stderr, exit }),
    replace(globalThis, { console: new Console({ stdout, stderr }) }),
  ];
  try {
    moveTo(cwd, env);
    const ended = import(`${pathToFileURL(CLI)}?run=${++runs}`);
    const tooLate = sleep(END_WITHIN_MS, true, { ref: false });
    if ((await Promise.race([ended, tooLate])) === true) throw new Error(`kotharo ${args.join(" ")} did not end.`);
    return exited ?? { code: Number(process.exitCode ?? 0), ...output };
  } finally {
    process.exitCode = undefined;
    moveTo(before.cwd, before.env);
    for (const restore of undo) restore();
  }
}

function moveTo(cwd: string, env: NodeJS.ProcessEnv): void {
  process.chdir(cwd);
  for (const name of Object.keys(process.env)) delete process.env[name];
  for (const [name, value] of Object.entries(env)) if (value !== undefined) process.env[name] = value;
}

/** Gives the function that undoes it. */
function replace(target: object, values: Record<string, unknown>): () => void {
  const before = Object.keys(values).map((name) => [name, Object.getOwnPropertyDescriptor(target, name)]);
  for (const [name, value] of Object.entries(values))
    Object.defineProperty(target, name, { value, configurable: true });
  return () => Object.defineProperties(target, Object.fromEntries(before));
}
