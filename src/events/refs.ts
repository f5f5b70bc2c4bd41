import { requestsOn, threadsOf } from "../gates/refs/facts.ts";
import { isWatched } from "../gates/refs/names.ts";
import { followPlainPush } from "../gates/refs/tips.ts";
import { personOf } from "../github/actors.ts";
import { dirty, ofRepo, type PushInput, send } from "../jobs/subjects.ts";
import type { Routes } from "./route.ts";

export const refRoutes: Routes = {
  async push({ ref, before, after, forced, sender }, arrival) {
    const { db, repo, deliveryId } = arrival;
    if (!isWatched(ref) || before === after) return;
    const push: PushInput = { kind: "push", ref, before, after, forced, by: personOf(sender) };
    if (await followPlainPush(db, repo, push)) await dirty(arrival, threadsOf(repo, await requestsOn(db, repo, ref)));
    else await send(arrival, ofRepo("refs", repo), deliveryId, push);
  },
};
