// PLACEHOLDER
import type { Command } from "commander";

export function addUnprotect(_program: Command): void {}
