import { expect, test } from "vitest";
import { parseSetting, SETTABLE, type Setting, whyNotInForce, withSetting } from "../../../src/core/policy/edit.ts";
import { file, policyOf } from "./files.ts";

const edit = (text: string, key: string, value: string) =>
  withSetting(file("repo", text), parseSetting(key, value) as Setting);

test.each([
  ["autonomy.level", '"Guided"', "guided"],
  ["allow", "commit,Open_PR", ["commit", "open-pr"]],
  ["autonomy.ask", "[“commit”, “push”]", ["commit", "push"]],
  ["autonomy.ask", "[commit, push]", ["commit", "push"]],
  ["autonomy.ask", '"commit, push"', ["commit", "push"]],
  ["autonomy.ask", "[]", []],
  ["github.long-lived", "a/{b,c} v[0-9]", ["a/{b,c}", "v[0-9]"]],
  ["github.environments.shared", '["Load test"]', ["Load test"]],
])("%s %s is read as %j", (key, typed, value) => {
  expect(parseSetting(key, typed)).toMatchObject({ value });
});

test.each([
  ["autonomy.levle", 'Did you mean "autonomy.level"?'],
  ["__proto__.x", "is not a setting"],
  ["github.approval", "in the file itself"],
])("the key %s is refused", (key, why) => {
  expect(parseSetting(key, "x")).toEqual({ refused: expect.stringContaining(why) });
});

test.each([
  ["a plain file", '# Ours\n[teaching]\nsince = 2024-01-02 # keep\n\n[autonomy]\nlevel = "balanced" # why\n'],
  ["a Windows file", '\uFEFF# Ours\r\n[autonomy]\r\nlevel = "balanced"\r\n'],
  ["dotted keys", 'autonomy.level = "balanced"\n'],
  ["an inline table", 'autonomy = { level = "balanced", ask = [] }\n'],
])("only the value changes in %s", (_, text) => {
  expect(edit(text, "autonomy.level", "guided")).toEqual({ text: text.replace("balanced", "guided") });
});

const RULE = "[[github.approval]] # two\ncount = 2\n";
test.each([
  "",
  "# Only a comment",
  "[teaching]\non = true",
  RULE,
  `[github]\nagents = []\n${RULE}`,
  "[github.stops]\nfix = []\n",
])("any key can be added to %j", (before) => {
  for (const key of ["autonomy.ask", "github.long_lived", "github.environments.dev"]) {
    const { text = "" } = edit(before, key, "push") as { text?: string };
    expect(text).toContain('= ["push"]');
    for (const line of before.split("\n")) expect(text).toContain(line);
  }
});

test("a wrong value is refused, and a wrong value in the file can be replaced", () => {
  expect(edit("", "autonomy.allow", "merge")).toEqual({ refused: expect.stringContaining("always asks") });
  expect(edit('autonomy.level = "x"', "autonomy.level", "guided")).toEqual({ text: 'autonomy.level = "guided"' });
});

test("a file that is broken elsewhere is not written over", () => {
  expect(edit("\n[autonomy", "autonomy.level", "guided")).toEqual({
    refused: expect.stringContaining("repo:2 needs repair"),
  });
});

test("a list says which entries it loses, and the comments around and on those that stay are kept", () => {
  const before = '[autonomy]\n# Why\nask = [\n  "Push", # costly\n  "deploy-dev",\n] # end\n';
  const { text, dropped } = edit(before, "ask", "push,commit") as { text: string; dropped: string };
  expect(text.match(/#.*/g)).toEqual(["# Why", "# costly", "# end"]);
  expect(dropped).toBe('That replaces the whole list, which no longer has "deploy-dev".');
});

test("a file in another encoding is not written over", () => {
  expect(edit(Buffer.from("# José", "latin1").toString(), "level", "guided")).toEqual({
    refused: expect.stringContaining("Save it as UTF-8"),
  });
});

const VALID: Record<string, string> = {
  "autonomy.level": "guided",
  "autonomy.allow": "commit",
  "autonomy.ask": "push",
  "github.long_lived": "hotfix/*",
  "github.migration_paths": "db/sql/**",
  "github.dependency_paths": "deps/*.txt",
  "github.agents": "deploy-robot",
  "github.environments.production": "live-*",
  "github.environments.shared": "dev",
  "github.environments.dev": "preview-*",
  "github.stops.feature": "plan",
  "github.stops.ticket": "plan",
  "github.stops.fix": "plan",
  "github.grants.forbid": "rewrite",
  "github.grants.max_days": "7",
};
test.each(SETTABLE)("%s can be set", (key) => {
  expect(edit("", key, VALID[key])).toEqual({ text: expect.stringContaining(VALID[key]) });
});

test.each(["0", "3651", "1.5", "-1", "7 days", "[]", "9".repeat(30)])("max_days cannot be set to %s", (typed) => {
  expect(edit("", "github.grants.max_days", typed)).toEqual({ refused: expect.stringContaining("from 1 to 3650") });
});

test.each([
  [7, []],
  [14, []],
  [90, [expect.stringContaining("The limit stays 14 days, as set in ")]],
])("max_days = %i beside the team's 14", (days, reasons) => {
  const policy = policyOf({ team: "github.grants.max_days = 14", repo: `github.grants.max_days = ${days}` });
  const setting = { key: "github.grants.max_days", value: days };
  expect(whyNotInForce(policy, file("repo", "").file, setting)).toEqual(reasons);
});

test.each(SETTABLE)("an empty value for %s suggests [] only if that would be accepted", (key) => {
  const { refused } = parseSetting(key, " ");
  expect(refused.includes("give []")).toBe("text" in edit("", key, "[]"));
});
