import { expect, test } from "vitest";
import { runIdOf } from "../../src/github/runs.ts";

test.each([
  ["https://api.github.com/repos/acme/shop/actions/runs/23625057533/deployment_protection_rule", 23625057533],
  ["https://github.com/acme/shop/actions/runs/7/job/9", 7],
  ["https://api.github.com/repos/actions/runs/actions/runs/7/deployment_protection_rule", 7],
  ["https://api.github.com/repos/acme/shop/actions/runs/7/../../../hooks", undefined],
  ["https://api.github.com/repos/acme/shop/actions/runs/99999999999999999999/deployment_protection_rule", undefined],
  [null, undefined],
])("%s names the run %s", (url, id) => {
  expect(runIdOf(url)).toBe(id);
});
