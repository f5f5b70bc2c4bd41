import { z } from "zod";
import { branchRef } from "../../core/refs.ts";
import type { RepoContext } from "../../engine/context.ts";
import { readGap } from "../../engine/restore/gap.ts";
import { describeError, isRefusal, tolerate } from "../../github/errors.ts";
import { putRef, readRef, removeRef } from "../../github/refs.ts";
import { listRefsFrom } from "../../github/rest-refs.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { freezesIn } from "../shared/freezes.ts";
import { beginFreeze, type FreezeOrder, hasExpired } from "./lifecycle.ts";

// Each freeze leaves a ref in its repo, so that a database restored from an older backup finds it again. Any writer
// can change these refs, so they are read only after a restore, and never end a freeze.

const PREFIX = "refs/kotharo/freeze/";
const MARKER = /^([\da-f]{12})_(\d{1,15})_(\d{1,13})_(\d{1,13})_(\d{1,15})_([\w-]{1,80})$/;
const MOST_RECOVERED = 20;

/** The markers that may be on GitHub, each with whether it is known to be there. */
const markersOf = checkpoints("repo", "freeze-markers", z.record(z.string(), z.boolean()));
/** The restore that this repo's markers were last read for, named by the time at which the server came back. */
const recoveredUntil = checkpoints("repo", "freezes-recovered", z.number());

/** Gives each freeze in force its marker, and removes the others. It makes no call if nothing has changed. */
export async function syncMarkers(context: RepoContext): Promise<void> {
  const { api, repo, store, log } = context;
  const checkpoint = markersOf(repo.id);
  const known = (await checkpoint.get(store.db)) ?? {};
  const wanted = (await freezesIn(store.db, [repo.id])).map(markerOf);
  const missing = wanted.filter((ref) => !known[ref]);
  const spare = Object.keys(known).filter((ref) => !wanted.includes(ref));
  if (missing.length + spare.length === 0) return;

  await checkpoint.set(store.db, { ...known, ...Object.fromEntries(missing.map((ref) => [ref, false])) });
  try {
    for (const ref of spare) await removeRef(api, repo, ref);
    const tip = missing.length > 0 && (await readRef(api, repo, branchRef(repo.defaultBranch)));
    if (tip) for (const ref of missing) await putRef(api, repo, ref, tip);
    await checkpoint.set(store.db, Object.fromEntries(wanted.map((ref) => [ref, known[ref] || Boolean(tip)])));
  } catch (error) {
    if (!isRefusal(error)) throw error;
    log.warn(`GitHub refuses a freeze's marker, so a restore may forget that freeze: ${describeError(error)}`);
  }
}

/** After a restore: brings back the freezes that began since the backup. It costs one call for each repo and restore. */
export async function recoverFreezes({ api, repo, store }: RepoContext): Promise<void> {
  const gap = await readGap({ api, store });
  if (!gap || (await recoveredUntil(repo.id).get(store.db)) === gap.until) return;
  // 409 is an empty repo.
  const refs = (await tolerate(listRefsFrom(api, repo, PREFIX), [404, 409])) ?? [];
  const found = refs.flatMap((ref) => orderIn(ref) ?? []);
  const orders = found.filter(({ since }) => since <= gap.until).slice(0, MOST_RECOVERED);
  await store.transaction(async (session) => {
    const { db } = session;
    for (const order of orders) if (!hasExpired(order, api.now())) await beginFreeze(session, repo, order);
    await markersOf(repo.id).set(db, Object.fromEntries(orders.map((order) => [markerOf(order), true])));
    await recoveredUntil(repo.id).set(db, gap.until);
  });
}

/** The reason is left out: anyone who can read the repo can list its refs. */
function markerOf({ id, origin, since, until = 0, by }: FreezeOrder): string {
  return PREFIX + [id, origin.repoId, since, until, by.id, by.login].join("_");
}

function orderIn(ref: string): FreezeOrder | undefined {
  const [, id, origin, since, until, byId, login] = MARKER.exec(ref.slice(PREFIX.length)) ?? [];
  if (!id || !login) return undefined;
  const by = { id: Number(byId), login };
  return { id, origin: { repoId: Number(origin) }, by, since: Number(since), until: Number(until) || undefined };
}
