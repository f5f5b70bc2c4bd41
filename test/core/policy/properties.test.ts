import fc from "fast-check";
import { stringify } from "smol-toml";
import { expect, test } from "vitest";
import { ALWAYS_ASK, LANES, LEVEL_ACTIONS, LEVELS, STOPS } from "../../../src/core/policy/actions.ts";
import { comparePolicies } from "../../../src/core/policy/compare.ts";
import { unaskedActions } from "../../../src/core/policy/describe.ts";
import { environmentClass, pathMatcher, patternsOf } from "../../../src/core/policy/match.ts";
import type { Policy } from "../../../src/core/policy/policy.ts";
import { hasError } from "../../../src/core/policy/read-layer.ts";
import { resolvePolicy } from "../../../src/core/policy/resolve.ts";
import { seeded } from "../../seeded.ts";
import { file, filesOf } from "./files.ts";

const RUNS = seeded(300);
const some = <T extends object>(shape: { [K in keyof T]: fc.Arbitrary<T[K]> }) =>
  fc.record(shape, { requiredKeys: [] });
const names = fc.subarray(["dev", "preview-*", "qa", "*"]);
const actions = fc.subarray([...LEVEL_ACTIONS]);
const valid = some({
  autonomy: some({ level: fc.constantFrom(...LEVELS), allow: actions, ask: actions }),
  github: some({
    long_lived: names,
    migration_paths: names,
    agents: fc.subarray(["a", "b"]),
    environments: some({ production: names, shared: names, dev: names }),
    stops: some({ fix: fc.subarray([...STOPS]) }),
    approval: fc.array(some({ count: fc.integer({ min: 1, max: 3 }), self: fc.boolean() }), { maxLength: 2 }),
  }),
}).map((settings) => stringify(settings));
const scraps = fc.constantFrom(
  ..."[]{}\"'=,.#\n\r\\*\0\uFEFF\ud800",
  "__proto__",
  '"merge",',
  "```",
  "1e999",
  "1979-05-27",
);
const mangled = fc
  .tuple(valid, fc.array(fc.tuple(fc.nat(300), fc.nat(6), scraps), { minLength: 1, maxLength: 3 }))
  .map(([text, edits]) => edits.reduce((all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut), text));
const anything = fc.oneof(valid, mangled, fc.string({ unit: "binary" }));

function expectNoLooser(after: Policy, before: Policy) {
  expect(LEVELS.indexOf(after.level.value)).toBeLessThanOrEqual(LEVELS.indexOf(before.level.value));
  expect(unaskedActions(before)).toEqual(expect.arrayContaining(unaskedActions(after)));
  expect(after.approval).toEqual(expect.arrayContaining(before.approval));
  for (const lane of LANES) {
    const stops = ({ stops }: Policy) => stops[lane].map(({ value }) => value);
    expect(stops(after)).toEqual(expect.arrayContaining(stops(before)));
  }
  for (const name of ["dev", "preview-1", "qa", "prod", "other"]) {
    const rank = (policy: Policy) => ["dev", "shared", "production"].indexOf(environmentClass(policy, name).value);
    expect(rank(after)).toBeGreaterThanOrEqual(rank(before));
    expect(patternsOf(after, "main", name)).toEqual(expect.arrayContaining(patternsOf(before, "main", name)));
    expect(pathMatcher(after.migrationPaths)(name) >= pathMatcher(before.migrationPaths)(name)).toBe(true);
  }
  expect(comparePolicies(before, after).filter(({ loosens }) => loosens)).toEqual([]);
}

test.each(["team", "local", "claude-md", "uncommitted"])("no %s layer ever loosens anything", (layer) => {
  fc.assert(
    fc.property(some({ user: valid, repo: valid, team: valid }), anything, (layers, text) => {
      const files = filesOf(layers);
      const added =
        layer === "uncommitted" ? [{ ...file("repo", text), uncommitted: true }] : filesOf({ [layer]: text });
      expectNoLooser(resolvePolicy([...files, ...added]), resolvePolicy(files));
    }),
    RUNS,
  );
});

test("naming an always-ask action in allow, in any layer and spelling, lets nothing run unasked", () => {
  const spelt = fc.mixedCase(fc.constantFrom(...ALWAYS_ASK.flatMap((name) => [name, ` ${name.replace("-", "_")}`])));
  const layer = fc.constantFrom("user", "repo", "team", "local", "claude-md");
  fc.assert(
    fc.property(layer, spelt, actions, (where, name, others) => {
      const text = stringify({ autonomy: { level: "autonomous", allow: [...others, name] } });
      const policy = resolvePolicy(filesOf({ [where]: text }));
      expect(hasError(policy.problems)).toBe(true);
      expect(Object.entries(policy.unasked).filter(([, { value }]) => value)).toEqual([]);
    }),
    RUNS,
  );
});

test("no text crashes the reader or adds an action, and a broken file is guided with a line to look at", () => {
  fc.assert(
    fc.property(anything, (text) => {
      const policy = resolvePolicy([file("repo", text)]);
      expect(Object.keys(policy.unasked)).toEqual([...LEVEL_ACTIONS]);
      if (hasError(policy.problems)) expect(policy.level.value).toBe("guided");
      for (const { line } of policy.problems) expect(text.split(/\r\n?|\n/)[line - 1]).toBeDefined();
    }),
    seeded(2000),
  );
});

test("every glob that the reader accepts can be matched", () => {
  const globs = fc.string({ unit: fc.constantFrom(...'ab/*?[]{}(),!-+@|\\.$^"'), minLength: 1, maxLength: 6 });
  const keys = fc.constantFrom("long_lived", "migration_paths", "environments.shared");
  fc.assert(
    fc.property(keys, globs, (key, glob) => {
      const policy = resolvePolicy([file("repo", `github.${key} = [${JSON.stringify(glob)}]`)]);
      expect(patternsOf(policy, "main", "main")).toContain("main");
      expect(pathMatcher(policy.migrationPaths)("db/migrate/1.rb")).toBe(true);
      expect(environmentClass(policy, "other").value).toBe("shared");
    }),
    seeded(1500),
  );
});
