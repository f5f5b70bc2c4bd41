// PLACEHOLDER
import type { Gate } from "../gate.ts";

export const ticketGate = {} as Gate<unknown>;
