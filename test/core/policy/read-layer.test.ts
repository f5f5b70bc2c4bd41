import { readFileSync, writeFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { parse } from "smol-toml";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { ALWAYS_ASK } from "../../../src/core/policy/actions.ts";
import { MAX_SETTINGS_BYTES } from "../../../src/core/policy/files.ts";
import { settingsBlocks } from "../../../src/core/policy/markdown-blocks.ts";
import { problemsOf } from "../../../src/core/policy/read-layer.ts";
import { resolvePolicy } from "../../../src/core/policy/resolve.ts";
import { settingsSchema } from "../../../src/core/policy/schema.ts";
import { file, level } from "./files.ts";

const problemsIn = (text: string) => problemsOf(file("repo", text));

test.each([
  ["a misspelt key", '\n[autonomy]\nlevle = "guided"', 3, 'Did you mean "level"?'],
  ["a key in capitals", '[autonomy]\nLevel = "guided"', 2, 'Did you mean "level"?'],
  ["a misspelt table", "# ours\n[githb]", 2, 'Did you mean "github"?'],
  ["a key outside its table", 'level = "guided"', 1, "Move it under [autonomy]."],
  ["a key in the wrong table", "[github]\ncount = 2", 2, "Move it under [[github.approval]]."],
  ["an unknown server key", "[github]\nenabled = false", 2, "github.enabled is not a setting"],
  ["a dash for an underscore", "[github]\nlong-lived = []", 2, 'Did you mean "long_lived"?'],
  ["an unknown level", level("yolo"), 2, "guided, balanced, autonomous"],
  ["a misspelt action", '[autonomy]\nask = [\n  "push", # ok\n  "comit",\n]', 4, 'Did you mean "commit"?'],
  ["two actions in one entry", 'autonomy.ask = ["push, commit"]', 1, "several actions"],
  ["a space in an action", 'autonomy.ask = ["deploy dev"]', 1, '"deploy-dev"'],
  ["text for a list", '[autonomy]\nask = "push"', 2, "must be a list"],
  ["a rule with one bracket", "[github.approval]\ncount = 2", 1, "two brackets"],
  ["a fault in the second rule", "[[github.approval]]\ncount = 1\n[[github.approval]]\ncount = 0", 4, "from 1 to 20"],
  ["a quoted boolean", '[[github.approval]]\nself = "false"', 2, "without quotes"],
  ["a rule that cannot be met", '[[github.approval]]\nfrom = ["@a", "A"]\ncount = 2', 3, "never be met"],
  ["a rule for no action", '[[github.approval]]\nfor = ["marge"]', 2, 'Did you mean "merge"?'],
  ["a glob that no ruleset can follow", 'github.long_lived = ["+(a|b)"]', 1, "ruleset cannot follow"],
  ["a full ref for a branch", 'github.long_lived = ["refs/heads/x"]', 1, 'without "refs/heads/"'],
  ["a negated path", 'github.migration_paths = ["!db/**"]', 1, "only adds"],
  ["a Windows path", "github.migration_paths = ['db\\sql']", 1, 'Separate folders with "/"'],
  ["an open bracket", 'github.migration_paths = ["db/(a"]', 1, "Close its brackets"],
  ["too many wildcards", 'github.long_lived = ["*a*a*a*a*b"]', 1, "at most six"],
  ["a missing quote", "[autonomy]\nlevel = guided", 2, "not valid TOML"],
  ["a Windows path in double quotes", 'github.migration_paths = ["db\\sql"]', 1, 'Separate folders with "/"'],
  ["a table pasted twice", `${level("guided")}[autonomy]`, 3, "each table's name once"],
  ["curly quotes", "[autonomy]\nlevel = “guided”", 2, "curly quotes"],
  ["a pasted Markdown fence", "```toml\n[autonomy]\n```", 1, "Remove the Markdown fence"],
  ["deep nesting", `a = ${"[".repeat(100_000)}`, 1, "not valid TOML"],
  ["a file past the limit", "#".repeat(MAX_SETTINGS_BYTES + 1), 1, "over 256 KiB"],
  ["UTF-16", Buffer.from(level("guided"), "utf16le").toString(), 1, "Save it as UTF-8"],
])("%s is an error with its line and remedy", (_, text, line, remedy) => {
  expect(problemsIn(text)).toEqual([
    { severity: "error", file: "repo", line, message: expect.stringContaining(remedy) },
  ]);
});

test.each([...ALWAYS_ASK, "deploy-prod", "delete-tag", "delete-branch", "migrate", " Force_Push ", "mereg"])(
  "%j in allow is an error",
  (name) => {
    const problems = problemsOf(file("team", `autonomy.allow = ["${name}"]`));
    expect(problems).toMatchObject([{ severity: "error", message: expect.stringContaining("always asks") }]);
  },
);

test("what may be the client's is ignored or only warned about", () => {
  expect(problemsIn('model = "x"\n[teaching]\nlevel = 3\n[gitlab]\n[git]\n[agents]\nlead = "x"')).toEqual([]);
  const warning = { severity: "warning" };
  expect(problemsIn('[autonomy]\nverbosity = 2\nallow = ["run-tests"]')).toMatchObject([warning, warning]);
});

test.each([
  ['long_lived = ["hotfix/*"]', "Move it under [github]."],
  ['proof = "passkey"', "Move it under [[github.approval]]."],
  ['[autonomy]\nproof = "passkey"', "Move it under [[github.approval]]."],
  ["[[approval]]\ncount = 2", "Name it [[github.approval]]."],
  ['[environments]\nproduction = ["live"]', "Name it [github.environments]."],
  ['[kotharo.autonomy]\nlevel = "guided"', 'Take "kotharo." off'],
  ['"autonomy.level" = "guided"', "Take the quotes off"],
  ['[[github.approval]]\nfor = ["merge", "push"]', '"push" is never asked about on GitHub'],
])("%j has no effect, and is told so", (text, remedy) => {
  expect(problemsIn(text)).toMatchObject([{ severity: "warning", message: expect.stringContaining(remedy) }]);
});

test("a flood of warnings does not hide an error", () => {
  const keys = Array.from({ length: 100 }, (_, index) => `other${index} = 1\n`).join("");
  expect(problemsIn(`[autonomy]\n${keys}level = 1`)[0]).toMatchObject({ severity: "error", line: 102 });
});

test.each(["symlink", "directory", "too-large", "binary"] as const)("an unusable file (%s) is an error", (why) => {
  expect(problemsOf({ layer: "repo", file: "f", content: { kind: "unusable", why } })).toMatchObject([
    { severity: "error" },
  ]);
});

test.each(["\r\n", "\r"])("a BOM and %j line ends change nothing", (end) => {
  const text = `# ours\n${level("guided")}`;
  const saved = `\uFEFF${text.replaceAll("\n", end)}`;
  expect(resolvePolicy([file("repo", saved)])).toEqual(resolvePolicy([file("repo", text)]));
});

describe("CLAUDE.md", () => {
  test.each([
    ["a plain block", "text\n```toml kotharo\na\n```\n", ["a"]],
    ["tildes and capitals", "~~~ TOML Kotharo\na\n~~~", ["a"]],
    ["two blocks", "```toml kotharo\na\n```\n```toml kotharo\nb\n```", ["a", "b"]],
    ["a block in a list", "1. ```toml kotharo\n   a\n   ```\ntext", ["a"]],
    ["a block in a quote", "> ```toml kotharo\n> a\n\ntext", ["a"]],
    ["a block left open", "```toml kotharo\na", ["a"]],
    ["a block after inline code", "```x``` is code\n```toml kotharo\na\n```", ["a"]],
    ["prose", 'Set level = "guided" in toml kotharo.', []],
    ["another TOML block", "```toml\na\n```", []],
    ["an example in a longer fence", "````md\n```toml kotharo\na\n```\n````", []],
    ["a block that is commented out", "<!--\n```toml kotharo\na\n```\n-->", []],
  ])("%s", (_, markdown, blocks) => {
    expect(settingsBlocks(markdown).map(({ toml }) => toml.trim())).toEqual(blocks);
  });

  test("problems carry the line of the whole file", () => {
    const problems = problemsOf(file("claude-md", "# A\n\n```toml kotharo\n[autonomy]\nlevle = 1\n```"));
    expect(problems).toMatchObject([{ line: 5 }]);
  });
});

describe("the published JSON Schema", () => {
  const path = "docs/kotharo.schema.json";
  const schema = z.toJSONSchema(settingsSchema);

  test("is current (UPDATE_SCHEMA=1 writes it)", () => {
    if (process.env.UPDATE_SCHEMA) writeFileSync(path, `${JSON.stringify(schema, null, 2)}\n`);
    expect(JSON.parse(readFileSync(path, "utf8"))).toEqual(schema);
  });

  test("agrees with the reader on the manual's examples and on a wrong key", () => {
    const validate = new Ajv2020().compile(schema);
    const examples = [...readFileSync("docs/settings.md", "utf8").matchAll(/^```toml.*\n([^`]+)```/gm)];
    expect(examples.length).toBeGreaterThan(2);
    for (const [, toml] of examples) expect([validate(parse(toml)), problemsIn(toml)]).toEqual([true, []]);
    expect(validate({ github: { enabled: false } })).toBe(false);
  });
});
