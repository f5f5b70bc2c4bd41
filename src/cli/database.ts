// PLACEHOLDER
import type { Command } from "commander";

export function addDatabase(_program: Command): void {}
