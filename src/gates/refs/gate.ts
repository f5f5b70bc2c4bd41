// PLACEHOLDER
import type { Gate } from "../gate.ts";

export const refGate = {} as Gate<unknown>;
