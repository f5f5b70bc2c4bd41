import type { World } from "../scenarios/harness/world.ts";
import { chapter, copy, insist, say, show, showCard, showComment, showGit, write } from "./screen.ts";

export async function forcePushStory(world: World): Promise<void> {
  chapter("A force-push, and its undoing");
  const repo = await world.repo({ name: "search" });
  const { agentBot, writer } = repo;
  const pull = await agentBot.openPull({ branch: "ranking", title: "Rank results" });
  const before = await writer.pushTo(pull, { "weights.json": "[3, 1]\n" }, { message: "Tune the weights" });
  const rewritten = agentBot.commit({ "ranking.js": "export {};\n" }, { message: "Start again" });
  const showTip = async (expected: string): Promise<void> => {
    show("git", (await writer.git("log", "--oneline", "-1", "origin/ranking")).output);
    insist(repo.tip("ranking") === expected, `the branch is at ${expected}`);
  };

  say("The agent force-pushes over a colleague's commit.");
  const forced = await agentBot.push("ranking", rewritten, { force: true });
  showGit(forced);
  insist(!forced.ok, "the force-push is refused");

  say("It asks instead: git push origin HEAD:kotharo/force/ranking");
  await agentBot.push("kotharo/force/ranking", rewritten);
  await showCard(repo, pull);
  await copy(repo, writer, pull);
  await showCard(repo, pull);
  await showTip(rewritten);

  await copy(repo, writer, pull, "restore");
  await copy(repo, writer, pull);
  await showTip(before);
}

export async function tagStory(world: World): Promise<void> {
  chapter("Deleting a tag");
  const repo = await world.repo({ name: "sdk" });
  const { agentBot, maintainer } = repo;
  await agentBot.push("refs/tags/v1.0.0", repo.tip("main") ?? "");
  const issue = await maintainer.openIssue({ title: "v1.0.0 was tagged too early" });
  say("The agent runs git push --delete origin v1.0.0");
  showGit(await agentBot.push("refs/tags/v1.0.0", null));
  await write(agentBot, issue, "/kotharo delete tag v1.0.0");
  await copy(repo, maintainer, issue);
  await showCard(repo, issue);
  insist(repo.tip("refs/tags/v1.0.0") === undefined, "the tag is gone");
}

export async function breachStory(world: World): Promise<void> {
  chapter("On the free plan, where GitHub has no rulesets");
  const repo = await world.repo({ name: "side-project", plan: "free" });
  say("An agent pushes straight to main. Nothing can stop it, but the app notices.");
  await repo.agentBot.push("main", { "oops.txt": "oops\n" });
  const [issue] = await repo.issues();
  insist(issue !== undefined, "the breach is reported");
  showComment("issue", await repo.card(issue));
}
