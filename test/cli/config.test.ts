import { readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { level } from "../core/policy/files.ts";
import { workspace } from "./workspace.ts";

const REPO = ".claude/kotharo.toml";

test("all five layers are read from a subfolder, each with its file and line", async () => {
  const here = workspace({
    [REPO]: level("autonomous"),
    "CLAUDE.md": '# A\n```toml kotharo\nautonomy.ask = ["push"]\n```',
  });
  here.write({
    [`~/${REPO}`]: 'autonomy.ask = ["commit"]',
    ".claude/kotharo.local.toml": 'autonomy.ask = ["open-pr"]',
    "src/team.toml": 'autonomy.ask = ["deploy-dev"]',
  });
  const { code, stdout } = await here.run("config show --origin autonomy --team team.toml", { cwd: "src" });
  expect(code).toBe(0);
  expect(
    stdout
      .trim()
      .split("\n")
      .map((line) => line.replace(/ +/g, " ")),
  ).toEqual([
    "autonomy.level autonomous repo: .claude/kotharo.toml:2",
    "autonomy.allow remove-worktree repo: .claude/kotharo.toml:2",
    "autonomy.ask commit user: ~/.claude/kotharo.toml:1",
    "autonomy.ask push claude-md: CLAUDE.md:3",
    "autonomy.ask open-pr local: .claude/kotharo.local.toml:1",
    "autonomy.ask deploy-dev team: team.toml:1",
  ]);
});

test("outside a repo the defaults apply, and it says that no profile was read", async () => {
  const { code, stdout, stderr } = await workspace().run("config show --json");
  expect([code, JSON.parse(stdout)]).toEqual([
    0,
    { level: "balanced", levelOrigin: "default", unasked: [], problems: [] },
  ]);
  expect(stderr).toContain("The team profile was not read");
});

test("in the home folder, the user's file is not also taken for a repo's", async () => {
  const here = workspace();
  here.write({ [`~/${REPO}`]: level("autonomous") });
  expect(await here.policy({ cwd: "~/" })).toMatchObject({ level: "autonomous", levelOrigin: "user", problems: [] });
});

test("a looser level takes effect once it is committed, and only the value changes", async () => {
  const here = workspace({ [REPO]: `# Ours\n${level("guided")}\n[teaching]\non = true # keep\n` });
  expect((await here.run("config set autonomy.level autonomous --repo")).stdout).toContain("Until you commit it");
  expect(here.read(REPO)).toBe(`# Ours\n${level("autonomous")}\n[teaching]\non = true # keep\n`);
  expect(readdirSync(here.path(".claude"))).toEqual(["kotharo.toml"]);
  expect(await here.policy()).toMatchObject({
    level: "guided",
    problems: [{ severity: "warning", file: REPO, line: 3 }],
  });
  here.commit();
  expect(await here.policy()).toMatchObject({ level: "autonomous", levelOrigin: "repo", problems: [] });
});

test("a level set with --user holds in a repo that sets none", async () => {
  const here = workspace({});
  await here.run("config set autonomy.level autonomous --user");
  expect(await here.policy()).toMatchObject({ level: "autonomous", levelOrigin: "user" });
});

test("set says when git would leave out the repo's file, or commit the local one", async () => {
  const here = workspace({ ".gitignore": REPO });
  expect((await here.run("config set level guided --repo")).stdout).toContain(`git add -f ${REPO}`);
  expect((await here.run("config set level guided --local")).stdout).toContain("Put it in .gitignore");
});

test("set says when the value will not take effect, and why", async () => {
  const here = workspace({ [REPO]: level("guided") });
  expect((await here.run("config set autonomy.level autonomous --user")).stdout).toContain(
    `stays guided, as set in ${REPO}:2`,
  );
  expect((await here.run("config set autonomy.allow push --local")).stdout).toContain(
    "the local file can only tighten",
  );
});

test.each([
  ["config set autonomy.allow push,merge --repo", "always asks"],
  ["config set autonomy.level guided", "--repo (everyone here)"],
  ["config show autonomy.levle", 'Did you mean "autonomy.level"?'],
  ["config show --team missing.toml", "There is no file missing.toml"],
  ["setup", "No level was chosen"],
  ["approve", "unknown command"],
])("%s fails with a reason and writes nothing", async (line, reason) => {
  const here = workspace({});
  const { code, stderr } = await here.run(line);
  expect([code, stderr]).toEqual([1, expect.stringContaining(reason)]);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(String(here.git("status", "--porcelain"))).toBe("");
});

test("check judges the file on disk, while show also reports the committed one", async () => {
  const here = workspace({ [REPO]: '[autonomy]\nlevle = "guided"' });
  expect(await here.run("config check")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`${REPO}:2: error:`),
  });
  here.write({ [REPO]: level("balanced") });
  expect((await here.run("config check")).code).toBe(0);
  expect(await here.run("config show")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(`HEAD:${REPO}:2: error:`),
  });
});

test("a folder linked by an absolute path is an error, and is not written through", async () => {
  const here = workspace({ "other/kotharo.toml": level("autonomous") });
  symlinkSync(here.path("other"), here.path(".claude"));
  here.commit();
  expect(await here.policy()).toMatchObject({ level: "guided", unasked: [] });
  expect((await here.run("config set autonomy.level guided --repo")).stderr).toContain("symlink");
  expect(here.read("other/kotharo.toml")).toBe(level("autonomous"));
});

test("a folder linked inside the repo is read and written through, and an edit behind it only tightens", async () => {
  const here = workspace({ "other/kotharo.toml": level("guided") });
  symlinkSync("other", here.path(".claude"));
  here.commit();
  expect((await here.run("config set autonomy.level autonomous --repo")).code).toBe(0);
  expect(here.read("other/kotharo.toml")).toBe(level("autonomous"));
  expect(await here.policy()).toMatchObject({ level: "guided" });
  here.commit();
  expect(await here.policy()).toMatchObject({ level: "autonomous" });
});

test("setup asks for a level only when none is set", async () => {
  const here = workspace({});
  expect((await here.run("setup", { input: "1\n" })).stdout).toContain("How often should the team stop");
  expect(here.read(REPO)).toBe(level("guided"));
  expect((await here.run("setup")).stdout).toMatch(/^The level is guided/);
});

test("setup asks again after a slip, and takes an uncommitted balanced as chosen", async () => {
  const here = workspace({});
  here.write({ ".claude/kotharo.local.toml": level("autonomous") });
  expect((await here.run("setup", { input: "guidd\n\n" })).stdout).toContain('Did you mean "guided"?');
  expect(here.read(REPO)).toBe(level("balanced"));
  expect((await here.run("setup")).stdout).toMatch(/^The level is balanced/);
});

test("--version prints the version", async () => {
  expect((await workspace().run("--version")).stdout).toMatch(/^\d+\.\d+\.\d+\n$/);
});
