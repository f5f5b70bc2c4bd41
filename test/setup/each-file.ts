import { afterAll, vi } from "vitest";
import "./loopback-only.cjs";

// A worker runs many test files in one process, so each must leave it as it was.
afterAll(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});
