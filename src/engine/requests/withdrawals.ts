import { decide, type Verdict } from "../../core/approval/decide.ts";
import { standingDenials } from "../../core/approval/denials.ts";
import type { Person } from "../../core/approval/person.ts";
import { deniedBy } from "../../core/cards/card.ts";
import type { Request } from "../../core/request.ts";
import { nameOf } from "../../core/text.ts";
import type { StoredInput } from "../../store/inputs.ts";
import { gateOf } from "../feature.ts";
import type { GateContext } from "../gate.ts";
import { type SharedInput, storedInputsOf, WithdrawInput } from "../inputs.ts";
import type { Services } from "../services.ts";
import type { OpenRequests } from "./open-requests.ts";

/** Why this person cannot take a request back, as Markdown. */
export function whyNotWithdraw(
  services: Services,
  request: Request,
  verdict: Verdict | undefined,
  by: Person,
): string | undefined {
  const gate = gateOf(services, request);
  if (gate.pullRequest)
    return "A merge request lasts as long as its pull request is open, so there is nothing to withdraw. Close the pull request instead.";
  if (!gate.askerOf) return "This kind of request cannot be withdrawn. A person can deny it.";
  if (gate.askerOf(gate.requests.check(request))?.id !== by.id)
    return "Only the person who asked can withdraw a request. Others can deny it.";
  const [denial] = verdict ? standingDenials(verdict) : [];
  return denial && `${deniedBy(denial)} A denied request stays until the denial is lifted or it expires.`;
}

/** Ends the requests that their askers took back. Call it after the answers, so that a denial comes first. */
export async function applyWithdrawals(
  context: GateContext,
  requests: OpenRequests,
  inputs: StoredInput<SharedInput>[],
): Promise<void> {
  for (const { id, data } of storedInputsOf({ inputs }, WithdrawInput)) {
    await requests.include([data.requestId]);
    if (requests.failures.has(data.requestId)) {
      // Taking the input off this run's list leaves it pending, until its request can be read.
      const index = inputs.findIndex((input) => input.id === id);
      inputs.splice(index, 1);
    }
    const open = requests.loaded.find(({ request }) => request.id === data.requestId);
    if (!open || whyNotWithdraw(context, open.request, decide(open.facts), data.by)) continue;
    const text = `${nameOf(data.by)} took it back, so nothing was done.`;
    await requests.end(open.request, { state: "closed", label: "Withdrawn", text });
  }
}
