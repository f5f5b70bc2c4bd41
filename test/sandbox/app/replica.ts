import { type ChildProcess, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { CLI, ROOT } from "./build.ts";
import { InProcessApp } from "./in-process.ts";

const START_WITHIN_MS = 90_000;
const STOP_WITHIN_MS = 10_000;

export type Env = Record<string, string | undefined>;

export interface Health {
  idle?: boolean;
}

/** One instance of the app under test: a child process, or its service in this process. */
export class Replica {
  private child?: ChildProcess;
  private service?: InProcessApp;
  private readonly killAtExit = (): void => this.signal("SIGKILL");

  constructor(
    readonly port: number,
    private readonly command: string | undefined,
    private readonly onOutput: (text: string) => void,
  ) {}

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  get pid(): number | undefined {
    return this.child?.pid;
  }

  /** It was started and nobody has stopped it, though it may have died. */
  get started(): boolean {
    return this.child !== undefined || this.inProcess;
  }

  get inProcess(): boolean {
    return this.service !== undefined;
  }

  get died(): boolean {
    return this.child !== undefined && (this.child.exitCode !== null || this.child.signalCode !== null);
  }

  async startInProcess(env: Env): Promise<void> {
    this.service = await InProcessApp.start(env, this.port, this.onOutput);
  }

  async spawn(env: Env): Promise<void> {
    // A shell command gets a process group of its own, so that its children stop with it.
    const options = { cwd: ROOT, env: { ...env, PORT: String(this.port) }, detached: this.command !== undefined };
    this.child = this.command
      ? spawn(this.command, { ...options, shell: true })
      : spawn(process.execPath, [CLI, "serve"], options);
    for (const stream of [this.child.stdout, this.child.stderr]) stream?.setEncoding("utf8").on("data", this.onOutput);
    process.once("exit", this.killAtExit);
    for (const deadline = Date.now() + START_WITHIN_MS; !(await this.health()); await sleep(50)) {
      if (this.died) throw new Error("The app exited while it was starting.");
      if (Date.now() > deadline) throw new Error("The app did not answer /healthz in time.");
    }
  }

  async stop(signal: NodeJS.Signals): Promise<void> {
    await this.service?.stop();
    this.service = undefined;
    if (this.child && !this.died) {
      const timer = setTimeout(this.killAtExit, STOP_WITHIN_MS);
      this.signal(signal);
      await once(this.child, "close");
      clearTimeout(timer);
    }
    process.off("exit", this.killAtExit);
    this.child = undefined;
  }

  /** Undefined while it does not answer. */
  async health(): Promise<Health | undefined> {
    if (this.service) return this.service.health();
    try {
      const response = await fetch(`${this.url}/healthz`, { signal: AbortSignal.timeout(5000) });
      const health = (await response.json()) as Health;
      return response.ok ? health : undefined;
    } catch {
      return undefined;
    }
  }

  private signal(signal: NodeJS.Signals): void {
    if (this.pid && !this.died) process.kill(this.command ? -this.pid : this.pid, signal);
  }
}

/** It lies below the ports that the system hands out, so no connection takes it while the app is stopped. */
export async function freePort(): Promise<number> {
  const port = randomInt(10_100, 32_000);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EADDRINUSE") return freePort();
    throw error;
  }
  await once(server.close(), "close");
  return port;
}
