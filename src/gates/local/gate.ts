import type { Question } from "../../core/approval/request.ts";
import { STATE_LABELS } from "../../core/cards/card.ts";
import type { Ending } from "../../core/cards/view.ts";
import { digestOf } from "../../core/digest.ts";
import type { Action } from "../../core/policy/actions.ts";
import { environmentClass } from "../../core/policy/match.ts";
import type { Policy } from "../../core/policy/policy.ts";
import { localScope } from "../../core/policy/scope.ts";
import { DAY_MS } from "../../core/time.ts";
import type { Gate } from "../../engine/gate.ts";
import { expiryOf, type LocalFacts, type LocalRequest, localRequests, wasUsed } from "./facts.ts";
import { describeLocal, localItem } from "./view.ts";

const USED: Ending = {
  state: "done",
  label: "Used",
  text: "The agent has used its yes. Doing it again takes a new one.",
};

/** The agent runs the action itself, so an approved request stays open until its yes is used or expires. */
export const localGate: Gate<LocalRequest> = {
  requests: localRequests,
  expiresAfterMs: DAY_MS,
  isFreezable: ({ facts }) => isDeploy(facts),
  isUsedUp: ({ decision }) => !decision?.verdict.allowance,
  askerOf: ({ facts }) => facts.requester,

  async read(context, request) {
    if (await wasUsed(context, request)) return USED;
    if (context.api.now() >= expiryOf(request)) {
      const why = request.state === "approved" ? "Its yes was not used within an hour" : "It got no yes in a day";
      return { state: "closed", label: "Expired", text: `${why}. If it is still wanted, ask again.` };
    }
    const { id, facts } = request;
    return { question: questionOf(context.policy, facts, id), description: describeLocal(facts), facts, sha: null };
  },

  async carryOut(_context, { decision }) {
    const { allowance } = decision.verdict;
    return allowance && { state: "done", label: STATE_LABELS.allowed, text: `No yes is needed: ${allowance.reason}.` };
  },

  goAhead: async (_context, request) => ({ until: expiryOf(request) }),
};

/** Of what happens on the agent's own machine, a freeze holds only these. */
export function isDeploy({ action }: Pick<LocalFacts, "action">): boolean {
  return action.startsWith("deploy-");
}

export function questionOf(policy: Policy, facts: LocalFacts, handle: string): Question {
  const { action, detail, environment, requester, mustAsk } = facts;
  return {
    content: digestOf([action, detail, environment, requester.id]),
    handle,
    items: [localItem(facts, actionOf(policy, facts))],
    involved: [{ id: requester.id, as: "requester" }],
    dangers: ["exact-text"],
    waiter: "agent",
    scope: { ...localScope(action, environment), authorIds: [requester.id] },
    followsLevel: !mustAsk && (action !== "deploy-dev" || deploysTo(policy, facts) === "dev"),
  };
}

/** Whether a yes to one is a yes to the other. The text of a deploy says where it goes, so one may leave that out. */
export function isSameAsk(policy: Policy, a: LocalFacts, b: LocalFacts): boolean {
  const action = actionOf(policy, a);
  const isLeftOut = isDeploy(a) && !(a.environment && b.environment);
  const isSamePlace = isLeftOut || a.environment === b.environment;
  return action === actionOf(policy, b) && a.detail === b.detail && a.requester.id === b.requester.id && isSamePlace;
}

/** The environment's name decides whose rules apply, whatever the agent calls the deploy. */
function actionOf(policy: Policy, facts: LocalFacts): Action {
  return deploysTo(policy, facts) === "production" ? "deploy-production" : facts.action;
}

function deploysTo(policy: Policy, { action, environment }: LocalFacts): string | undefined {
  return action === "deploy-dev" && environment ? environmentClass(policy, environment).value : undefined;
}
