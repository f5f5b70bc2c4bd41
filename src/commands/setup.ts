// PLACEHOLDER
import type { Command } from "./command.ts";

export const setup: Command = { name: "setup", usage: [], who: "writers", run: async () => ({}) };
