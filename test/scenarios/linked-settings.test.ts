import { expect, test } from "vitest";
import { level } from "../core/policy/files.ts";
import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const PLATFORM = '[[github.approval]]\nfrom = ["@acme/platform"]\n';
const TARGET = "agents/kotharo.toml";
const LINKED_FOLDER = { ".claude": { symlink: "agents" }, [TARGET]: level("balanced") };
const state = async (repo, pr) => (await repo.check(pr))?.conclusion;

test("a CLAUDE.md that links to AGENTS.md is read, and only its settings blocks are settings", async () => {
  const repo = await world.repo({ files: { "CLAUDE.md": { symlink: "AGENTS.md" }, "AGENTS.md": "Be brief.\n" } });
  const prose = await repo.agentBot.openPull({ files: { "AGENTS.md": "Be kind.\n" } });
  expect(await repo.card(prose)).not.toContain("`settings`");
  await repo.writer.comment(prose, "/kotharo approve");
  expect(await state(repo, prose)).toBe("success");

  const rule = await repo.agentBot.openPull({ files: { "AGENTS.md": `\`\`\`toml kotharo\n${PLATFORM}\`\`\`\n` } });
  expect(await repo.card(rule)).toContain("the settings in `CLAUDE.md` (linked to `AGENTS.md`)");
});

test("a branch older than a link cannot change its target unseen", async () => {
  const repo = await world.repo({ files: { [TARGET]: level("balanced") } });
  const pr = await repo.agentBot.openPull({ files: { [TARGET]: level("autonomous") } });
  expect(await repo.card(pr)).not.toContain("`settings`");
  await repo.seed("main", { ".claude": { symlink: "agents" } });
  expect(await repo.card(pr)).toContain("**Loosens** `autonomy.level`");
});

test("a new link is shown with the target that it will have once merged", async () => {
  const repo = await world.repo({ files: { [TARGET]: level("balanced") } });
  const pr = await repo.agentBot.openPull({ files: { ".claude": { symlink: "agents" } } });
  await repo.seed("main", { [TARGET]: level("autonomous") });
  await repo.agentBot.pushTo(pr, { "a.txt": "1" });
  expect(await repo.card(pr)).toContain("**Loosens** `autonomy.level`");
});

test.each(["heard", "unheard"])("a push that changes a link's target, %s, takes back a pass", async (how) => {
  const repo = await world.repo({ files: LINKED_FOLDER });
  const pr = await repo.agentBot.openPull();
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
  const tighten = () => repo.seed("main", { [TARGET]: PLATFORM });
  if (how === "heard") await tighten();
  else {
    await world.withWebhooks("drop", tighten);
    await world.restart();
  }
  expect(await state(repo, pr)).toBe("action_required");
});

test("config set writes to a link's target, and a link out of the repo fails the check", async () => {
  const repo = await world.repo({ files: LINKED_FOLDER });
  const pr = await repo.agentBot.openPull({ files: { "CLAUDE.md": { symlink: "../AGENTS.md" } } });
  expect([await state(repo, pr), await repo.card(pr)]).toEqual(["failure", expect.stringContaining("leaves the repo")]);
  await repo.writer.comment(pr, "/kotharo config set autonomy.level guided --repo");
  const proposal = (await repo.admin.list("pulls")).find(({ number }) => number !== pr.number);
  expect(repo.file(TARGET, proposal.head.ref)).toBe(level("guided"));
});

test("the team profile may be a link, and a change to its target reaches every repo", async () => {
  const home = await world.profile(null);
  await home.seed("main", { "kotharo/team.toml": { symlink: "../policy.toml" }, "policy.toml": "" });
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull();
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
  await home.seed("main", { "policy.toml": PLATFORM });
  expect(await state(repo, pr)).toBe("action_required");
  expect(await home.card(await home.agentBot.openPull({ files: { "policy.toml": "" } }))).toContain(
    "**Loosen** the team profile",
  );
  await world.profile(null);
});
