import { once } from "node:events";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { Location } from "../../src/store/database.ts";
import { ROOT } from "../sandbox/app/build.ts";
import type { SandboxOptions } from "../sandbox/sandbox.ts";
import { World } from "../scenarios/harness/world.ts";
import { LOOPBACK_ONLY, preloading } from "../setup/preloads.ts";
import { until } from "../until.ts";
import { Org } from "./org.ts";

export const LATENCY_MS = 50;
const SENDERS = 32;
const SETTLE_WITHIN_MS = 1_200_000;

export interface Call {
  method: string;
  path: string;
  status: number;
  /** When the stand-in sent its reply. */
  repliedAt: number;
}

export interface Usage {
  cpuMs: number;
  mib: number;
  peakMib: number;
}

export interface Outcome {
  calls: Call[];
  /** From the sending of the webhooks to GitHub's reply to the first check. Missing if none was written. */
  checkMs?: number;
}

/** What every rig is started with. The benchmark sets `appCommand` to measure an altered app. */
export const RIG_DEFAULTS: SandboxOptions = {};

/** Gives `measure` a fresh sandbox and app of its own. */
export async function withRig<T>(
  measure: (rig: Rig) => Promise<T>,
  options: SandboxOptions = {},
  database: Location["kind"] = "sqlite",
): Promise<T> {
  const rig = new Rig();
  try {
    await rig.start({ ...RIG_DEFAULTS, ...options }, database);
    return await measure(rig);
  } finally {
    await rig.world.stop();
  }
}

/** The built app, and a sandbox whose replies leave 50 ms after their calls came, whatever they took to make. */
export class Rig {
  readonly world = new World();
  org!: Org;
  /** The app's calls since `forget`. */
  calls: Call[] = [];
  private latencyMs = LATENCY_MS;

  async start(options: SandboxOptions, database: Location["kind"]): Promise<void> {
    const env = {
      NODE_OPTIONS: [process.env.NODE_OPTIONS ?? "", LOOPBACK_ONLY, preloading("../bench/probe.cjs")].join(" "),
      // Only a start begins a sweep, so that none falls into a measurement.
      KOTHARO_SWEEP_MINUTES: "1440",
      ...(database === "sqlite" && { DATABASE_URL: undefined }),
    };
    await this.world.start({ ...options, env, around: (request, answer) => this.delay(request, answer) });
    this.hub.faults.set({ senders: SENDERS });
    this.org = new Org(this.world);
    await this.settle();
  }

  get hub() {
    return this.world.hub;
  }

  settle(): Promise<void> {
    return this.world.settle(SETTLE_WITHIN_MS);
  }

  /** For what is not measured: GitHub answers at once, and nothing of it is kept. */
  async prepare<T>(work: () => T | Promise<T>): Promise<T> {
    const { latencyMs } = this;
    this.latencyMs = 0;
    const forgetting = setInterval(() => this.forget(), 1000);
    try {
      const result = await work();
      await this.settle();
      return result;
    } finally {
      clearInterval(forgetting);
      this.forget();
      this.latencyMs = latencyMs;
    }
  }

  /** Lets `act` happen on GitHub, and only then sends its webhooks. Gives the time at which they left. */
  async release(act: () => unknown): Promise<number> {
    this.hub.faults.set({ webhooks: "hold" });
    await act();
    this.forget();
    this.hub.faults.set({ webhooks: "deliver" });
    const sentAt = performance.now();
    this.hub.webhooks.pump();
    return sentAt;
  }

  /** Lets `act` happen on GitHub, then sends its webhooks as fast as the app acknowledges them. */
  async flood(keepAlive: boolean, act: () => unknown): Promise<{ status: number; ms: number }[]> {
    const { faults, webhooks, credentials } = this.hub;
    faults.set({ webhooks: "drop" });
    this.forget();
    await act();
    faults.set({ webhooks: "deliver" });
    const workerData = {
      urls: webhooks.targets,
      secret: credentials.webhookSecret,
      senders: SENDERS,
      keepAlive,
      webhooks: webhooks.made,
    };
    const [acks] = await once(new Worker(join(ROOT, "test/bench/senders.js"), { workerData }), "message");
    return acks;
  }

  /** All that the app does about one event, and about the webhooks that its own writes cause. */
  async event(act: () => unknown): Promise<Outcome> {
    const sentAt = await this.release(act);
    // Asking whether the app is idle takes its time, so that waits until the check should be there.
    await sleep(3 * this.latencyMs);
    await this.settle();
    const check = this.calls.find(({ method, path }) => method === "POST" && path.endsWith("/check-runs"));
    return { calls: this.calls, checkMs: check && check.repliedAt - sentAt };
  }

  async usage(): Promise<Usage> {
    const { fleet } = this.world;
    fleet.log = "";
    process.kill(fleet.replicas[0]?.pid as number, "SIGUSR2");
    const told = (): string | undefined => /^usage (.*)\n/m.exec(fleet.log)?.[1];
    await until(told);
    return JSON.parse(told() as string);
  }

  /** The sandbox keeps every webhook, which at this size is gigabytes. */
  forget(): void {
    this.calls = [];
    this.hub.webhooks.made.length = 0;
    this.hub.webhooks.deliveries.length = 0;
    this.world.clearCalls();
  }

  private async delay(request: Request, answer: () => Promise<Response>): Promise<Response> {
    const path = /^\/api(?:\/v3)?(\/.*)/.exec(new URL(request.url).pathname)?.[1];
    // Only the app uses the address that GitHub Enterprise Server has.
    if (!path) return answer();
    const dueAt = performance.now() + this.latencyMs;
    const response = await answer();
    // A timer may fire up to a millisecond early.
    while (performance.now() < dueAt) await sleep(Math.max(0, dueAt - performance.now()));
    this.calls.push({ method: request.method, path, status: response.status, repliedAt: performance.now() });
    return response;
  }
}
