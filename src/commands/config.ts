// PLACEHOLDER
import type { Command } from "./command.ts";

export const config: Command = { name: "config", usage: [], who: "writers", run: async () => ({}) };
