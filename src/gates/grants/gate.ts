import { type Ending, endingTexts } from "../../core/cards/view.ts";
import { digestOf } from "../../core/digest.ts";
import type { ApprovalRule } from "../../core/policy/policy.ts";
import { code } from "../../core/text.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Gate, GateContext } from "../../engine/gate.ts";
import { leastRoleFor } from "../shared/grants/least-role.ts";
import { grantIdOf, startGrants } from "../shared/grants/lifecycle.ts";
import { findGrant } from "../shared/grants/table.ts";
import type { Grant } from "../shared/grants/terms.ts";
import { startedText } from "../shared/grants/text.ts";
import { whyNotGrantable } from "./limits.ts";
import { GRANT_REQUEST_DAYS, type GrantRequest, grantRequests } from "./requests.ts";
import { EXPIRED } from "./review.ts";
import { describeGrants, grantItems } from "./view.ts";

export const grantGate: Gate<GrantRequest> = {
  requests: grantRequests,
  expiresAfterMs: GRANT_REQUEST_DAYS * DAY_MS,
  askerOf: ({ facts }) => facts.requester,
  // A restore runs the command again, and the old request may have ended since, so an ended card can match too.
  restore: { hadCard: ({ createdAt }, { title }, card) => card.title === title && card.at >= createdAt },

  async read(context, request) {
    const ended = await endingOf(context, request);
    if (ended) return ended;
    const { id, facts } = request;
    const roles: ApprovalRule["role"][] = [];
    for (const { terms } of facts.wanted) roles.push(await leastRoleFor(context, terms, facts.requester));
    const why = facts.wanted.map(({ terms }) => whyNotGrantable(context, terms)).find(Boolean);
    return {
      facts,
      sha: null,
      description: await describeGrants(context, facts),
      question: {
        content: digestOf(facts.wanted),
        handle: id,
        ...grantItems(facts, roles, context.policy),
        involved: [{ id: facts.requester.id, as: "requester" }],
        blocker: why && `It can no longer be granted: ${why}.`,
      },
    };
  },

  async carryOut(context, request) {
    const { state, items } = request.decision.verdict;
    if (state !== "approved") return undefined;
    return granted(await startGrants(context, request, { ...request.facts, approved: items }));
  },
};

async function endingOf(
  { api, store }: GateContext,
  { id, facts, createdAt }: GrantRequest,
): Promise<Ending | undefined> {
  const ids = facts.wanted.map((_, index) => grantIdOf(id, index, facts.wanted));
  const made = (await Promise.all(ids.map((one) => findGrant(store.db, one)))).filter((one) => one !== undefined);
  if (made.length > 0) return granted(made);

  const expiringId = facts.isNotice ? facts.wanted[0]?.renews : undefined;
  const old = expiringId ? await findGrant(store.db, expiringId) : undefined;
  if (old?.ended && old.ended.why !== EXPIRED)
    return { state: "closed", label: "Closed", text: `The grant ${code(old.id)} ended because ${old.ended.why}.` };
  if (api.now() < createdAt + GRANT_REQUEST_DAYS * DAY_MS) return undefined;
  const text = `It got no yes in ${GRANT_REQUEST_DAYS} days. If it is still wanted, ask again.`;
  return { state: "closed", label: "Expired", text };
}

function granted(grants: Grant[]): Ending {
  return { state: "done", label: "Granted", ...endingTexts(grants.map(startedText)) };
}
