import { afterAll, afterEach, beforeAll } from "@jest/globals";
import type { SandboxOptions } from "../../sandbox/sandbox.ts";
import { World } from "./world.ts";

/** One sandbox and app for all the tests of a file. Faults end with each test. */
export function useWorld(options: SandboxOptions = {}): World {
  const world = new World();
  beforeAll(() => world.start(options));
  afterEach(async () => {
    await world.heal();
    world.demandNoGaps();
  });
  afterAll(() => world.stop());
  return world;
}
