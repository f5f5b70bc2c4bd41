// PLACEHOLDER
import type { Command } from "commander";

export function addGate(_program: Command): void {}
