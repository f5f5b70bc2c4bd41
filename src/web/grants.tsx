import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { atLeast } from "../core/approval/person.ts";
import { fullName } from "../core/repo.ts";
import { nameOf } from "../core/text.ts";
import { isObserved } from "../engine/context.ts";
import { profileRepoOf, readPolicy, rememberedPolicy } from "../engine/policy/load.ts";
import { renewalOf, resolveGrant } from "../gates/grants/ask.ts";
import { findGiven } from "../gates/grants/asks.ts";
import { exemptionLines } from "../gates/grants/list.ts";
import { grantsAcross, overviewOf } from "../gates/grants/overview.ts";
import { parseGrant } from "../gates/grants/parse.ts";
import { grantWords } from "../gates/grants/words.ts";
import { freezesIn } from "../gates/shared/freezes.ts";
import { endGrant } from "../gates/shared/grants/lifecycle.ts";
import { findGrant } from "../gates/shared/grants/table.ts";
import type { Grant } from "../gates/shared/grants/terms.ts";
import { formOf, notFound, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { type AskedGrants, approveOwn, placeToAsk, requestGrants } from "./grant-asks.ts";
import { askingContext, orRefused, readableRepos, visitRepo } from "./in-repo.ts";
import { challengeForOwnYes } from "./own-yes.ts";
import type { SentForm } from "./pages/grant-form.tsx";
import { GrantsPage } from "./pages/grants.tsx";
import { pageOf } from "./paging.ts";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";
import { heldPasskeys } from "./webauthn.ts";

const POSTS_A_MINUTE = 60;
const ONE = "/:id{[0-9a-f]{7,40}}";

/** A request, or the grant in force that makes one needless. */
type Asked = AskedGrants | Grant;

export function grantRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn)
    .post("*", perMinute(POSTS_A_MINUTE, byPerson))
    .get("/", (c) => show(c))
    .post("/", create)
    .post("/challenge", async (c) => challenge(c, await askForNew(c)))
    .post(`${ONE}/renew`, async (c) => finish(c, await askToRenew(c)))
    .post(`${ONE}/renew/challenge`, async (c) => challenge(c, await askToRenew(c)))
    .post(`${ONE}/end`, end);
}

async function show(c: Visit, sent?: SentForm): Promise<Response> {
  const { services, visitor } = c.var;
  const { db } = services.store;
  const { q = "", made, waiting, given, ended } = c.req.query();
  const now = services.github.asApp().now();
  const readable = await readableRepos(c);
  const repos = readable.filter((repo) => fullName(repo).toLowerCase().includes(q.trim().toLowerCase()));
  const all = await grantsAcross(db, repos, now);
  const { rows, paging } = pageOf(c, all);
  const grants = await overviewOf(db, rows, repos, now);
  const frozen = new Set((await freezesIn(db)).map(({ repoId }) => repoId));
  const owners = [...new Set(repos.map(({ owner }) => owner))];
  const props = {
    ...{ visitor, q, now, readable, grants, sent, paging },
    news: {
      made: all.filter((grant) => !grant.ended && made?.split(",").includes(grant.requestId)),
      waiting: waiting?.match(/[\da-f]{7,40}/g) ?? [],
      given: all.find((grant) => grant.id === given && !grant.ended),
      ended: all.find((grant) => grant.id === ended && grant.ended),
    },
    observed: repos.filter((repo) => isObserved({ config: services.config, repo })).length,
    frozen: repos.filter(({ id }) => frozen.has(id)),
    exemptions: [...new Set(owners.flatMap((owner) => exemptionLines(services.config, owner)))],
    signed: (await heldPasskeys(c)).length > 0,
  };
  return c.html(<GrantsPage {...props} />, sent ? 400 : 200);
}

/** What is wrong with the form is shown in it, with all that was typed. */
async function create(c: Visit): Promise<Response> {
  try {
    return await finish(c, await askForNew(c));
  } catch (error) {
    if (!(error instanceof HTTPException) || error.status !== 400) throw error;
    return show(c, { fields: Object.fromEntries(await formOf(c)), problem: error.message });
  }
}

async function askForNew(c: Visit): Promise<Asked> {
  const fields = Object.fromEntries(await formOf(c));
  const typed = await orRefused(() => parseGrant(grantWords(fields)));
  const chosen = Number(fields.repo) || refuse(400, "Nothing was changed: choose a repo.");
  const place = await placeToAsk(c, typed.repos ? await profileRepoId(c, chosen) : chosen);
  return orRefused(async () => {
    const wanted = await resolveGrant(place.context, typed, c.var.visitor.person);
    const given = await findGiven(place.context, wanted.terms, typed.durationMs);
    return given?.grant ?? requestGrants(c, place, [wanted]);
  });
}

/** Where a grant for several of this repo's owner's repos is asked. */
async function profileRepoId(c: Visit, repoId: number): Promise<number> {
  const { repo } = await visitRepo(c, repoId);
  const { owner, name } = profileRepoOf(c.var.services.config, repo);
  const home = (await readableRepos(c)).find(
    (one) => fullName(one).toLowerCase() === `${owner}/${name}`.toLowerCase() && atLeast(one.role, "write"),
  );
  const why = `a grant for several repos is asked in ${owner}/${name}. Kotharo must be installed there, and you need write access to it`;
  return home?.id ?? refuse(400, `Nothing was changed: ${why}.`);
}

async function askToRenew(c: Visit): Promise<Asked> {
  const grant = await namedGrant(c);
  const place = await placeToAsk(c, grant.repoId);
  const wanted = renewalOf(grant, place.context.policy);
  return orRefused(async () => {
    // A second tap finds the grant ended by the first one's renewal.
    const given = grant.ended && (await findGiven(place.context, wanted.terms));
    return given?.grant ?? requestGrants(c, place, [wanted]);
  });
}

function challenge(c: Visit, asked: Asked): Promise<Response> {
  return challengeForOwnYes(c, "request" in asked ? [asked] : []);
}

/** Leads back to the list once the grant is in force, and otherwise to its request, which says what it still needs. */
async function finish(c: Visit, asked: Asked): Promise<Response> {
  if (!("request" in asked)) return c.redirect(`/grants?given=${asked.id}`, 303);
  const { id } = asked.request;
  const { made, answer } = await approveOwn(c, [asked]);
  if (made.length > 0) return c.redirect(`/grants?made=${id}`, 303);
  return c.redirect(`/requests/${id}${answer ? `?answer=${answer}` : ""}`, 303);
}

async function end(c: Visit): Promise<Response> {
  const { services, visitor } = c.var;
  const grant = await namedGrant(c);
  const base = await askingContext(c, await visitRepo(c, grant.repoId));
  const policy = (await rememberedPolicy(services.store.db, base.repo)) ?? (await readPolicy(base)).policy;
  const ending = { why: `${nameOf(visitor.person)} ended it`, by: visitor.person };
  await services.store.transaction((session) => endGrant({ ...base, policy }, session, grant, ending));
  return c.redirect(`/grants?ended=${grant.id}`, 303);
}

/** The caller checks the visitor's access to its repo. */
async function namedGrant(c: Visit): Promise<Grant> {
  return (await findGrant(c.var.services.store.db, c.req.param("id") ?? "")) ?? notFound();
}
