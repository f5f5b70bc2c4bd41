import { expect, test } from "vitest";
import { matchesRepo, parseDuration, parseRepoGlobs, splitClauses } from "../../src/core/clauses.ts";

test.each([
  ["30m", 30],
  ["2H", 120],
  ["1.5 hours", 90],
  ["an hour", 60],
  ["`3d`.", 4320],
  ["a week", 10_080],
])("%s lasts %d minutes", (typed, minutes) => expect(parseDuration(typed)).toBe(minutes * 60_000));

test.each(["", "2", "0h", "-1d", "1 month", "2h 30m", "1e9d"])("%j is no length of time", (typed) =>
  expect(() => parseDuration(typed)).toThrow("no length of time"),
);

test("clauses come in any order, and a reason may hold keywords", () => {
  const split = (text: string) => splitClauses(text.split(" "), ["for", "in"]);
  expect(split("x IN a b for 2 h because for once in a while")).toEqual({
    lead: ["x"],
    clauses: { in: ["a", "b"], for: ["2", "h"] },
    because: "for once in a while",
  });
  expect(() => split("for 1h for 2h")).toThrow("twice");
  expect(() => split("in because x")).toThrow("nothing follows");
});

test.each([
  ["shop", true],
  ["ACME/*", true],
  ["api,{shop,web}", true],
  ["* !shop", false],
  ["globex/*", false],
])("whether %s names acme/shop: %s", (typed, expected) =>
  expect(matchesRepo(parseRepoGlobs(typed.split(" ")), { owner: "acme", name: "shop" })).toBe(expected),
);
