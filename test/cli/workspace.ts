import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { runKotharo } from "./run-kotharo.ts";

/** A home folder and a project with `committed` files, or with no git repository when there are none. */
export function workspace(committed?: Record<string, string>) {
  const base = mkdtempSync(join(tmpdir(), "workspace-"));
  const [home, root] = [join(base, "home"), join(base, "my project")];
  for (const folder of [home, join(root, "src")]) mkdirSync(folder, { recursive: true });
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, GIT_CEILING_DIRECTORIES: base };

  const path = (name: string) => (name.startsWith("~/") ? join(home, name.slice(2)) : join(root, name));
  const git = (...args: string[]) =>
    execFileSync("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", ...args], { cwd: root, env });
  const write = (files: Record<string, string>) => {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(path(name)), { recursive: true });
      writeFileSync(path(name), text);
    }
  };
  const commit = () => [git("add", "--all"), git("commit", "--quiet", "--allow-empty", "--message", "Work")];
  const run = (line: string, options: { cwd?: string; input?: string; env?: Record<string, string> } = {}) =>
    runKotharo(line.split(" "), { ...options, cwd: path(options.cwd ?? "."), env: { ...env, ...options.env } });

  if (committed) {
    git("init", "--quiet", "--initial-branch=main");
    write(committed);
    commit();
  }
  const policy = async (options?: Parameters<typeof run>[1]) =>
    JSON.parse((await run("config show --json", options)).stdout);
  return { env, path, git, write, commit, run, policy, read: (name: string) => readFileSync(path(name), "utf8") };
}
