import { z } from "zod";
import { runAllThenThrow } from "../core/failures.ts";
import { DAY_MS, MINUTE_MS } from "../core/time.ts";
import type { Job } from "../engine/context.ts";
import { INSTALLATION, type InputOf, SweepInput, sendSweep } from "../engine/inputs.ts";
import { readGap } from "../engine/restore/gap.ts";
import { ofInstallation, subjectKey } from "../engine/subjects.ts";
import { HookDelivery, listHookDeliveries, redeliver, wasAccepted } from "../github/hook-deliveries.ts";
import { listInstallations } from "../github/installations.ts";
import { checkpoints } from "../store/checkpoints.ts";
import { addInput, isDeliveryStored, markHandled, pendingInputs } from "../store/inputs.ts";
import { installationIds } from "../store/repos.ts";

/** GitHub Enterprise Server keeps deliveries for seven days, and github.com for three. */
const WINDOW_MS = 7 * DAY_MS;
/** A delivery may show in GitHub's list minutes after its time. */
const LATE_MS = 10 * MINUTE_MS;
/** The same body would be refused again. */
const HOPELESS = [400, 413];

/** The job that asks GitHub to resend the webhooks that the app missed. There is one for the whole app. */
export const DELIVERIES = {
  name: "app",
  input: z.discriminatedUnion("kind", [
    z.object({ kind: z.literal("deliveries") }),
    z.object({ kind: z.literal("failed"), delivery: HookDelivery }),
    SweepInput,
  ]),
};

/** The time of the latest delivery that was listed. */
const readUpTo = checkpoints("app", "deliveries-read", z.number())(0);

type DeliveriesJob = Job<InputOf<typeof DELIVERIES>>;

/**
 * Asks GitHub to resend failed deliveries, then starts a sweep of each installation for what it never sent. Each step
 * has inputs of its own, so a retry does only what is left.
 */
export function runDeliveries(job: DeliveriesJob): Promise<void> {
  return runAllThenThrow([findFailed, redeliverFailed, sweepInstallations], (step) => step(job));
}

async function findFailed({ api, store, subject, inputs }: DeliveriesJob): Promise<void> {
  const asked = inputs.filter(({ data }) => data.kind === "deliveries");
  if (asked.length === 0) return;

  const last = await readUpTo.get(store.db);
  const deliveries = await listHookDeliveries(api, Math.max((last ?? 0) - LATE_MS, api.now() - WINDOW_MS));

  const settled = deliveries.filter((delivery) => wasAccepted(delivery) || HOPELESS.includes(delivery.status));
  const latestTries = new Map(deliveries.toReversed().map((delivery) => [delivery.guid, delivery]));
  for (const { guid } of settled) latestTries.delete(guid);
  await store.transaction(async ({ db }) => {
    for (const delivery of latestTries.values()) {
      await addInput(db, subjectKey(subject), `try:${delivery.id}`, { kind: "failed", delivery });
    }
    if (deliveries[0]) await readUpTo.set(db, deliveries[0].at);
    await markHandled(db, asked);
  });
}

async function redeliverFailed({ api, store, subject, log }: DeliveriesJob): Promise<void> {
  await runAllThenThrow(await pendingInputs(store.db, subjectKey(subject), DELIVERIES.input), async (input) => {
    if (input.data.kind !== "failed") return;
    const { delivery } = input.data;
    if (!(await isDeliveryStored(store.db, delivery.guid))) {
      const taken = await redeliver(api, delivery);
      log.info({ delivery: delivery.guid }, taken ? "Asked GitHub to redeliver." : "GitHub would not redeliver.");
    }
    await markHandled(store.db, [input]);
  });
}

async function sweepInstallations({ api, store, inputs }: DeliveriesJob): Promise<void> {
  const asked = inputs.filter(({ data }) => data.kind === "sweep");
  if (asked.length === 0) return;
  const listed = (await listInstallations(api)).map(({ id }) => id);
  // The first sweep after a restore marks the end of the time that was lost.
  await readGap({ api, store });
  await store.transaction(async (session) => {
    for (const id of new Set([...listed, ...(await installationIds(session.db))])) {
      await sendSweep(session, ofInstallation(INSTALLATION, id));
    }
    await markHandled(session.db, asked);
  });
}
