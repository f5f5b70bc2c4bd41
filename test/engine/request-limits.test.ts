import { expect, test } from "vitest";
import { limitReached } from "../../src/engine/requests/limits.ts";
import { DEPLOY_LIMIT } from "../../src/gates/deploys/ask.ts";
import { REF_LIMIT } from "../../src/gates/refs/ask.ts";

test.each([
  ["a person's 20th ref request", "ref", 19, 19, undefined],
  ["a person's 21st", "ref", 20, 20, "one person can have 20"],
  ["someone else's, while one person is at the limit", "ref", 5, 25, undefined],
  ["a second one, once only the reserved places are left", "ref", 1, 80, "this repo has 80"],
  ["a first one, in a reserved place", "ref", 0, 99, undefined],
  ["a first one, in a full repo", "ref", 0, 100, "this repo has 100"],
  ["a person's 61st deploy", "deploy", 60, 60, undefined],
  ["a person's 101st deploy", "deploy", 100, 100, "one person can have 100"],
  ["a first deploy, in a full repo", "deploy", 0, 250, "this repo has 250"],
] as const)("%s", (_, gate, own, all, why) => {
  expect(limitReached({ ref: REF_LIMIT, deploy: DEPLOY_LIMIT }[gate], own, all)).toEqual(
    why && expect.stringContaining(why),
  );
});
