import { fileURLToPath } from "node:url";

/** The option that has Node load a file first. Its path starts at this folder. */
export function preloading(file: string): string {
  return `--require ${JSON.stringify(fileURLToPath(new URL(file, import.meta.url)))}`;
}

/** The NODE_OPTIONS of a program that may reach only this machine. */
export const LOOPBACK_ONLY = preloading("loopback-only.cjs");

/** The same, for a program that one test starts and ends. */
export const SHORT_LIVED = `${LOOPBACK_ONLY} ${preloading("short-lived.cjs")}`;
