import { type HookDelivery, listHookDeliveries, redeliver, wasAccepted } from "../github/hook-deliveries.ts";
import { listInstallations } from "../github/installations.ts";
import { markHandled } from "../store/inputs.ts";
import { slot } from "../store/memory.ts";
import { installationIds, isDeliveryStored } from "../store/protection.ts";
import { eachApart, type JobContext } from "./context.ts";
import { ofInstallation } from "./subjects.ts";
import { sendSweep } from "./sweep/swept.ts";

/** GitHub Enterprise Server keeps deliveries for seven days, and github.com for three. */
const WINDOW_MS = 7 * 24 * 60 * 60 * 1000;
/** A delivery may show in GitHub's list minutes after its time. */
const LATE_MS = 10 * 60 * 1000;
/** The same body would be refused again. */
const HOPELESS = [400, 413];

/** Has GitHub send again what failed, then starts a sweep of each installation for what it never sent. */
export async function runApp(job: JobContext<"app">): Promise<void> {
  const { store, inputs } = job;
  // On a retry the sweeps may have been started already, and only the redeliveries be left.
  const sweeps = async (): Promise<void> => {
    if (inputs.length === 0) return;
    const listed = (await listInstallations(job.api)).map(({ id }) => id);
    await store.transaction(async (session) => {
      for (const id of new Set([...listed, ...(await installationIds(session.db))])) {
        await sendSweep(session, ofInstallation("installation", id));
      }
      await markHandled(session.db, inputs);
    });
  };
  if (inputs.length > 0 || job.failures > 0) await eachApart([() => redeliverFailed(job), sweeps], (step) => step());
}

async function redeliverFailed({ api, store, log }: JobContext<"app">): Promise<void> {
  const readUpTo = slot<number>("app", "deliveries");
  const last = await readUpTo.get(store.db);
  const deliveries = await listHookDeliveries(api, Math.max((last ?? 0) - LATE_MS, api.now() - WINDOW_MS));

  const accepted = new Set(deliveries.filter(wasAccepted).map(({ guid }) => guid));
  const failed = new Map<string, HookDelivery>();
  for (const delivery of deliveries.toReversed()) {
    const isLost = !accepted.has(delivery.guid) && !HOPELESS.includes(delivery.status);
    if (isLost && !(await isDeliveryStored(store.db, delivery.guid))) failed.set(delivery.guid, delivery);
  }
  await eachApart(failed.values(), async (delivery) => {
    const taken = await redeliver(api, delivery);
    log.info({ delivery: delivery.guid }, taken ? "Asked GitHub to redeliver" : "GitHub would not redeliver");
  });
  if (deliveries[0]) await readUpTo.set(store.db, deliveries[0].at);
}
