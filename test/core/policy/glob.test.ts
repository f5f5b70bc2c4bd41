import fc from "fast-check";
import picomatch from "picomatch";
import { expect, test } from "vitest";
import { compile, matcher } from "../../../src/core/policy/automaton.ts";
import { anyGlobMatcher, matchesGlob, whyUnmatchable } from "../../../src/core/policy/glob.ts";
import { environmentClass, pathMatcher, selects } from "../../../src/core/policy/match.ts";
import { matchesRef } from "../../../src/core/policy/ruleset-patterns.ts";
import { seeded } from "../../seeded.ts";
import { policyOf } from "./files.ts";

const joined = (parts: string[], glue: string, maxLength: number) =>
  fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength }).map((each) => each.join(glue));
const byPicomatch = (globs: string | string[]) => picomatch(globs, { dot: true, flags: "is", windows: false });
const errorsOf = (repo: string) => policyOf({ repo }).problems.filter(({ severity }) => severity === "error");

const PIECES =
  "a b A .a - 1 é * * ** **/ / / ? [ab] [^a] [a-c] [[:digit:]] {a,b} {a,} {a,b/*} {1..3} (a|b) @(a|ab) +(a) ?(b) *(ab)";
const globs = joined(PIECES.split(" "), "", 5).filter((glob) => !whyUnmatchable(glob));
const names = joined(["a", "b", "ab", "aa", "B", ".a", "a.a", "1", "É", "a-1", "a\nb"], "/", 3);

test("a glob means what it means to picomatch", () => {
  fc.assert(
    fc.property(globs, fc.array(names, { minLength: 10 }), (glob, all) => {
      expect(all.filter((name) => matchesGlob(glob, name))).toEqual(all.filter((name) => byPicomatch(glob)(name)));
    }),
    seeded(2000),
  );
});

test("a list of globs selects what any of them selects", () => {
  const list = fc.array(
    fc.oneof(
      globs,
      globs.map((glob) => `**/${glob}`),
    ),
    { minLength: 1, maxLength: 4 },
  );
  fc.assert(
    fc.property(list, fc.array(names, { minLength: 10 }), (some, all) => {
      expect(all.filter(anyGlobMatcher(some, 1e6))).toEqual(all.filter((name) => byPicomatch(some)(name)));
    }),
    seeded(500),
  );
});

test("any text is refused as a glob, or can be matched wherever a glob is used", () => {
  const junk = joined([...'ab1/.*?+!@|,:=<^$\\"()[]{} -', "(?", "{2}", "./", "+(", "[:"], "", 12);
  fc.assert(
    fc.property(junk, names, (glob, name) => {
      const list = JSON.stringify([glob]);
      const repo = `[github]\nmigration_paths = ${list}\nenvironments.production = ${list}\napproval = [{ repos = ${list} }]`;
      const policy = policyOf({ repo });
      // No glob can take away from the defaults.
      expect(pathMatcher(policy.migrationPaths)(`${name}/migrations/1.sql`)).toBe(true);
      expect(["production", "shared"]).toContain(environmentClass(policy, name).value);
      for (const { repos } of policy.approval) expect(() => selects(repos, [name])).not.toThrow();
    }),
    seeded(1000),
  );
});

test("no pattern takes more steps than its length times the name's", () => {
  const nested = fc.letrec<{ pattern: string }>((tie) => ({
    pattern: fc.oneof(
      { maxDepth: 6 },
      fc.constantFrom("a", "b", ".", "a*", ".*"),
      fc
        .tuple(tie("pattern"), fc.constantFrom("|", ""), tie("pattern"), fc.constantFrom("*", "+", "?", ""))
        .map(([left, glue, right, repeat]) => `(${left}${glue}${right})${repeat}`),
    ),
  })).pattern;
  fc.assert(
    fc.property(nested, fc.string({ unit: fc.constantFrom("a", "a", "b"), minLength: 100 }), (source, name) => {
      expect(matcher(compile(`${source}c`, ""), (source.length + 3) * (name.length + 1))(name)).toBe(false);
    }),
    seeded(300),
  );
});

// A backtracking engine would not finish one of these.
test.each(["(a+)+b", "(a|a)+(a|aa)+b", `${"*a".repeat(30)}b`, `${"{a,a}".repeat(39)}b`, `${"?(a)".repeat(49)}b`])(
  "%s is matched against a long name",
  (glob) => expect(matchesGlob(glob, "a".repeat(4000))).toBe(false),
);

test("so is a branch glob", () => {
  expect(matchesRef(`${"*a".repeat(30)}b`, "a".repeat(250))).toBe(false);
  expect(matchesRef(`${"*a".repeat(30)}b`, `${"a".repeat(250)}b`)).toBe(true);
});

test.each(["db/!(old)/**", "(?!a)b", "(?<=a)b", "/!a"])("%s is refused with what to use instead", (glob) => {
  expect(errorsOf(`github.migration_paths = ["${glob}"]`)[0]?.message).toContain("Use only *, **");
});

const listOf = (length: number, glob: string) => JSON.stringify(Array.from({ length }, (_, at) => `${at}${glob}`));

test.each([
  ["many globs", `[[github.approval]]\nrepos = ${listOf(200, "*")}\n`.repeat(6)],
  ["long globs", `github.migration_paths = ${listOf(200, "?".repeat(150))}`],
  ["braces in branch globs", `github.long_lived = ${listOf(40, "{a,b}".repeat(5))}`],
])("a file with too much to match is refused: %s", (_, text) => {
  expect(errorsOf(text)).toMatchObject([{ message: expect.stringContaining("over 1000 globs") }]);
});

test("paths that are left when the work passes its limit count as named", () => {
  const wild = Array.from({ length: 90 }, (_, at) => `**/*1${"?".repeat(100 + at)}x`);
  const matches = pathMatcher(policyOf({ repo: `github.migration_paths = ${JSON.stringify(wild)}` }).migrationPaths);
  const paths = Array.from({ length: 50 }, (_, at) => (7n ** BigInt(80 + at)).toString(2));
  expect([paths.map(matches).at(0), paths.map(matches).at(-1)]).toEqual([false, true]);
});

test("the default globs stay within that limit on 100,000 varied paths", () => {
  const paths = fc.sample(fc.stringMatching(/^(src|lib|test)(\/[a-zA-Z_.-]{2,12}){1,4}\.(ts|go|md)$/), {
    seed: 1,
    numRuns: 5000,
  });
  const matches = pathMatcher(policyOf().dependencyPaths);
  for (let copy = 0; copy < 20; copy++) expect(paths.filter((path) => matches(`app${copy}/${path}`))).toEqual([]);
});

test("a glob gives the same answers after its kept matcher has grown too large", () => {
  const names = Array.from({ length: 3000 }, (_, n) => (n * 2_654_435_761).toString(2));
  const glob = `*1${"?".repeat(12)}`;
  expect(names.map((name) => matchesGlob(glob, name))).toEqual(names.map((name) => name.at(-13) === "1"));
});
