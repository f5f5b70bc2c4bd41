import type { World } from "../scenarios/harness/world.ts";
import { REFUNDS } from "./merge.ts";

/** Leaves one request of each kind waiting, in repos that differ. */
export async function leaveWaiting(world: World): Promise<void> {
  const passkey = { ".claude/kotharo.toml": '[[github.approval]]\nproof = "passkey"\n' };
  const shop = await world.repo({ name: "shop", files: passkey, environments: ["production"] });
  await shop.agentBot.openPull({
    branch: "feature/refunds",
    title: "Add refunds",
    files: REFUNDS,
    labels: ["risk:billing"],
  });
  await world.step(() => world.control("POST", "jobs", { repo: "shop", ref: "main", environment: "production" }));

  const search = await world.repo({
    name: "search",
    files: { ".claude/kotharo.toml": '[autonomy]\nlevel = "guided"\n' },
  });
  const pull = await search.agentBot.openPull({ branch: "fix/ranking", title: "Rank exact matches first" });
  await search.agentBot.push(
    `kotharo/force/${pull.branch}`,
    { "ranking.js": "export {};\n" },
    { message: "Start again" },
  );

  const side = await world.repo({ name: "side-project", plan: "free" });
  await side.agentBot.push("main", { "oops.txt": "oops\n" });
}
