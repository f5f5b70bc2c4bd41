import { Hono } from "hono";
import { causesOf } from "../core/failures.ts";
import { RetryLater } from "../core/jobs.ts";
import type { QueuedJob } from "../core/queue.ts";
import { runJob } from "../engine/jobs/run.ts";
import { describeError } from "../github/errors.ts";
import { prune } from "../store/prune.ts";
import { startSweeps } from "../sweep/schedule.ts";
import { webRoutes } from "../web/routes.ts";
import { kotharoApp } from "./app.ts";
import type { Environment } from "./environment.ts";
import { startExpiries } from "./expiries.ts";
import { healthRoutes } from "./health.ts";
import { createMetrics, type Metrics } from "./metrics.ts";
import { openServices, type ServerServices } from "./open.ts";
import { Readiness } from "./readiness.ts";
import { webhookRoutes } from "./webhooks.ts";

const PRUNE_EVERY_MS = 60 * 60_000;

export interface Running {
  routes: Hono;
  log: ServerServices["log"];
  /** Answers every long poll now, and later ones at once, so that the server can close. */
  endWaits(): void;
  /** Lets running jobs end. */
  stop(): Promise<void>;
}

/** Starts the jobs and timers, and gives the routes to serve. GitHub need not be up. */
export async function startService(env: Environment): Promise<Running> {
  const services = await openServices(env);
  const { store, github, log } = services;
  const metrics = createMetrics(services);
  await github.probot.load(kotharoApp(services));

  const readiness = new Readiness(store);
  const onWebhookAnswered = (status: number): void => {
    metrics.countWebhook(status);
    if (status === 503) readiness.noteFailedWrite();
  };

  const stopping = new AbortController();
  const routes = new Hono()
    .route("/", webhookRoutes(services, onWebhookAnswered))
    .route("/", healthRoutes(store, readiness))
    .route("/", metrics.routes)
    .route("/", webRoutes(services, stopping.signal))
    .onError((error, c) => {
      log.error({ path: c.req.path }, describeError(error));
      return c.text("Kotharo cannot answer now. Try again.\n", 503);
    });

  try {
    await store.startWork((job) => runLogged(services, metrics, job));
  } catch (error) {
    await store.close();
    throw error;
  }
  const stopSweeps = await startSweeps(services);
  const stopExpiries = startExpiries(services);
  const pruneNow = (): void => {
    prune(store, Date.now()).catch((error: unknown) => log.warn(`Could not prune: ${describeError(error)}`));
  };
  const pruning = setInterval(pruneNow, PRUNE_EVERY_MS);
  pruneNow();

  return {
    routes,
    log,
    endWaits: () => stopping.abort(),
    async stop() {
      stopping.abort();
      clearInterval(pruning);
      stopSweeps();
      stopExpiries();
      await store.close();
    },
  };
}

async function runLogged(services: ServerServices, metrics: Metrics, job: QueuedJob): Promise<void> {
  const { subject, failures } = job;
  const log = services.log.child({ delivery: job.deliveryId, subject });
  const began = performance.now();
  const count = (outcome: Parameters<Metrics["countJob"]>[1]): void =>
    metrics.countJob(subject.replace(/:.*/, ""), outcome, (performance.now() - began) / 1000);
  try {
    await runJob({ ...services, log }, job);
    count("done");
    log.debug("Job done.");
  } catch (error) {
    if (error instanceof RetryLater) {
      count("waiting");
      log.info(error.message);
    } else {
      count("failed");
      const causes = causesOf(error).map((cause) => [describeError(cause), placeOf(cause)] as const);
      // An outage fails every step in the same way, which is worth one line.
      for (const [why, at] of new Map(causes)) log.error({ failures: failures + 1, at }, `Job failed: ${why}`);
    }
    throw error;
  }
}

/**
 * Where an error arose: the GitHub call, or else the stack. Its other fields are left out, as they hold request
 * headers.
 */
function placeOf(error: unknown): string | string[] | undefined {
  const { request, stack } = (error ?? {}) as { request?: { method?: string; url?: string }; stack?: string };
  return request?.url ? `${request.method} ${request.url}` : stack?.match(/(?<=^ {4}at ).*/gm)?.slice(0, 8);
}
