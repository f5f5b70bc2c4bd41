import { join } from "node:path";
import { text } from "node:stream/consumers";
import { loadEnvironment } from "../../../src/service/environment.ts";
import { withStore } from "../../../src/service/storage.ts";
import { searchLedger } from "../../../src/store/ledger-search.ts";
import { exportLedger } from "../../../src/web/ledger-export.ts";
import { runKotharo, spawnKotharo } from "../../cli/run-kotharo.ts";
import type { Env } from "../../sandbox/app/replica.ts";
import type { RepoOptions } from "../../sandbox/controls/repos.ts";
import { type FaultSettings, HEALTHY } from "../../sandbox/http/faults.ts";
import { ORG } from "../../sandbox/model/cast.ts";
import { type Sandbox, type SandboxOptions, startSandbox } from "../../sandbox/sandbox.ts";
import { LOOPBACK_ONLY } from "../../setup/preloads.ts";
import { freshDatabase } from "../../store/postgres.ts";
import { dataOf, type Json, type RunOptions, send } from "./http.ts";
import { TestRepo } from "./repo.ts";

const PROFILE = { repo: ".github", path: "kotharo/team.toml" };

export async function startWorld(options: SandboxOptions = {}): Promise<World> {
  const world = new World();
  await world.start(options);
  return world;
}

/** A sandbox with the app running against it. */
export class World {
  private sandbox!: Sandbox;
  private database: Awaited<ReturnType<typeof freshDatabase>>;
  private repos = 0;
  private unsettled = 0;

  async start(options: SandboxOptions): Promise<void> {
    this.database = options.replicas === 0 ? undefined : await freshDatabase();
    this.sandbox = await startSandbox({
      ...options,
      env: { NODE_OPTIONS: LOOPBACK_ONLY, DATABASE_URL: this.database?.url, ...options.env },
    });
  }

  async stop(): Promise<void> {
    await this.sandbox?.stop();
    await this.database?.drop();
  }

  get hub() {
    return this.sandbox.hub;
  }

  get fleet() {
    return this.sandbox.fleet;
  }

  get api(): string {
    return this.hub.url;
  }

  get app(): string {
    return this.fleet.url;
  }

  get appEnv(): Env {
    return this.fleet.env;
  }

  get tokens(): Record<string, string> {
    return this.sandbox.tokens;
  }

  async control(method: string, path: string, body?: unknown): Promise<Json> {
    const url = `${this.api}/_sandbox/${path.replace(/^\//, "")}`;
    return dataOf(await send(method, url, body), `${method} ${url}`);
  }

  async repo(options: Partial<RepoOptions> = {}): Promise<TestRepo> {
    const { name = `repo-${++this.repos}`, files } = options;
    const body = { ...options, name, files: { "README.md": `# ${name}\n`, ...files } };
    const { id } = await this.step(() => this.control("POST", "repos", body));
    return new TestRepo(this, id);
  }

  /** Writes or removes the org's team profile. */
  async profile(toml: string | null): Promise<TestRepo> {
    const known = this.hub.repo(`${ORG}/${PROFILE.repo}`);
    if (!known) return this.repo({ name: PROFILE.repo, files: toml === null ? {} : { [PROFILE.path]: toml } });
    const repo = new TestRepo(this, known.id);
    await repo.seed(known.defaultBranch, { [PROFILE.path]: toml });
    return repo;
  }

  async settle(withinMs?: number): Promise<void> {
    await this.fleet.settle(withinMs, () => this.demandNoGaps());
    this.demandNoGaps();
  }

  demandNoGaps(): void {
    const gaps = new Set(this.hub.gaps.splice(0));
    if (gaps.size > 0) throw new Error(`The sandbox could not answer:\n${[...gaps].join("\n")}`);
  }

  /** Does something, then lets the app catch up, unless this is inside `together`. */
  async step<T>(action: () => T | Promise<T>): Promise<T> {
    const result = await action();
    if (this.unsettled === 0) await this.settle();
    return result;
  }

  /** Takes several steps without waiting for the app between them. */
  together<T>(steps: () => Promise<T>): Promise<T> {
    return this.step(() => {
      this.unsettled++;
      return steps().finally(() => this.unsettled--);
    });
  }

  withWebhooks<T>(webhooks: "hold" | "drop", steps: () => Promise<T>): Promise<T> {
    return this.together(async () => {
      await this.faults({ webhooks });
      return steps().finally(() => this.faults({ webhooks: "deliver" }));
    });
  }

  async faults(settings: FaultSettings): Promise<void> {
    await this.control("POST", "faults", settings);
  }

  heal(): Promise<void> {
    return this.faults(HEALTHY);
  }

  /** Sends the last webhook of an event, such as `push` or `issue_comment.created`, again. */
  redeliver(event: string): Promise<void> {
    return this.step(() => this.control("POST", "redeliver", { event }));
  }

  advance(seconds: number): void {
    this.hub.advance(seconds);
  }

  calls(): { method: string; path: string }[] {
    return [...this.hub.calls];
  }

  clearCalls(): void {
    this.hub.calls = [];
  }

  log(): string {
    return this.fleet.log;
  }

  async stopApp(signal: NodeJS.Signals = "SIGKILL"): Promise<void> {
    const [replica] = this.fleet.replicas;
    if (replica?.inProcess && !(await replica.health())?.idle) {
      throw new Error("Only a child process can be stopped in the middle of a job. Call world.spawnApp() first.");
    }
    await this.fleet.stop(signal);
  }

  /** Makes the app a child process until it is next stopped, so that it can be killed. */
  async spawnApp(): Promise<void> {
    if (!this.fleet.inProcess) return;
    await this.settle();
    await this.stopApp();
    await this.step(() => this.fleet.start({}, { inProcess: false }));
  }

  startApp(env?: Env): Promise<void> {
    return this.step(() => this.fleet.start(env));
  }

  async restart(env?: Env): Promise<void> {
    await this.stopApp();
    await this.startApp(env);
  }

  killReplica(index: number): Promise<void> {
    return this.fleet.kill(index);
  }

  /** Runs the `kotharo` command with the app's own environment. */
  cli(args: string[], { env, cwd = this.hub.dir, onOutput }: Partial<RunOptions> = {}) {
    const options = { cwd, onOutput, env: { ...this.fleet.env, HOME: this.hub.dir, ...env } };
    return this.fleet.inProcess ? runKotharo(args, options) : spawnKotharo(args, options);
  }

  /** The entries that `kotharo audit` prints. */
  async ledger(): Promise<Json[]> {
    const lines = await withStore(
      async ({ db }) => text(exportLedger(await searchLedger(db, {}), "jsonl")),
      loadEnvironment(this.appEnv, join(this.hub.dir, ".env")),
    );
    return lines.split("\n").flatMap((line) => (line ? [JSON.parse(line)] : []));
  }
}
