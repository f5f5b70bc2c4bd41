import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { ROOT } from "../sandbox/app/build.ts";
import { startWorld } from "../scenarios/harness/world.ts";
import { useStores } from "../store/stores.ts";

const { folder, atEnd } = useStores();
const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();

/** Packs a clone, since packing rebuilds `dist`, which other tests may be running. */
function tarball() {
  const [clone, into] = [folder(), folder()];
  run(clone, "git", "clone", "--quiet", ROOT, ".");
  symlinkSync(join(ROOT, "node_modules"), join(clone, "node_modules"));
  run(clone, "npm", "pack", "--pack-destination", into);
  return join(into, readdirSync(into)[0]);
}

const gitUrl = () => `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}#${run(ROOT, "git", "rev-parse", "HEAD")}`;

/** Each installs the last commit into a folder, and returns where the command and the package are. */
const INSTALLS: Record<string, (home: string) => { command: string; modules: string }> = {
  "a tarball": (home) => installAsDependency(home, tarball()),
  "a git URL": (home) => installAsDependency(home, gitUrl()),
  "the manual's command": (home) => {
    const [line = ""] = /^npm install -g .*<git URL>.*$/m.exec(readFileSync(join(ROOT, "docs/cli.md"), "utf8")) ?? [];
    const settings = `export npm_config_prefix='${home}' npm_config_prefer_offline=true npm_config_audit=false`;
    run(home, "sh", "-c", `${settings}; ${line.replace("<git URL>", `'${gitUrl()}'`)}`);
    return { command: "bin/kotharo", modules: "lib/node_modules" };
  },
};

function installAsDependency(home: string, source: string) {
  writeFileSync(join(home, "package.json"), "{}");
  run(home, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source);
  return { command: "node_modules/.bin/kotharo", modules: "node_modules" };
}

test.each(Object.entries(INSTALLS))(
  "installed from %s, outside the checkout, kotharo serve gates a merge",
  async (_, install) => {
    const home = folder();
    const { command, modules } = install(home);
    // It ends when its input does, after it has loaded the SDK.
    expect(run(home, join(home, command), "mcp")).toBe("");
    const world = await startWorld({ appCommand: `cd '${home}' && exec ${command} serve` });
    atEnd(() => world.stop());

    const repo = await world.repo();
    const pr = await repo.agentBot.openPull();
    expect((await repo.admin.merge(pr)).status).toBe(405);
    await repo.writer.comment(pr, `/kotharo approve ${pr.head}`);
    expect((await repo.agentBot.merge(pr)).status).toBe(200);

    const page = await (await fetch(world.app)).text();
    const assets = [...page.matchAll(/"(\/assets\/[^"]+)"/g)].map(([, path]) => path);
    expect(assets).not.toEqual([]);
    for (const path of assets) expect([path, (await fetch(world.app + path)).status]).toEqual([path, 200]);
    expect(readdirSync(join(home, modules, "kotharo-github"))).toContain("app.yml");
  },
  600_000,
);
