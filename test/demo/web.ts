import type { World } from "../scenarios/harness/world.ts";
import { REFUNDS } from "./merge.ts";

/** Leaves one request of each kind waiting, in repos that differ. */
export async function leaveWaiting(world: World): Promise<void> {
  const passkey = { ".claude/kotharo.toml": '[[github.approval]]\nproof = "passkey"\n' };
  const shop = await world.repo({ name: "shop", files: passkey, environments: ["production"] });
  const refunds = await shop.agentBot.openPull({
    branch: "feature/refunds",
    title: "Add refunds",
    files: REFUNDS,
    labels: ["risk:billing"],
  });
  // What an agent that holds the admin's token would try. The request's page shows why it does not count.
  await shop.admin.comment(refunds, `/kotharo approve ${refunds.head.slice(0, 12)}`);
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

  await search.agentBot.openIssue({ title: "Drop the old index" });

  const profile = await world.profile('[autonomy]\nask = ["deploy-dev"]\n');
  await profile.writer.openPull({
    branch: "guided-everywhere",
    title: "Stop at the plan in every repo",
    files: { "kotharo/team.toml": '[autonomy]\nlevel = "guided"\n' },
  });

  const side = await world.repo({ name: "side-project", plan: "free" });
  await side.agentBot.push("main", { "oops.txt": "oops\n" });
}
