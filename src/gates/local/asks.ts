import { randomUUID } from "node:crypto";
import type { Clearance } from "../../core/agent-api.ts";
import { decideUnanswered } from "../../core/approval/decide.ts";
import { standingDenials } from "../../core/approval/denials.ts";
import { deniedBy } from "../../core/cards/card.ts";
import { fullName } from "../../core/repo.ts";
import {
  type AskContext,
  type AskHandler,
  type AskOf,
  AskRefused,
  judgeNow,
  type NoRequest,
  withAskLock,
} from "../../engine/ask.ts";
import { withFreeze } from "../../engine/requests/freeze.ts";
import { type RequestLimit, whyTooMany } from "../../engine/requests/limits.ts";
import { addAndEnqueue } from "../../engine/requests/make.ts";
import { expiryOf, type LocalFacts, type LocalRequest, localRequests, useYes, wasUsed } from "./facts.ts";
import { isDeploy, isSameAsk, questionOf } from "./gate.ts";
import { describeLocal } from "./view.ts";

const LOCAL_LIMIT: RequestLimit = { noun: "requests for local actions", person: 20, repo: 200 };

export const localAsks: AskHandler<AskOf<"local">> = {
  isFreezable: isDeploy,

  async ask(context, asked) {
    const { api, repo, store, asker } = context;
    const facts = factsOf(context, asked);
    return withAskLock(context, async (): Promise<LocalRequest | NoRequest> => {
      const same = await findSame(context, facts);
      if (same) return same;
      const reason = await whyAllowed(context, facts);
      if (reason) return { title: describeLocal(facts).title, reason };
      const open = await stillLive(context, await localRequests.open(store.db, repo.id));
      const tooMany = whyTooMany(LOCAL_LIMIT, open, (request) => request.facts.requester.id === asker.id);
      if (tooMany) throw new AskRefused(`No request was made: ${tooMany}`);
      const draft = { repoId: repo.id, key: randomUUID(), sha: null, facts, createdAt: api.now() };
      return addAndEnqueue(context, localRequests, draft);
    });
  },

  async clearance(context, asked) {
    const facts = factsOf(context, asked);
    const same = await findSame(context, facts);
    if (same?.state === "approved") return clearByYes(context, same);
    const [denial] = same?.decision ? standingDenials(same.decision.verdict) : [];
    if (denial) return { cleared: false, reason: deniedBy(denial), denied: true };
    const reason = await whyAllowed(context, facts);
    return { cleared: reason !== undefined, reason: reason ?? "There is no unused yes for this exact text." };
  },
};

/** The request is judged again first, since the yes may have been taken back, or its author may have lost access. */
async function clearByYes(context: AskContext, stored: LocalRequest): Promise<Clearance> {
  const judged = await judgeNow(context, stored);
  if (!judged)
    return { cleared: false, reason: "Its yes could not be checked in time, and is still unused. Try again." };
  const request = localRequests.check(judged);
  const cleared =
    request.state === "approved" && context.api.now() < expiryOf(request) && (await useYes(context, request));
  return {
    cleared,
    reason: `The yes to request ${request.id} ${cleared ? "is now used" : "no longer counts. Ask again"}.`,
  };
}

function factsOf({ asker, why }: AskContext, { action, detail, environment, mustAsk }: AskOf<"local">): LocalFacts {
  return { action, detail, environment: environment || undefined, mustAsk, requester: asker, why };
}

async function whyAllowed(context: AskContext, facts: LocalFacts): Promise<string | undefined> {
  const { policy, repo } = context;
  const own = questionOf(policy, facts, "");
  const question = isDeploy(facts) ? await withFreeze(context, own) : own;
  const { allowance } = decideUnanswered(question, policy, fullName(repo));
  return allowance && `No yes is needed: ${allowance.reason}.`;
}

async function findSame(context: AskContext, facts: LocalFacts): Promise<LocalRequest | undefined> {
  const { policy, repo, store } = context;
  // Search by requester: `detail` can be longer than SQLite allows a LIKE pattern to be.
  const likely = await localRequests.openWith(store.db, repo.id, facts.requester.id);
  const same = likely.filter((request) => isSameAsk(policy, request.facts, facts));
  return (await stillLive(context, same))[0];
}

/** Leaves out the open requests that are used or expired and that their job has yet to end. */
async function stillLive(context: AskContext, open: LocalRequest[]): Promise<LocalRequest[]> {
  const live: LocalRequest[] = [];
  for (const request of open) {
    const isOver =
      context.api.now() >= expiryOf(request) || (request.state === "approved" && (await wasUsed(context, request)));
    if (!isOver) live.push(request);
  }
  return live;
}
