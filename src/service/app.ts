import type { ApplicationFunction } from "probot";
import type { Arrival, EventHandlers } from "../engine/events/handlers.ts";
import { installationEvents } from "../engine/events/installations.ts";
import { INSTALLATION } from "../engine/inputs.ts";
import type { Services } from "../engine/services.ts";
import { enqueue, ofInstallation } from "../engine/subjects.ts";
import { type RepoPayload, repoOfPayload } from "../github/repo-payload.ts";
import { addRepo, findRepo } from "../store/repos.ts";

interface Delivery {
  id: string;
  name: string;
  payload: { installation?: { id: number } | null; repository?: RepoPayload | null };
}

/** The Probot app. It stores each delivery and queues the jobs that it concerns; jobs do the rest. It never calls GitHub. */
export function kotharoApp({ config, store, features }: Services): ApplicationFunction {
  return (app) => {
    app.onAny(async (event) => {
      const delivery = event as Delivery;
      const { installation, repository } = delivery.payload;
      if (!installation) return;

      await store.accept({ id: delivery.id, event: delivery.name }, async ({ db, addJobs }) => {
        const arrival = { db, addJobs, config, features, deliveryId: delivery.id, installationId: installation.id };
        await route(installationEvents, delivery, arrival);
        if (!repository) return;

        const known = await findRepo(db, repository.id);
        const repo = known ?? repoOfPayload(repository, installation.id);
        if (!known) await addRepo(db, repo);
        // The webhook that told of this repo's installation, transfer or return may have been lost.
        const stale = !known?.active || known.installationId !== installation.id;
        if (stale) await enqueue(arrival, [ofInstallation(INSTALLATION, installation.id)]);
        for (const { events = {} } of features) await route(events, delivery, { ...arrival, repo });
      });
    });
  };
}

async function route<A extends Arrival>(
  routes: EventHandlers<A>,
  { name, payload }: Delivery,
  arrival: A,
): Promise<void> {
  const byName = routes as Record<string, (payload: unknown, arrival: A) => Promise<void>>;
  if (Object.hasOwn(byName, name)) await byName[name]?.(payload, arrival);
}
