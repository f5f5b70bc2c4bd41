// PLACEHOLDER
import type { Command } from "./command.ts";

export const moveTag: Command = { name: "move-tag", usage: [], who: "writers", run: async () => ({}) };
