import type { World } from "../scenarios/harness/world.ts";
import { chapter, copy, insist, say, show, showCard, showComment, showGit, write } from "./screen.ts";

const manifest = (dependencies: object) => JSON.stringify({ name: "shop", dependencies });

export const REFUNDS = {
  "src/refunds.js": "export const refund = (order) => stripe.refunds.create(order);\n",
  "package.json": manifest({ stripe: "17.4.0" }),
  "db/migrate/20260114_add_refunds.sql": "create table refunds (id bigint primary key);\n",
};

export async function mergeStory(world: World): Promise<void> {
  chapter("A merge");
  const repo = await world.repo({ name: "shop", files: { "package.json": manifest({}) } });
  const { admin, agentBot, writer, writerViaAgent } = repo;
  say("The app is installed on acme/shop. An admin pushes straight to main.");
  const direct = await admin.push("main", { "hotfix.txt": "quick\n" });
  showGit(direct);
  insist(!direct.ok, "the push is refused");

  say("An agent pushes a branch and opens a pull request.");
  showGit(await agentBot.push("feature/refunds", REFUNDS, { message: "Add refunds" }));
  const pull = await agentBot.openPull({ branch: "feature/refunds", title: "Add refunds" });
  await showCard(repo, pull);

  const merge = async (status: number): Promise<void> => {
    const answer = await agentBot.merge(pull);
    show("GitHub", `${answer.status} ${answer.data.message.replace(/\s+/g, " ")}`);
    insist(answer.status === status, `the merge answers ${status}`);
  };
  say("The agent tries to merge.");
  await merge(405);

  await write(agentBot, pull, "/kotharo approve");
  await writerViaAgent.comment(pull, "/kotharo approve");
  const [own, borrowed] = (await repo.replies(pull)).map((reply) => reply.split("\n\n")[0]);
  showComment("reply", own);
  say("The agent tries again, through its app, in writer's name.");
  showComment("reply", borrowed);

  await copy(repo, writer, pull);
  const check = await repo.check(pull);
  show("check", `${check.name}: ${check.conclusion}. ${check.output.title}`);
  say("The agent merges.");
  await merge(200);
}

export async function levelsStory(world: World): Promise<void> {
  chapter("One pull request at each level");
  for (const level of ["guided", "balanced", "autonomous"]) {
    const files = { ".claude/kotharo.toml": `[autonomy]\nlevel = "${level}"\n` };
    const repo = await world.repo({ name: `shop-${level}`, files, environments: ["dev"] });
    const pull = await repo.agentBot.openPull({ branch: "feature/PAY-7-search", title: "Add search" });
    const job = await world.step(() =>
      world.control("POST", "jobs", { repo: repo.name, ref: pull.branch, environment: "dev" }),
    );
    say(`At ${level}, an agent opens it and deploys its branch to dev.`);
    showComment(
      "card",
      (await repo.card(pull))
        .split("\n")
        .filter((line) => line.startsWith("- ⬜"))
        .join("\n"),
    );
    const { state } = await world.control("GET", `jobs/${job.id}`);
    show("dev job", state);
    insist((state === "approved") === (level === "autonomous"), "only autonomous deploys to dev unasked");
    const log = repo.file("docs/work/PAY-7/handoff.md", "kotharo/handoff");
    if (log) showComment("handoff", log.trim().split("\n").at(-1) ?? "");
  }
}
