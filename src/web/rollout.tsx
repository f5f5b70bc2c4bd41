import { Hono } from "hono";
import { BadClause } from "../core/clauses.ts";
import { groupBy, slices } from "../core/lists.ts";
import { fullName } from "../core/repo.ts";
import { code } from "../core/text.ts";
import { isObserved } from "../engine/context.ts";
import { checkGrantRequest, MOST_GRANTS_IN_ONE_REQUEST, resolveGrant } from "../gates/grants/ask.ts";
import { findGiven } from "../gates/grants/asks.ts";
import { parseGrant } from "../gates/grants/parse.ts";
import { type Rollout, readRollout } from "../gates/grants/rollout/read.ts";
import type { WantedGrant } from "../gates/shared/grants/lifecycle.ts";
import { formOf, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { type AskedGrants, approveOwn, type GrantPlace, placeToAsk, requestGrants } from "./grant-asks.ts";
import { orRefused, readableRepos } from "./in-repo.ts";
import { challengeForOwnYes } from "./own-yes.ts";
import { appIdField, MOST_PROPOSALS, RolloutPage } from "./pages/rollout.tsx";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";
import { heldPasskeys } from "./webauthn.ts";

const VISITS_A_MINUTE = 30;
const REPOS_AT_ONCE = 5;

export function rolloutRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn, perMinute(VISITS_A_MINUTE, byPerson))
    .get("/", show)
    .post("/challenge", async (c) => challengeForOwnYes(c, await askForTicked(c)))
    .post("/", async (c) => {
      const { made, waiting } = await approveOwn(c, await askForTicked(c));
      return c.redirect(`/grants?${new URLSearchParams({ made: made.join(), waiting: waiting.join() })}`, 303);
    });
}

async function show(c: Visit): Promise<Response> {
  const { config, store, github } = c.var.services;
  const q = c.req.query("q") ?? "";
  const readable = await readableRepos(c);
  const roles = new Map(readable.map(({ id, role }) => [id, role]));
  const observed = readable.filter((repo) => isObserved({ config, repo }));
  const shown = observed.filter((repo) => fullName(repo).toLowerCase().includes(q.trim().toLowerCase()));
  const ids = new Set(shown.map(({ id }) => id));
  const mayRead = ({ id }: { id: number }): boolean => ids.has(id);
  const maySpanFrom = ({ id }: { id: number }): boolean => roles.get(id) === "admin";
  const rollouts: Rollout[] = [];
  for (const installationId of new Set(shown.map((repo) => repo.installationId))) {
    const api = await github.asInstallation(installationId, "live");
    rollouts.push(await readRollout({ db: store.db, config, api }, { installationId, mayRead, maySpanFrom }));
  }
  const signed = (await heldPasskeys(c)).length > 0;
  return c.html(<RolloutPage {...{ q, roles, rollouts, signed }} observed={observed.length} visitor={c.var.visitor} />);
}

/**
 * Each tick holds a repo's id and the words of a grant, so the yes is for what the page showed, whatever has been
 * observed since. All are checked before any is asked for.
 */
async function askForTicked(c: Visit): Promise<AskedGrants[]> {
  const ticks = [...new Set((await formOf(c)).getAll("grant"))];
  if (ticks.length === 0 || ticks.length > MOST_PROPOSALS) refuse(400, `Tick 1 to ${MOST_PROPOSALS} grants.`);
  const byRepo = groupBy(ticks, (tick) => Number(tick.split(" ")[0]));
  return orRefused(async () => {
    const requests = await inBatches([...byRepo], async ([repoId, own]) => {
      const place = await placeToAsk(c, repoId);
      const wanted = await readTicks(c, place, own);
      const parts = slices(wanted, MOST_GRANTS_IN_ONE_REQUEST);
      for (const part of parts)
        await checkGrantRequest(place.context, { wanted: part, requester: c.var.visitor.person });
      return parts.map((part) => ({ place, wanted: part }));
    });
    return inBatches(requests.flat(), ({ place, wanted }) => requestGrants(c, place, wanted));
  });
}

/** Leaves out those that are in force already, as after a second tap. */
async function readTicks(c: Visit, { context }: GrantPlace, ticks: string[]): Promise<WantedGrant[]> {
  const form = await formOf(c);
  const wanted: WantedGrant[] = [];
  for (const tick of ticks) {
    const typed = parseGrant(tick.slice(tick.indexOf(" ") + 1));
    const slug = typed.to?.replace("[bot]", "") ?? "";
    const appId = form.get(appIdField(slug))?.trim();
    if (typeof appId === "string" && typed.kind !== "merge" && !/^\d{1,12}$/.test(appId))
      throw new BadClause(`type the App ID of ${code(slug)}, a number from its settings page, or untick its grants`);
    const withAppId = appId ? { ...typed, to: `${typed.to}:${appId}` } : typed;
    const one = await resolveGrant(context, withAppId, c.var.visitor.person);
    if (!(await findGiven(context, one.terms))) wanted.push(one);
  }
  return wanted;
}

async function inBatches<T, R>(all: T[], work: (one: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const batch of slices(all, REPOS_AT_ONCE)) results.push(...(await Promise.all(batch.map(work))));
  return results;
}
