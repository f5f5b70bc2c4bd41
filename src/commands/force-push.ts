// PLACEHOLDER
import type { Command } from "./command.ts";

export const forcePush: Command = { name: "force-push", usage: [], who: "writers", run: async () => ({}) };
