import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import { atLeast } from "../core/approval/person.ts";
import { REPO } from "../engine/inputs.ts";
import { resumeStalled } from "../engine/jobs/stalled.ts";
import { ofRepo, sendInput, waitUntilHandled } from "../engine/subjects.ts";
import { repoStatuses } from "../store/overview.ts";
import { findInstallation } from "../store/repos.ts";
import { accessOf } from "./access.ts";
import { formOf, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { visitRepo } from "./in-repo.ts";
import { isUnchanged } from "./live.ts";
import { enforcementOf, ReposPage } from "./pages/repos.tsx";
import { pageOf, wholeNumber, withQuery } from "./paging.ts";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";

/** Each costs about a dozen calls to GitHub. */
const RECHECKS_A_MINUTE = 20;
const LONGEST_WAIT_MS = 3000;

export function repoRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn)
    .get("/", list)
    .post("/:id{[1-9][0-9]{0,14}}/recheck", perMinute(RECHECKS_A_MINUTE, byPerson), recheck);
}

async function list(c: Visit): Promise<Response> {
  const { visitor, services } = c.var;
  const access = await accessOf(c);
  const { q = "", state = "" } = c.req.query();
  const named = (await repoStatuses(services.store.db)).filter(
    ({ id, owner, name }) => access.roles.has(id) && `${owner}/${name}`.toLowerCase().includes(q.trim().toLowerCase()),
  );
  // A repo that was just rechecked stays in the list, even if it has left the state that the list is filtered by.
  const rechecked = wholeNumber(c, "rechecked");
  const matching = named.filter((repo) => !state || enforcementOf(repo) === state || repo.id === rechecked);
  const { page, rows, paging } = pageOf(c, matching);
  if (rows.length === 0 && page > 1) return c.redirect(withQuery(c, "page"));
  if (isUnchanged(c, [rows, named.map(enforcementOf), access.suspended])) return c.body(null, 304);
  const { webUrl } = services.config;
  return c.html(<ReposPage {...{ visitor, access, webUrl, named, rows, q, state, page, paging }} />);
}

/** Has the repo's protections read and repaired now, as `/kotharo recheck` does. */
async function recheck(c: Visit): Promise<Response> {
  const { store } = c.var.services;
  const { repo, role } = await visitRepo(c, Number(c.req.param("id")));
  if (!atLeast(role, "write")) refuse(403, "Only someone with write access to this repo can have it rechecked.");
  if (!repo.active || (await findInstallation(store.db, repo.installationId))?.suspended)
    refuse(409, "Kotharo is suspended or no longer works in this repo, so it cannot check it.");

  const [subject, key] = [ofRepo(REPO, repo), `recheck:web:${randomUUID()}`];
  await store.transaction(async (session) => {
    await sendInput(session, subject, key, { kind: "recheck" });
    await resumeStalled(session, repo, "live");
  });
  await waitUntilHandled(store.db, subject, key, LONGEST_WAIT_MS);
  const query = await formOf(c);
  query.delete("csrf");
  query.set("rechecked", String(repo.id));
  return c.redirect(`/repos?${query}#repo-${repo.id}`, 303);
}
