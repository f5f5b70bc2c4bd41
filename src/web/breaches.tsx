import { Hono } from "hono";
import { askToRestore } from "../engine/ask.ts";
import { requestOnPage } from "../engine/requests/make.ts";
import { ackRequests, proposeAck } from "../gates/breaches/acknowledge.ts";
import { type Breach, findBreach } from "../store/breaches.ts";
import { formOf, notFound, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { askingContext, orRefused, type VisitedRepo, visitRepo } from "./in-repo.ts";
import { sendOwnYes } from "./own-yes.ts";
import { BreachPage } from "./pages/breach.tsx";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";

const POSTS_A_MINUTE = 60;

export function breachRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn)
    .get("/:id", async (c) => {
      const { visitor, services } = c.var;
      const { breach, repo, role } = await find(c);
      const open = await ackRequests.openWith(services.store.db, repo.id, breach.id);
      const asked = open.filter(({ facts }) => facts.breachId === breach.id);
      return c.html(<BreachPage {...{ visitor, breach, repo, role, asked }} webUrl={services.config.webUrl} />);
    })
    .post("*", perMinute(POSTS_A_MINUTE, byPerson))
    .post("/:id/restore", async (c) => {
      const found = await find(c);
      const context = await askingContext(c, found);
      const { state, restoreId } = found.breach;
      if (state === "restored") refuse(409, "This breach is restored already.");
      if (!restoreId) refuse(409, "This breach has no saved tip to go back to.");
      const request = await orRefused(() => askToRestore(context, restoreId, c.var.visitor.person));
      return c.redirect(`/requests/${request.id}`, 303);
    })
    .post("/:id/acknowledge", acknowledge);
}

async function find(c: Visit): Promise<VisitedRepo & { breach: Breach }> {
  const id = c.req.param("id")?.toLowerCase() ?? "";
  const breach = (/^[\da-f]{12}$/.test(id) && (await findBreach(c.var.services.store.db, id))) || notFound();
  return { breach, ...(await visitRepo(c, breach.repoId)) };
}

/** Makes the request. An admin's press is also their yes to it, unless that takes a passkey. */
async function acknowledge(c: Visit): Promise<Response> {
  const found = await find(c);
  const context = await askingContext(c, found);
  const reason = (await formOf(c)).get("reason") ?? "";
  const wanted = { breachId: found.breach.id, reason, by: c.var.visitor.person, at: found.now };
  const request = await orRefused(() => requestOnPage(context, ackRequests, () => proposeAck(context, wanted)));
  if (found.role === "admin") await sendOwnYes(c, [{ ...found, request }]);
  return c.redirect(`/requests/${request.id}`, 303);
}
