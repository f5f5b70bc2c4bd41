import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, found } from "../model/errors.ts";
import type { Hub } from "../model/hub.ts";
import { type Env, Replica } from "./replica.ts";

export const WEBHOOK_PATH = "/api/github/webhooks";
const SETTLE_WITHIN_MS = 90_000;
const LOG_TAIL = 4000;

/** What of this machine's environment the app gets. Tokens, proxies and GitHub addresses stay behind. */
const INHERITED = /^(PATH|HOME|TMPDIR|LANG|TZ|NODE_OPTIONS|NODE_V8_COVERAGE|LOG_LEVEL)$/;

export interface FleetOptions {
  env?: Env;
  appCommand?: string;
  /** Runs the app's service in this process, which is several times cheaper than a child process. */
  inProcess?: boolean;
  onOutput?: (text: string) => void;
}

/** The app under test: its replicas, their environment and their output. */
export class Fleet {
  readonly replicas: Replica[];
  log = "";
  /** How `start` runs the app, unless it is told otherwise. */
  readonly inProcess: boolean;
  private overrides: Env;

  constructor(
    private readonly hub: Hub,
    ports: number[],
    { env = {}, appCommand, inProcess = false, onOutput }: FleetOptions,
  ) {
    this.overrides = env;
    this.inProcess = inProcess;
    const record = (text: string): void => {
      this.log += text;
      onOutput?.(text);
    };
    this.replicas = ports.map((port) => new Replica(port, appCommand, record));
    hub.webhooks.address = this.url + WEBHOOK_PATH;
  }

  /** Passkeys need a host name, not an address. */
  get url(): string {
    return `http://localhost:${this.replicas[0]?.port}`;
  }

  get env(): Env {
    const { app, credentials, url, dir, limits } = this.hub;
    return {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      APP_ID: String(app.id),
      PRIVATE_KEY: credentials.privateKey,
      WEBHOOK_SECRET: credentials.webhookSecret,
      GITHUB_CLIENT_ID: credentials.clientId,
      GITHUB_CLIENT_SECRET: credentials.clientSecret,
      HOST: "127.0.0.1",
      GHE_HOST: new URL(url).host,
      GHE_PROTOCOL: "http",
      KOTHARO_URL: this.url,
      KOTHARO_DATA_DIR: join(dir, "data"),
      KOTHARO_PACING: limits.enforced ? undefined : "off",
      ...this.overrides,
    };
  }

  /** Starts the replicas that are not running. Changes to the environment stay for later starts. */
  async start(env: Env = {}, { inProcess = this.inProcess } = {}): Promise<void> {
    this.overrides = { ...this.overrides, ...env };
    for (const replica of this.replicas.filter(({ started }) => !started)) {
      // Listed at once: the app may ask for redeliveries before it has answered /healthz.
      this.hub.webhooks.targets.push(replica.url + WEBHOOK_PATH);
      await (inProcess ? replica.startInProcess(this.env) : replica.spawn(this.env)).catch(async (error: Error) => {
        await this.stop("SIGKILL", [replica]);
        throw this.failure(error.message);
      });
    }
  }

  async stop(signal: NodeJS.Signals, replicas = this.replicas): Promise<void> {
    const { webhooks } = this.hub;
    webhooks.targets = webhooks.targets.filter((target) => !replicas.some(({ url }) => target === url + WEBHOOK_PATH));
    await Promise.all(replicas.map((replica) => replica.stop(signal)));
  }

  kill(index: number): Promise<void> {
    return this.stop("SIGKILL", [found(this.replicas[index], `There is no replica ${index}`)]);
  }

  /** Waits until no webhook is in flight and the app is idle, both at one moment. */
  async settle(withinMs = SETTLE_WITHIN_MS, eachRound?: () => void): Promise<void> {
    const { webhooks } = this.hub;
    const deadline = Date.now() + withinMs;
    for (let pause = 2; Date.now() < deadline; pause = Math.min(pause * 1.2, 100)) {
      eachRound?.();
      const running = this.replicas.filter(({ started }) => started);
      if (running.some(({ died }) => died)) throw this.failure("The app exited by itself.");
      if (webhooks.inFlight === 0) {
        const delivered = webhooks.deliveries.length;
        const healths = await Promise.all(running.map((replica) => replica.health()));
        const quiet = webhooks.inFlight === 0 && webhooks.deliveries.length === delivered;
        if (quiet && healths.every((health) => health?.idle)) return;
      }
      await sleep(pause);
    }
    throw this.failure(`The app did not come to rest within ${withinMs / 1000} s.`);
  }

  private failure(message: string): ApiError {
    return new ApiError(504, `${message} Its last output:\n${this.log.slice(-LOG_TAIL)}`);
  }
}
