import { isObserved, type RepoContext } from "../../engine/context.ts";
import type { Feature } from "../../engine/feature.ts";
import { repoJob } from "../../engine/jobs/run.ts";
import { describeFreeze, freezesIn } from "../shared/freezes.ts";
import { freeze, thaw } from "./commands.ts";
import { joinMatchingFreezes } from "./later-repos.ts";
import { endExpiredFreezes, hasExpired, MARKERS } from "./lifecycle.ts";
import { recoverFreezes, syncMarkers } from "./markers.ts";
import { thawGate } from "./thaw.ts";

export const freezeFeature: Feature = {
  gate: thawGate,
  commands: [freeze, thaw],
  jobs: [repoJob(MARKERS, syncMarkers, "this repo's freeze")],
  endExpired: endExpiredFreezes,
  reconcileRepo: addMissingFreezes,

  async freezeItem(context) {
    const { api, repo, store } = context;
    if (isObserved(context)) return undefined;
    await addMissingFreezes(context);
    const stored = await freezesIn(store.db, [repo.id]);
    const freezes = stored.filter((one) => !hasExpired(one, api.now()));
    if (freezes.length < stored.length) await endExpiredFreezes(context, api.now());
    const [longest] = freezes;
    return (
      longest && {
        ...{ id: "freeze", action: "pass-risk-gate", kind: "named", role: "admin" },
        text: describeFreeze(longest),
        freezes: freezes.map(({ id }) => id),
        freezeStarts: Object.fromEntries(freezes.map(({ id, since }) => [id, since])),
      }
    );
  },
};

async function addMissingFreezes(context: RepoContext): Promise<void> {
  await recoverFreezes(context);
  await joinMatchingFreezes(context);
}
