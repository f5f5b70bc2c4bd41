import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { atLeast } from "../core/approval/person.ts";
import { matchesRepo, parseRepoGlobs } from "../core/clauses.ts";
import { fullName } from "../core/repo.ts";
import { wordsOf } from "../engine/commands/parse.ts";
import { isObserved } from "../engine/context.ts";
import { isProfileRepo } from "../engine/policy/load.ts";
import { requestOnPage } from "../engine/requests/make.ts";
import { freezeRepos, orderOf } from "../gates/freeze/order.ts";
import { proposeThaw, thawRequests } from "../gates/freeze/thaw.ts";
import { freezesIn } from "../gates/shared/freezes.ts";
import { formOf, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { askingContext, orRefused, type RepoWithRole, readableRepos, visitRepo } from "./in-repo.ts";
import { FreezePage, type ShownFreeze } from "./pages/freeze.tsx";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";

const POSTS_A_MINUTE = 20;

export function freezeRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn)
    .get("/", async (c) => {
      const repos = await readableRepos(c);
      const freezable = repos.filter((repo) => mayFreeze(c, repo)).length;
      const props = { freezes: await shownFreezes(c, repos), freezable, repo: c.req.query("repo"), once: randomUUID() };
      return c.html(<FreezePage visitor={c.var.visitor} {...props} />);
    })
    .post("*", perMinute(POSTS_A_MINUTE, byPerson))
    .post("/", freeze)
    .post("/thaw", thaw);
}

async function freeze(c: Visit): Promise<Response> {
  const { services, visitor } = c.var;
  const form = await formOf(c);
  const globs = await orRefused(() => parseRepoGlobs(wordsOf(form.get("repos")?.trim() || "*")));
  // The session's copy of their roles may be two minutes old, so ask GitHub.
  const all = await readableRepos(c, new Map((await visitor.github.roles()).roles));
  const repos = all.filter((repo) => mayFreeze(c, repo) && matchesRepo(globs, repo));
  if (repos.length === 0)
    refuse(403, "Nothing was frozen: that matches no repo that Kotharo enforces and you maintain.");

  const wanted = {
    source: `web:${visitor.person.id}:${form.get("once") || randomUUID()}`,
    ...{ by: visitor.person, since: services.github.asApp().now() },
    ...{ time: form.get("for")?.trim(), reason: form.get("because") ?? undefined },
  };
  // Each owner's repos get a freeze of their own, which one request can thaw.
  const orders = await orRefused(() =>
    [...new Set(repos.map(({ installationId }) => installationId))].map((id) => {
      const own = repos.filter(({ installationId }) => installationId === id);
      return { own, order: orderOf({ ...wanted, origin: { repoId: originOf(c, own) } }) };
    }),
  );
  await services.store.transaction(async (session) => {
    for (const { own, order } of orders) await freezeRepos(services, session, own, order, { globs, anyRepo: false });
  });
  return c.redirect("/freeze", 303);
}

/** `where` is a repo's id, followed by `:all` for every repo that was frozen from it. */
async function thaw(c: Visit): Promise<Response> {
  const form = await formOf(c);
  const [repoId, all] = (form.get("where") ?? "").split(":");
  const visited = await visitRepo(c, Number(repoId));
  const context = await askingContext(c, visited);
  const wanted = { by: c.var.visitor.person, at: visited.now, freezeId: form.get("id") ?? undefined };
  const globs = all ? undefined : [fullName(visited.repo)];
  const request = await orRefused(() =>
    requestOnPage(context, thawRequests, () => proposeThaw(context, { ...wanted, globs })),
  );
  return c.redirect(`/requests/${request.id}`, 303);
}

function mayFreeze(c: Visit, repo: RepoWithRole): boolean {
  return atLeast(repo.role, "maintain") && !isObserved({ config: c.var.services.config, repo });
}

/** The repo in which one request can thaw them all: the team profile's, or else one that the visitor administers. */
function originOf(c: Visit, repos: RepoWithRole[]): number {
  const profile = repos.find((repo) => isProfileRepo(c.var.services.config, repo));
  return (profile ?? repos.find(({ role }) => role === "admin") ?? repos[0])?.id ?? 0;
}

async function shownFreezes(c: Visit, repos: RepoWithRole[]): Promise<ShownFreeze[]> {
  const repoIds = repos.map(({ id }) => id);
  const rows = await freezesIn(c.var.services.store.db, repoIds);
  return [...new Map(rows.map((row) => [row.id, row])).values()].map((freeze) => {
    const frozen = new Set(rows.filter(({ id }) => id === freeze.id).map(({ repoId }) => repoId));
    return {
      freeze,
      repos: repos.filter(({ id }) => frozen.has(id)),
      origin: repos.find(({ id }) => id === freeze.origin.repoId),
    };
  });
}
