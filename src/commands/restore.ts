// PLACEHOLDER
import type { Command } from "./command.ts";

export const restore: Command = { name: "restore", usage: [], who: "writers", run: async () => ({}) };
