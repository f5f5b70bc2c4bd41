import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ROOT } from "./build.ts";

// A test's steps follow each other within milliseconds, so the app would take them for a burst and wait for its end.
// In this process, the debouncer's clock jumps ahead instead whenever the app has come to rest.

const PAUSE_MS = 60_000;
let pausedMs = 0;
let isShifted = false;

export async function shiftDebouncerClock(): Promise<void> {
  const { Debouncer } = await import(pathToFileURL(join(ROOT, "dist/queue/debouncer.js")).href);
  if (isShifted) return;
  isShifted = true;
  for (const name of ["delayMs", "recordRun"]) {
    const method = Debouncer.prototype[name];
    Debouncer.prototype[name] = function (subject: unknown, now: number) {
      return method.call(this, subject, now + pausedMs);
    };
  }
}

export function skipPause(): void {
  pausedMs += PAUSE_MS;
}
