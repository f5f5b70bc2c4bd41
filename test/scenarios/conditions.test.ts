import { expect, test } from "vitest";
import { agentKey } from "../web/agent.ts";
import { deploy, deployWithYes, ENVIRONMENTS, lastCard, standingIssue } from "./harness/deploys.ts";
import { useWorld } from "./harness/use-world.ts";
import { Workstation } from "./harness/workstation.ts";
import { ask, SETTINGS, sweep } from "./ref-stories.ts";

const world = useWorld();
const rules = (...all: string[]) => ({ [SETTINGS]: all.map((rule) => `[[github.approval]]\n${rule}\n`).join("") });
const INFRA = 'paths = ["infra/**", "!infra/docs/**"]\nfrom = ["@acme/platform"]';
const OWNERS = { ".github/CODEOWNERS": "/infra/ @acme/platform\n/web/ @writer2\n/old/ @reader\n" };

async function passesAfter(repo, pr, actor): Promise<boolean> {
  await actor.comment(pr, `/kotharo approve ${pr.head}`);
  return (await repo.check(pr)).conclusion === "success";
}

test("a path brings in its rule, also by a rename's old name, and costs no call", async () => {
  const repo = await world.repo({ files: { ...rules(INFRA), "infra/dns.tf": "a record\n" } });
  await repo.writer.push("docs", { "infra/docs/a.md": "a" });
  world.clearCalls();
  const { number, head } = await repo.writer.ok("POST", "pulls", { title: "Docs", head: "docs", base: "main" });
  expect(world.calls()).toHaveLength(4);
  expect(await passesAfter(repo, { number, head: head.sha }, repo.writer2)).toBe(true);

  const moved = await repo.writer.openPull({ files: { "infra/dns.tf": null, "dns.tf": "a record\n" } });
  expect(await repo.card(moved)).toContain("`@acme/platform`, because it changes `infra/dns.tf`");
  expect(await passesAfter(repo, moved, repo.writer2)).toBe(false);
  expect(await passesAfter(repo, moved, repo.maintainer)).toBe(true);
});

test("an agent's push, a team's pull request and a release branch each bring in their rule", async () => {
  const files = rules(
    'authors = ["agents"]\nfrom = ["@admin"]',
    'authors = ["@acme/platform"]\nfrom = ["@writer2"]',
    'branches = ["release/**"]\ncount = 2',
  );
  const repo = await world.repo({ files });
  const pr = await repo.writer.openPull();
  expect(await passesAfter(repo, pr, repo.writer)).toBe(true);
  await repo.agentBot.pushTo(pr, { "more.txt": "more" });
  expect(await repo.card(pr)).toContain("`@admin`, because it is by `claude[bot]`");
  expect(await passesAfter(repo, pr, repo.writer)).toBe(false);

  await repo.seed("release/1", repo.tip("main"));
  const card = await repo.card(await repo.maintainer.openPull({ base: "release/1" }));
  expect(card).toContain("`@writer2`, because it is by `maintainer`");
  expect(card).toContain("2 people with write access, because it is for the branch `release/1`");
  expect(card).not.toContain("`@admin`");
});

test("each path needs one of its owners, by the base's CODEOWNERS as it is now", async () => {
  const repo = await world.repo({ files: { ...rules('from = ["codeowners"]'), ...OWNERS } });
  const edits = { "infra/a": "a", "web/a": "a", ".github/CODEOWNERS": "* @writer\n" };
  const pr = await repo.writer.openPull({ files: edits });
  expect(await passesAfter(repo, pr, repo.writer)).toBe(false);
  expect(await passesAfter(repo, pr, repo.maintainer)).toBe(false);
  expect(await repo.card(pr)).toContain("**Who can answer:** `@writer2`, because CODEOWNERS gives them `web/a`");
  expect(await passesAfter(repo, pr, repo.writer2)).toBe(true);

  const orphan = await repo.writer.openPull({ files: { "old/a": "a" } });
  expect(await repo.card(orphan)).toMatch(/an admin, because .*`@reader`, where no person has write access/);
  expect(await passesAfter(repo, orphan, repo.admin)).toBe(true);

  await repo.seed("main", { ".github/CODEOWNERS": `${"# padding\n".repeat(60_000)}/old/ @writer2\n` });
  expect((await repo.check(orphan)).conclusion).toBe("action_required");
  expect(await passesAfter(repo, orphan, repo.writer2)).toBe(true);

  await world.withWebhooks("drop", () => repo.seed("main", { ".github/CODEOWNERS": "/old/ @maintainer\n" }));
  await sweep(world);
  expect((await repo.check(orphan)).conclusion).toBe("action_required");
});

