import { existsSync, statfsSync } from "node:fs";
import { afterAll, afterEach, beforeAll } from "vitest";
import type { SandboxOptions } from "../../sandbox/sandbox.ts";
import { SHORT_LIVED } from "../../setup/preloads.ts";
import { World } from "./world.ts";

/** A folder in memory saves SQLite's syncs to disk. A container's is often too small. */
function memoryFolder(path = "/dev/shm"): string | undefined {
  const space = existsSync(path) ? statfsSync(path) : undefined;
  return space && space.bavail * space.bsize > 2 ** 30 ? path : undefined;
}

/** One sandbox and app for all the tests of a file. Faults end with each test. */
export function useWorld(options: SandboxOptions = {}): World {
  const { replicas = 1, appCommand } = options;
  const { inProcess = replicas === 1 && !appCommand && !process.env.KOTHARO_TEST_SPAWN } = options;
  const world = new World();
  const env = { NODE_OPTIONS: SHORT_LIVED, ...options.env };
  beforeAll(() => world.start({ under: memoryFolder(), ...options, env, inProcess }));
  afterEach(async () => {
    await world.heal();
    // A test that failed may have left the app stopped, or as a child process.
    if (inProcess && !world.fleet.replicas[0]?.inProcess) await world.restart();
    world.demandNoGaps();
  });
  afterAll(() => world.stop());
  return world;
}
