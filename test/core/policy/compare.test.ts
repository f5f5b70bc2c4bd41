import { expect, test } from "vitest";
import { policyChangeSection, policyTable } from "../../../src/core/cards/settings.ts";
import { comparePolicies } from "../../../src/core/policy/compare.ts";
import { describePolicy } from "../../../src/core/policy/describe.ts";
import { level, policyOf } from "./files.ts";

const compare = (before: string, after: string) =>
  comparePolicies(policyOf({ repo: before }), policyOf({ repo: after }));
const rule = (body: string) => `[[github.approval]]\n${body}`;

test.each([
  ["a looser level", level("guided"), ""],
  ["a new allow", "", 'autonomy.allow = ["push"]'],
  ["a dropped branch", 'github.long_lived = ["x"]', ""],
  ["a new dev environment", "", 'github.environments.dev = ["x"]'],
  ["a dropped rule", rule("count = 2"), ""],
  ["a lower count", rule("count = 3"), rule("count = 2")],
  ["more approvers", rule('from = ["a"]'), rule('from = ["a", "b"]')],
  ["fewer actions", rule("self = false"), rule('self = false\nfor = ["merge"]')],
  ["an exempted repo", rule('repos = ["*"]'), rule('repos = ["*", "!x"]')],
  ["no more passkey", rule('proof = "passkey"'), rule("")],
])("%s loosens", (_, strict, loose) => {
  expect(compare(strict, loose)[0].loosens).toBe(true);
});

test("a stricter rule only tightens, and a comment changes nothing", () => {
  expect(compare(rule('from = ["a", "b"]'), rule('from = ["a"]\nself = false'))).toMatchObject([{ loosens: false }]);
  expect(compare(level("guided"), `# why\n${level("Guided")}`)).toEqual([]);
});

test("the card shows loosenings first, and unfolded", () => {
  expect(policyChangeSection(compare('github.agents = ["robot"]', 'github.long_lived = ["x"]'))).toEqual({
    title: "Settings change: loosens 1 setting",
    open: true,
    body: [
      "- ⚠️ **Loosens** `github.agents`: `robot` → `none`",
      "- Tightens `github.long_lived`: `the defaults` → `the defaults, x`",
    ].join("\n"),
  });
});

test("a value cannot break out of its table cell", () => {
  const rows = describePolicy(policyOf({ repo: 'github.environments.dev = ["a | @all"]' }), "dev");
  expect(policyTable(rows, true)).toContain("| `github.environments.dev` | `a ¦ @all` | repo: `repo:1` |");
});
