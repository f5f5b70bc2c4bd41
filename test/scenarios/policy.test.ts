import { useWorld } from "./harness/use-world.ts";

const world = useWorld();
const FILE = ".claude/kotharo.toml";
const PLATFORM = '[[github.approval]]\nfrom = ["@acme/platform"]\n';
const state = async (repo, pr) => (await repo.check(pr))?.conclusion;

afterEach(() => world.profile(null));

test.each([
  ["loosens", '[autonomy]\nlevel = "autonomous"'],
  ["deletes", null],
])("a pull request that %s the settings is judged by the default branch's, and called out", async (_, text) => {
  const repo = await world.repo({ files: { [FILE]: PLATFORM } });
  const pr = await repo.agentBot.openPull({ files: { [FILE]: text } });
  expect(await repo.card(pr)).toMatch(/\*\*Loosen\*\* the settings[\s\S]*github\.approval/);
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("action_required");
  await repo.maintainer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
});

test("a branch that lacks the latest settings is told so, until it is updated", async () => {
  const prose = "\n\nOne\nTwo\nThree\nFour\n";
  const repo = await world.repo({ files: { "CLAUDE.md": `Hi${prose}` } });
  const pr = await repo.agentBot.openPull({ files: { "CLAUDE.md": `Hello${prose}` } });
  await repo.seed("main", { "CLAUDE.md": `Hi${prose}\`\`\`toml kotharo\nautonomy.level = "guided"\n\`\`\`\n` });
  expect(await repo.card(pr)).toContain("may not be its own");
  await repo.agentBot.updateBranch(pr);
  expect(await repo.card(pr)).not.toContain("`settings`");
});

test("a profile that stops asking is called a loosening, though its own repo is balanced", async () => {
  const repo = await world.profile('autonomy.ask = ["deploy-dev"]');
  const card = await repo.card(await repo.agentBot.openPull({ files: { "kotharo/team.toml": "" } }));
  expect(card).toContain("**Loosen** the team profile");
  expect(card).not.toContain("stays the same");
});

test("prose in CLAUDE.md is no settings change", async () => {
  const repo = await world.repo();
  expect(await repo.card(await repo.agentBot.openPull({ files: { "CLAUDE.md": "Be brief." } }))).not.toContain(
    "settings",
  );
});

test("a pull request that breaks the settings fails with the line, and no yes helps until it is fixed", async () => {
  const repo = await world.repo();
  const pr = await repo.agentBot.openPull({ files: { [FILE]: '[autonomy]\nlevle = "guided"' } });
  await repo.admin.comment(pr, "/kotharo approve");
  const check = await repo.check(pr);
  expect(check.conclusion).toBe("failure");
  expect(await repo.card(pr)).not.toMatch(/Tightens|stays the same/);
  expect(await repo.admin.ok("GET", `check-runs/${check.id}/annotations`)).toMatchObject([
    { path: FILE, start_line: 2, message: expect.stringContaining("level") },
  ]);

  await repo.agentBot.pushTo(pr, { [FILE]: '[autonomy]\nlevel = "guided"' });
  await repo.admin.comment(pr, `/kotharo approve ${pr.head}`);
  expect(await state(repo, pr)).toBe("success");
});

test.each([403, 500])("a %i while reading the settings is retried, and is never taken for no file", async (status) => {
  const repo = await world.repo({ files: { [FILE]: PLATFORM } });
  const pr = await repo.agentBot.openPull();
  await world.faults({ rules: [{ path: "graphql", status, count: 2 }] });
  await repo.writer.comment(pr, "/kotharo approve");
  expect(
    (await repo.admin.ok("GET", `commits/${pr.head}/check-runs?filter=all`)).check_runs.map(
      ({ conclusion }) => conclusion,
    ),
  ).not.toContain("success");
  expect(await repo.replies(pr)).toEqual([expect.stringContaining("names other people")]);
});

test("a misspelt key on the default branch is reported, and the last valid version stays in force", async () => {
  const repo = await world.repo({ files: { [FILE]: PLATFORM } });
  await repo.seed("main", { [FILE]: '[[github.approval]]\nform = ["@acme/platform"]\n' });
  const pr = await repo.agentBot.openPull();
  expect(await repo.card(pr)).toContain(`${FILE}:2`);
  await repo.writer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("action_required");
  await repo.maintainer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
});

test("settings that were never valid mean guided with admins only, and can be repaired", async () => {
  const repo = await world.repo({ files: { [FILE]: "[githb" } });
  const pr = await repo.agentBot.openPull({ files: { [FILE]: "" } });
  await repo.maintainer.comment(pr, "/kotharo approve all");
  expect(await state(repo, pr)).toBe("action_required");
  await repo.admin.comment(pr, "/kotharo approve all");
  expect((await repo.agentBot.merge(pr)).status).toBe(200);
});

test("when a rule's team is gone, an admin can approve a change to the settings and nothing else", async () => {
  const repo = await world.repo({ files: { [FILE]: '[[github.approval]]\nfrom = ["@acme/gone"]' } });
  const repair = await repo.agentBot.openPull({ files: { [FILE]: "" } });
  const smuggled = await repo.agentBot.openPull({ files: { [FILE]: "", "code.js": "more" } });
  for (const pr of [repair, smuggled]) await repo.admin.comment(pr, "/kotharo approve");
  expect([await state(repo, repair), await state(repo, smuggled)]).toEqual(["success", "action_required"]);
});

test("an admin cannot stand in for a rule that can be met", async () => {
  const repo = await world.repo({ files: { [FILE]: '[[github.approval]]\nfrom = ["@writer"]' } });
  const pr = await repo.agentBot.openPull({ files: { [FILE]: "" } });
  await repo.admin.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("action_required");
});

test("a team profile tightens an autonomous repo, and takes back a pass that no longer meets it", async () => {
  const repo = await world.repo({ files: { [FILE]: '[autonomy]\nlevel = "autonomous"' } });
  const pr = await repo.agentBot.openPull();
  await repo.writer.comment(pr, "/kotharo approve");
  await world.profile('[autonomy]\nlevel = "guided"');
  expect(await state(repo, pr)).toBe("action_required");
  expect(await repo.card(pr)).toContain("Level guided, set in `acme/.github/kotharo/team.toml:2`");
});

test("the card of a change to a public profile names no repo", async () => {
  const owner = "open-org";
  await world.control("POST", "accounts", { login: owner, type: "Organization" });
  await world.repo({ owner, name: "takeover-plans" });
  const repo = await world.repo({ owner, name: ".github", public: true });
  const pr = await repo.admin.openPull({ files: { "kotharo/team.toml": '[autonomy]\nlevel = "guided"' } });
  const card = await repo.card(pr);
  expect(card).toContain("It would change 2 of 2 repos");
  expect(card).not.toContain("takeover-plans");
});

test("a change to the profile needs an admin, and its card names the repos that it reaches", async () => {
  await world.repo({ name: "payments-api" });
  await world.repo({ name: "website" });
  const repo = await world.profile("");
  const pr = await repo.agentBot.openPull({
    files: { "kotharo/team.toml": '[[github.approval]]\nrepos = ["payments-*"]\ncount = 2' },
  });
  const card = await repo.card(pr);
  expect(card).toMatch(/It would change 1 of \d+ repos[\s\S]*`acme\/payments-api`/);
  await repo.maintainer.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("action_required");
  await repo.admin.comment(pr, "/kotharo approve");
  expect(await state(repo, pr)).toBe("success");
});
