import type { Role } from "../core/approval/person.ts";
import { judgeNow, withFirstVerdict } from "../engine/ask.ts";
import type { PolicyContext } from "../engine/context.ts";
import { readPolicy } from "../engine/policy/load.ts";
import { askForGrants } from "../gates/grants/ask.ts";
import type { WantedGrant } from "../gates/shared/grants/lifecycle.ts";
import { findRequest } from "../store/requests.ts";
import type { Visit } from "./context.ts";
import type { Found } from "./find-request.ts";
import { askingContext, visitRepo } from "./in-repo.ts";
import { sendOwnYes } from "./own-yes.ts";

// What the Grants page and the roll-out page share.

/** A repo that the visitor can write to, with its policy as it is now. */
export interface GrantPlace {
  context: PolicyContext;
  role: Role;
}

export async function placeToAsk(c: Visit, repoId: number): Promise<GrantPlace> {
  const visited = await visitRepo(c, repoId);
  const context = await askingContext(c, visited);
  const { repo, policy } = await readPolicy(context);
  return { context: { ...context, repo, policy }, role: visited.role };
}

export type AskedGrants = Found & GrantPlace;

/** Makes the visitor's request or joins the open one, and waits a moment for its first verdict. */
export async function requestGrants(c: Visit, place: GrantPlace, wanted: WantedGrant[]): Promise<AskedGrants> {
  const { context } = place;
  const made = await askForGrants(context, { wanted, requester: c.var.visitor.person });
  const request = await withFirstVerdict(context, made);
  return { ...place, request, repo: context.repo, now: context.api.now() };
}

/** Sends the visitor's yes where it counts. Gives the ids of the requests that made their grants, and of the others. */
export async function approveOwn(
  c: Visit,
  asked: AskedGrants[],
): Promise<{ made: string[]; waiting: string[]; answer?: string }> {
  const { db } = c.var.services.store;
  const answer = await sendOwnYes(c, asked);
  const [made, waiting]: [string[], string[]] = [[], []];
  for (const { context, request } of asked) {
    const answered = await findRequest(db, request.id);
    // Approved, but its job has yet to make the grants. Runs never overlap, so waiting for one more waits for that.
    const latest = answered?.state === "approved" ? await judgeNow(context, answered) : answered;
    (latest?.state === "done" ? made : waiting).push(request.id);
  }
  return { made, waiting, answer };
}
