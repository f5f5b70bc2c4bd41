import { Hono } from "hono";
import { atLeast } from "../core/approval/person.ts";
import { isOpen } from "../core/approval/request.ts";
import { teamsOf } from "../core/approval/rules.ts";
import { fileNameOf, fileTextOf } from "../core/receipts/receipt.ts";
import { askToRestore } from "../engine/ask.ts";
import { isPasskeyOnly } from "../store/passkey-only.ts";
import { findReceipts } from "../store/receipts.ts";
import { askToSign, readAnswer, repeatedId, sendAnswers, sentId } from "./answers.ts";
import { batchRoutes } from "./batch.tsx";
import { formOf, notFound, refuse, type Site, type Visit, type WebEnv } from "./context.ts";
import { type Found, findVisible } from "./find-request.ts";
import { askingContext, orRefused } from "./in-repo.ts";
import { lastKnown } from "./last-known.ts";
import type { Outcome } from "./pages/news.tsx";
import { RequestPage } from "./pages/request.tsx";
import { isStillShown, progressToShow, sourceOf } from "./progress.ts";
import { byPerson, perMinute } from "./rate-limit.ts";
import { signedIn } from "./session.ts";
import { heldPasskeys } from "./webauthn.ts";

const POSTS_A_MINUTE = 60;

const teamsOfVisitor = lastKnown<string[]>();

export function requestRoutes(): Site {
  return new Hono<WebEnv>()
    .use(signedIn)
    .post("*", perMinute(POSTS_A_MINUTE, byPerson))
    .route("/batch", batchRoutes())
    .get("/:id", async (c) => {
      if (await isStillShown(c, [c.req.param("id")], sentId(c))) return c.body(null, 304);
      return show(c, await findVisible(c), outcomeInQuery(c));
    })
    .get("/:id/receipts/:file", downloadReceipt)
    .post("/:id/challenge", async (c) => {
      const found = await findVisible(c);
      const said = readAnswer(c, found, await formOf(c));
      if (!said) return c.json({ go: `/requests/${found.request.id}?changed` }, 409);
      return c.json({ get: await askToSign(c, [said]) });
    })
    .post("/:id/undo", undo)
    .post("/:id", answer);
}

async function answer(c: Visit): Promise<Response> {
  const found = await findVisible(c);
  const form = await formOf(c);
  const said = readAnswer(c, found, form);
  const id = (await repeatedId(c, found)) ?? (said && (await sendAnswers(c, [said])));
  if (!id) return show(c, found, "changed", 409);
  const revoked = form.get("says") === "revoke" && (form.get("whose") ?? c.var.visitor.person.login).toLowerCase();
  const sent = new URLSearchParams({ answer: id, ...(revoked && { revoked, at: String(found.now) }) });
  return c.redirect(`/requests/${found.request.id}?${sent}`, 303);
}

function outcomeInQuery(c: Visit): Outcome | undefined {
  const { revoked, at, changed } = c.req.query();
  const id = sentId(c);
  if (id) return revoked ? { revoked, at: Number(at) } : { source: sourceOf(id) };
  return changed === undefined ? undefined : "changed";
}

async function downloadReceipt(c: Visit): Promise<Response> {
  const receipts = await findReceipts(c.var.services.store.db, (await findVisible(c)).request.id);
  const { receipt } = receipts.find((one) => fileNameOf(one.receipt) === c.req.param("file")) ?? notFound();
  return c.body(fileTextOf(receipt), 200, {
    "content-type": "application/json; charset=utf-8",
    "content-disposition": `attachment; filename="${fileNameOf(receipt)}"`,
  });
}

async function show(c: Visit, found: Found, outcome: Outcome | undefined, status: 200 | 409 = 200): Promise<Response> {
  const { services, visitor } = c.var;
  const { db } = services.store;
  const { repo, role, now } = found;
  const { request, stage } = (await progressToShow(c, [found], sentId(c)))[0] ?? notFound();
  const isAsking = isOpen(request.state) && stage !== "pending";
  const rules = request.decision?.verdict.items.flatMap(({ needs }) => needs.map(({ rule }) => rule)) ?? [];
  const asksTeams = isAsking && atLeast(role, "write") && rules.flatMap(teamsOf).length > 0;
  const change = isAsking ? request.view?.change : undefined;
  const [teams, details] = await Promise.all([
    asksTeams ? teamsOfVisitor(c, "teams", () => visitor.github.teams()) : [],
    change && visitor.github.changeDetails(repo, change),
  ]);
  return c.html(
    <RequestPage
      {...{ visitor, request, repo, stage, outcome, details, now }}
      standing={{ role, teams }}
      enrolled={(await heldPasskeys(c)).length > 0}
      passkeyOnly={await isPasskeyOnly(db, visitor.person.id)}
      receipts={await findReceipts(db, request.id)}
      webUrl={services.config.webUrl}
    />,
    status,
  );
}

/** Asks to put back what a request changed, and leads to that new request, which shows what going back would lose. */
async function undo(c: Visit): Promise<Response> {
  const found = await findVisible(c);
  const { backup } = found.request.view?.ending?.undo ?? refuse(409, "This request left nothing that can be undone.");
  const context = await askingContext(c, found);
  const asked = await orRefused(() => askToRestore(context, backup, c.var.visitor.person));
  return c.redirect(`/requests/${asked.id}`, 303);
}
