import { isDeepStrictEqual } from "node:util";
import type { Feature } from "../../engine/feature.ts";
import { inputsOf, RecheckInput } from "../../engine/inputs.ts";
import { repoJob } from "../../engine/jobs/run.ts";
import { shortLivedByGrant } from "../../engine/policy/load.ts";
import { enqueue, ofRepo } from "../../engine/subjects.ts";
import { grantsInForce, refusedGrants } from "../shared/grants/in-force.ts";
import { GRANTS } from "../shared/grants/lifecycle.ts";
import { endGrantsApprovedIn, grantsAround, reposWithExpiredGrants, unendedGrants } from "../shared/grants/table.ts";
import { liftedPatterns, onlyBranchOf } from "../shared/grants/terms.ts";
import { grantAsks, openRulesetsFirst } from "./asks.ts";
import { endCommand, grantCommand, grantsCommand, renewCommand } from "./commands.ts";
import { grantGate } from "./gate.ts";
import { reviewGrants } from "./review.ts";

/** Grants are asked for and ended here. What they cover is in gates/shared/grants, since other gates act on it. */
export const grantsFeature: Feature = {
  gate: grantGate,
  commands: [grantCommand, grantsCommand, endCommand, renewCommand],
  asks: { grant: grantAsks },
  beforeAgentProceeds: openRulesetsFirst,
  jobs: [repoJob(GRANTS, reviewGrants, "this repo's grants")],

  events: {
    async pull_request({ action, pull_request: pull }, arrival) {
      if (action !== "closed") return;
      const grants = await grantsAround(arrival.db, arrival.repo);
      if (grants.some(({ terms }) => onlyBranchOf(terms) === pull.head.ref))
        await enqueue(arrival, [ofRepo(GRANTS, arrival.repo)]);
    },
  },

  async endExpired({ store }, now) {
    const subjects = (await reposWithExpiredGrants(store.db, now)).map((repo) => ofRepo(GRANTS, repo));
    if (subjects.length > 0) await enqueue(store, subjects);
  },

  async onAccessChanged(session, installationId) {
    const repoIds = new Set((await unendedGrants(session.db, installationId)).map(({ repoId }) => repoId));
    const subjects = [...repoIds].map((id) => ofRepo(GRANTS, { id, installationId }));
    await enqueue(session, subjects);
  },

  onRepoRemoved: (db, repo) => endGrantsApprovedIn(db, repo.id, "Kotharo was taken off its repo"),

  async reconcileRepo(job) {
    const { api, repo, store } = job;
    if (inputsOf(job, RecheckInput).length > 0) {
      for (const id of (await refusedGrants.all(store.db, repo.id)).keys())
        await refusedGrants(repo.id, id).clear(store.db);
    }
    const lifted = (await grantsInForce(store.db, job, api.now())).flatMap(({ terms }) => liftedPatterns(terms));
    if (isDeepStrictEqual(lifted, (await shortLivedByGrant(repo.id).get(store.db)) ?? [])) return;
    // This run's policy was read before the change, so the repo needs another.
    await store.transaction(async (session) => {
      await shortLivedByGrant(repo.id).set(session.db, lifted);
      await enqueue(session, [job.subject]);
    });
  },
};
