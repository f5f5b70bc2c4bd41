import { readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { apiUrlOf } from "../../src/github/token.ts";
import { level } from "../core/policy/files.ts";
import { workspace } from "./workspace.ts";

const autonomous = () => workspace({ ".claude/kotharo.toml": `${level("autonomous")}ask = ["open-pr"]` });

test("the note is empty at plain balanced, and otherwise says what may run", async () => {
  expect(await workspace({}).run("note")).toEqual({ code: 0, stdout: "", stderr: "" });
  expect((await autonomous().run("note")).stdout).toContain(
    "without asking: commit, push, remove-worktree, deploy-dev.",
  );
});

test.each([
  ["Deploy_Dev", 0],
  ["open-pr", 2],
  ["merge", 2],
  ["unheard-of", 2],
  ["push --misspelt", 2],
  ["--help", 0],
  ["deploy-dev --environment staging", 2],
])("can %s exits %i", async (action, code) => {
  expect((await autonomous().run(`can ${action}`)).code).toBe(code);
});

test.each(["guided", "balanced"])("at %s, can says to ask", async (name) => {
  const here = workspace({ ".claude/kotharo.toml": level(name) });
  expect(await here.run("can commit")).toMatchObject({ code: 2, stderr: expect.stringContaining("commit must ask") });
});

test("where dev is shared, deploy-dev asks unless another environment is named", async () => {
  const environments = '[github.environments]\nshared = ["dev"]\ndev = ["preview-*"]';
  const here = workspace({ ".claude/kotharo.toml": level("autonomous") + environments });
  expect(await here.run("can deploy-dev")).toMatchObject({ code: 2, stderr: expect.stringContaining("is a shared") });
  expect((await here.run("log deploy-dev --environment preview-7")).code).toBe(0);
});

test("a yes that no team profile was read for says so", async () => {
  const here = autonomous();
  expect((await here.run("can push")).stderr).toContain("The team profile was not read");
  expect((await here.run("note")).stdout).toContain("The team profile was not read");
});

test("log adds a dated line to the handoff file of the branch's ticket", async () => {
  const here = autonomous();
  here.git("switch", "--quiet", "--create", "feature/PAY-7-refunds");
  here.write({ "docs/work/PAY-7/handoff.md": "# Notes" });
  await here.run("log push the fix", { cwd: "src" });
  expect(here.read("docs/work/PAY-7/handoff.md")).toMatch(
    /^# Notes\n- \d{4}-\d\d-\d\dT\S+Z push ran unasked: `the fix`\n$/,
  );
});

test("log refuses an action that must ask, and any way out of docs/work", async () => {
  const here = autonomous();
  expect((await here.run("log merge")).code).toBe(2);
  expect((await here.run("log push --key ../../src")).stderr).toContain("not a ticket key");
  symlinkSync("src", here.path("docs"));
  expect((await here.run("log push")).stderr).toContain("symlink");
  expect(readdirSync(here.path("src"))).toEqual([]);
});

test.each([
  [{}, "https://api.github.com"],
  [{ GH_HOST: "git.example.com" }, "https://git.example.com/api/v3"],
  [{ GH_HOST: "acme.ghe.com" }, "https://api.acme.ghe.com"],
  [{ GH_HOST: "x", GITHUB_API_URL: "https://example.com/api/v3/" }, "https://example.com/api/v3"],
])("%j names the API at %s", (env, url) => {
  expect(apiUrlOf(env)).toBe(url);
});
