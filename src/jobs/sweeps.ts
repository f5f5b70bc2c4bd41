import { randomUUID } from "node:crypto";
import { describeError } from "../github/errors.ts";
import type { Services } from "../service/services.ts";
import { ofInstallation, send } from "./subjects.ts";

/** Starts a sweep now and in every period. Gives the function that stops them. */
export function startSweeps({ config, store, log }: Services): () => void {
  const ask = (key: string): void => {
    store
      .transaction((session) => send(session, ofInstallation("app", 0), key, { kind: "sweep" }, "background"))
      .catch((error: unknown) => log.error({ error: describeError(error) }, "A sweep could not be started"));
  };
  ask(`start:${randomUUID()}`);
  // Every replica asks under the period's key, and an input counts once for each key.
  const timer = setInterval(() => ask(`period:${Math.floor(Date.now() / config.sweepMs)}`), config.sweepMs).unref();
  return () => clearInterval(timer);
}
