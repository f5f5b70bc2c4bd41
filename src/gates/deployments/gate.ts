// PLACEHOLDER
import type { Gate } from "../gate.ts";

export const deployGate = {} as Gate<unknown>;
