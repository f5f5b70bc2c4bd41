import { once } from "node:events";
import type { Server } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { createAdaptorServer } from "@hono/node-server";
import pino from "pino";
import type { Running } from "../../../src/service/start.ts";
import { ROOT } from "./build.ts";
import { shiftDebouncerClock, skipPause } from "./pauses.ts";
import type { Env, Health } from "./replica.ts";

const BUILT_SERVICE = pathToFileURL(join(ROOT, "dist/service/start.js")).href;

/** The built app's service, listening on its port but running in this process. */
export class InProcessApp {
  private constructor(
    private readonly service: Running,
    private readonly server: Server,
  ) {}

  static async start(env: Env, port: number, onOutput: (text: string) => void): Promise<InProcessApp> {
    const { startService } = await import(BUILT_SERVICE);
    await shiftDebouncerClock();
    const given = Object.entries({ ...env, PORT: String(port) }).filter(([, value]) => value);
    const service: Running = await startService(Object.fromEntries(given));
    // Probot pipes its log to standard output, and has no setting for another place.
    service.log[pino.symbols.streamSym].unpipe().setEncoding("utf8").on("data", onOutput).resume();
    const server = createAdaptorServer({ fetch: service.routes.fetch, overrideGlobalObjects: false }) as Server;
    server.keepAliveTimeout = 120_000;
    await once(server.listen(port, "127.0.0.1"), "listening");
    return new InProcessApp(service, server);
  }

  async health(): Promise<Health> {
    const health: Health = await (await this.service.routes.request("/healthz")).json();
    if (health.idle) skipPause();
    return health;
  }

  /** Lets running jobs end. */
  async stop(): Promise<void> {
    this.server.close().closeAllConnections();
    await this.service.stop();
  }
}
