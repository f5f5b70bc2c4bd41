import { randomUUID } from "node:crypto";
import { describeError } from "../github/errors.ts";
import type { Services } from "../service/services.ts";
import { addInput } from "../store/inputs.ts";
import { ofInstallation, send, subjectKey } from "./subjects.ts";

const APP = ofInstallation("app", 0);

/** Starts a sweep now and in every period. Gives the function that stops them. */
export async function startSweeps({ config, store, log }: Services): Promise<() => void> {
  const ask = (key: string): Promise<void> =>
    store
      .transaction(async (session) => {
        if (!(await addInput(session.db, subjectKey(APP), key, { kind: "sweep" }))) return;
        await send(session, APP, `deliveries:${key}`, { kind: "deliveries" }, "background");
      })
      .catch((error: unknown) => log.error(`Could not start a sweep: ${describeError(error)}`));
  // Queued before the server listens, so that `/healthz` never calls it idle with the first sweep still to come.
  await ask(`start:${randomUUID()}`);
  // Every replica asks under the period's key, and only the first is heard.
  const timer = setInterval(() => ask(`period:${Math.floor(Date.now() / config.sweepMs)}`), config.sweepMs).unref();
  return () => clearInterval(timer);
}
