// PLACEHOLDER
import type { Command } from "./command.ts";

export const deleteRef: Command = { name: "delete", usage: [], who: "writers", run: async () => ({}) };
