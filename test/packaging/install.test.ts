import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "@jest/globals";
import { ROOT } from "../sandbox/app/build.ts";
import { startWorld } from "../scenarios/harness/world.ts";
import { useStores } from "../store/stores.ts";

const { folder, atEnd } = useStores();
const run = (cwd: string, command: string, ...args: string[]) =>
  execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();

function tarball() {
  const into = folder();
  run(ROOT, "npm", "pack", "--pack-destination", into);
  return join(into, readdirSync(into)[0]);
}

/** Of the last commit: changes since are not in it. */
const gitUrl = () => `git+${pathToFileURL(ROOT).href.replace(/\/$/, "")}#${run(ROOT, "git", "rev-parse", "HEAD")}`;

test.each([
  ["npm pack", tarball],
  ["a git URL", gitUrl],
])(
  "installed from %s, outside the checkout, kotharo serve gates a merge",
  async (_, source) => {
    const home = folder();
    writeFileSync(join(home, "package.json"), "{}");
    run(home, "npm", "install", "--prefer-offline", "--no-audit", "--no-fund", source());
    const world = await startWorld({ appCommand: `cd '${home}' && exec node_modules/.bin/kotharo serve` });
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
    expect(readdirSync(join(home, "node_modules/kotharo-github"))).toContain("app.yml");
  },
  600_000,
);
