import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import {
  environmentClass,
  isCodingAgent,
  longLivedPatterns,
  patternsOf,
  rulesFor,
  selects,
} from "../../../src/core/policy/match.ts";
import { matchesRef, rulesetPatterns, whyUntranslatable } from "../../../src/core/policy/ruleset-patterns.ts";
import { seeded } from "../../seeded.ts";
import { policyOf } from "./files.ts";

test.each([
  ["trunk", ["trunk"]],
  ["main", ["main"]],
  ["Main", []],
  ["release", ["release/**"]],
  ["release/1/2", ["release/**"]],
  ["release/lts", ["release/**", "*/lts"]],
  ["hotfix/a", ["hotfix/*"]],
  ["hotfix/a/b", []],
])("the branch %s is under %j", (branch, patterns) => {
  expect(patternsOf(policyOf({ repo: 'github.long_lived = ["hotfix/*", "*/lts"]' }), "trunk", branch)).toEqual(
    patterns,
  );
});

test.each(["c++", "{a,b}", "!x", "a(b)|c", "日本語", "$v1.0"])("a default branch named %s is no glob", (name) => {
  const [pattern] = longLivedPatterns(policyOf(), name);
  expect(patternsOf(policyOf(), name, name)).toEqual([pattern]);
  expect(patternsOf(policyOf(), name, "a")).toEqual([]);
  expect(rulesetPatterns(pattern, "heads")).toEqual([`refs/heads/${name}`]);
});

test.each([
  ["release/**", ["release/**/*", "release"]],
  ["**", ["**/*"]],
  ["a/**/b", ["a/**/b"]],
  ["v[0-9]?*", ["v[0-9]?*"]],
  ["{a,b{c,d}}/*", ["a/*", "bc/*", "bd/*"]],
])("%s becomes %j in a ruleset", (glob, patterns) => {
  expect(rulesetPatterns(glob, "tags")).toEqual(patterns.map((pattern) => `refs/tags/${pattern}`));
});

test.each(["!a", "@(a|b)", "v[!0]", "v[9-0]", "[[:digit:]]", "v{1..3}", "a**", "a/", "a b", "{a,b}".repeat(6)])(
  "%s cannot be translated",
  (glob) => expect(() => rulesetPatterns(glob, "heads")).toThrow(whyUntranslatable(glob) ?? "a reason"),
);

/** Ruby's File.fnmatch with FNM_PATHNAME, written apart from the code under test. */
function fnmatch([part, ...parts]: string[], names: string[]): boolean {
  if (part === undefined || names.length === 0) return part === undefined && names.length === 0;
  if (part === "**" && parts.length > 0) return fnmatch(parts, names) || fnmatch([part, ...parts], names.slice(1));
  const segment = new RegExp(`^${part.replace(/[.+]/g, "\\$&").replaceAll("?", ".").replace(/\*+/g, ".*")}$`);
  return segment.test(names[0]) && fnmatch(parts, names.slice(1));
}

const joined = (parts: string[], glue: string, maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((each) => each.join(glue));

test("a glob, its ruleset patterns and picomatch select the same branches", () => {
  const globs = joined(["a", "b", "*", "**", "a*", "*b", "?", "[ab]", "{a,ab}", "a.b"], "/", 3);
  const branches = joined(["a", "b", "ab", "a.b", "axb"], "/", 4);
  fc.assert(
    fc.property(globs, branches, (glob, branch) => {
      const patterns = rulesetPatterns(glob, "heads");
      const inRuleset = patterns.some((pattern) => fnmatch(pattern.split("/"), `refs/heads/${branch}`.split("/")));
      expect(matchesRef(glob, branch)).toBe(inRuleset);
      expect(picomatch(glob)(branch)).toBe(inRuleset);
    }),
    seeded(3000),
  );
});

test.each([
  ["Production", "production"],
  ["prod-eu/west", "production"],
  ["live-shared", "production"],
  ["preview-shared", "shared"],
  ["dev", "shared"],
  ["unheard-of", "shared"],
  ["PREVIEW-7", "dev"],
  ["development", "dev"],
])("the environment %s is %s", (name, kind) => {
  const repo = '[github.environments]\nproduction = ["live-*"]\ndev = ["preview-*", "prod*"]';
  expect(environmentClass(policyOf({ repo, team: 'github.environments.shared = ["dev"]' }), name).value).toBe(kind);
});

test.each([
  [[], false],
  [["PAY*"], true],
  [["acme/*"], true],
  [["*", "!payments"], false],
  [["!other"], true],
  [["other"], false],
])("%j selects acme/payments: %s", (globs, selected) => {
  expect(selects(globs, ["payments", "acme/payments"])).toBe(selected);
});

test("rules of all layers apply by action and repo", () => {
  const policy = policyOf({
    repo: '[[github.approval]]\nfor = ["migrate"]\nfrom = ["@Acme/DBA"]',
    team: '[[github.approval]]\nrepos = ["pay*"]\ncount = 2',
  });
  expect(rulesFor(policy, "acme/payments", "run-migration")).toMatchObject([{ from: ["acme/dba"] }, { count: 2 }]);
  expect(rulesFor(policy, "acme/web", "merge")).toEqual([]);
});

test.each([
  ["Copilot", true, true],
  ["claude[bot]", true, true],
  ["claude", true, true],
  ["claude", false, false],
  ["stale[bot]", true, false],
  ["Deploy-Robot", false, true],
])("%s (bot: %s) is a coding agent: %s", (login, bot, expected) => {
  expect(isCodingAgent(policyOf({ team: 'github.agents = ["@deploy-robot"]' }), { id: 1, login, bot })).toBe(expected);
});
