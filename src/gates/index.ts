import type { GateName } from "../approval/request.ts";
import { deployGate } from "./deployments/gate.ts";
import type { Gate } from "./gate.ts";
import { mergeGate } from "./merge/gate.ts";
import { refGate } from "./refs/gate.ts";
import { ticketGate } from "./tickets/gate.ts";

export function gateOf({ gate }: { gate: GateName }): Gate<unknown> {
  return { merge: mergeGate, ref: refGate, deploy: deployGate, ticket: ticketGate }[gate];
}