test("conditions hold a force-push onto a long-lived branch, and leave a short-lived one alone", async () => {
  const repo = await world.repo({ files: { ...rules('paths = ["web"]\nfrom = ["codeowners"]'), ...OWNERS } });
  const { sha } = await repo.writer.push("next", { "web/a": "a" });
  await repo.writer.push("topic", { "web/b": "b" });
  const rebase = await ask(repo, `force-push topic ${sha}`);
  await rebase.approve(repo.writer);
  expect(repo.tip("topic")).toBe(sha);

  const request = await ask(repo, `force-push main ${sha}`);
  await request.approve(repo.admin);
  expect(await request.card()).toContain("CODEOWNERS gives them `web/a`");
  expect(repo.tip("main")).not.toBe(sha);
  await request.approve(repo.writer2);
  expect(repo.tip("main")).toBe(sha);
});

test("a deploy is judged by its environment and by what changed since the last one", async () => {
  const files = rules('environments = ["production"]\nfrom = ["@writer2"]', INFRA);
  const repo = await world.repo({ files, environments: ENVIRONMENTS });
  await deployWithYes(world, repo, "staging");
  await repo.land({ "infra/dns.tf": "a" });
  await deploy(world, repo, "staging");
  const staging = await lastCard(repo, await standingIssue(repo, "staging"));
  expect(staging.text).toContain("**Who can answer:** `@acme/platform`, because it changes `infra/dns.tf`");

  const job = await deploy(world, repo, "production");
  const issue = await standingIssue(repo, "production");
  const approve = `/kotharo approve ${(await lastCard(repo, issue)).id}`;
  await repo.admin.comment(issue, approve);
  expect(await job.state()).toBe("waiting");
  await repo.writer2.comment(issue, approve);
  expect(await job.state()).toBe("approved");
});

test("a ticket change is by agents, also under a person's name, and has no paths", async () => {
  const repo = await world.repo({ files: rules('authors = ["agents"]\nfrom = ["@admin"]', INFRA) });
  const issue = await repo.writerViaAgent.openIssue({ title: "Rewrite it all" });
  const { id, text } = await lastCard(repo, issue, "did to this issue");
  expect(text).toContain("**Who can answer:** `@admin`, because an agent asked for it");
  await repo.writer2.comment(issue, `/kotharo approve ${id}`);
  expect((await lastCard(repo, issue, "did to this issue")).heading).toContain("Waiting");
  await repo.admin.comment(issue, `/kotharo approve ${id}`);
  expect((await lastCard(repo, issue, "did to this issue")).heading).toContain("Approved");
});

test("a passkey rule that is narrowed without a passkey stays, with its conditions", async () => {
  const repo = await world.repo({ files: rules('paths = ["infra", "web"]\nproof = "passkey"') });
  await repo.seed("main", rules('paths = ["infra"]\nproof = "passkey"'));
  expect(await passesAfter(repo, await repo.writer.openPull({ files: { "web/a": "a" } }), repo.admin)).toBe(false);
  expect(await passesAfter(repo, await repo.writer.openPull(), repo.admin)).toBe(true);
});

test("config explain says who would have to approve the branch, with and without an agent key", async () => {
  const files = { ...rules('from = ["codeowners"]', 'for = ["run-migration"]\nfrom = ["@admin"]'), ...OWNERS };
  const repo = await world.repo({ files });
  const machine = await Workstation.create(repo, repo.writer);
  await machine.ok(`git switch -qc work && mkdir -p web db/migrate && echo a > web/a && echo a > db/migrate/1.rb &&
    git rm -q ${SETTINGS} && git add . && git commit -qm Work && echo b > web/b`);

  const alone = await machine.ok("env -u GH_TOKEN kotharo config explain");
  expect(alone).toContain("Merging this branch into main (3 changed paths) needs a yes from:");
  expect(alone).toContain(`- "@writer2", because CODEOWNERS gives them "web/a" · "${SETTINGS}:1"`);
  expect(alone).toContain('- "@admin" for "run-migration"');
  expect(alone).toContain("Changes that are not committed are left out");
  expect(alone).toContain("count only once they are on main");

  await world.profile('[[github.approval]]\npaths = ["web"]\ncount = 2\n');
  const key = `KOTHARO_URL=${world.app} KOTHARO_KEY=${await agentKey(world, "writer")}`;
  const { needs } = JSON.parse(await machine.ok(`${key} kotharo config explain --json 2>/dev/null`));
  await world.profile(null);
  expect(needs).toContainEqual(expect.objectContaining({ count: 2, because: 'it changes "web/a"' }));
  expect((await machine.sh("env -u GH_TOKEN kotharo config explain --base nope")).output).toContain('no branch "nope"');
});
