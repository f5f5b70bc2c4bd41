import { type SpawnSyncReturns, spawnSync } from "node:child_process";
import { devNull } from "node:os";

/** Keeps the user's own git settings, credentials and proxies out of the sandbox. */
export const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: devNull,
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_TERMINAL_PROMPT: "0",
};

export function runGit(dir: string, args: string[], input?: Buffer, env = {}): SpawnSyncReturns<Buffer> {
  const result = spawnSync("git", args, { cwd: dir, input, env: { ...GIT_ENV, ...env }, maxBuffer: 2 ** 30 });
  if (result.error) throw result.error;
  return result;
}
