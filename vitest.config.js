import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** These need programs or time that `npm test` does without. Each runs alone, as in `vitest run --mode browser`. */
const SEPARATE = ["contract", "browser", "packaging", "upgrade", "real-agent"];

export default defineConfig(({ mode }) => {
  const isSeparate = SEPARATE.includes(mode);
  return {
    test: {
      include: [`test/${isSeparate ? `${mode}/` : ""}**/*.test.ts`],
      exclude: isSeparate ? [] : SEPARATE.map((folder) => `test/${folder}/**`),
      globals: true,
      globalSetup: "test/setup/each-run.js",
      setupFiles: "test/setup/each-file.ts",
      sequence: { hooks: "list" },
      // Node loads the modules itself, once for each worker, so they stay optimized from one test file to the next.
      isolate: false,
      experimental: { viteModuleRunner: false, nodeLoader: false },
      execArgv: ["--max-semi-space-size=64", "--enable-source-maps", "--import=./test/setup/typescript.js"],
      // Scenarios spend part of their time waiting for the app's timers. Each worker takes seconds to warm up.
      maxWorkers: isSeparate ? 1 : Math.min(2 * availableParallelism(), 8),
      slowTestThreshold: 10_000,
      testTimeout: 120_000,
      hookTimeout: 120_000,
    },
  };
});
