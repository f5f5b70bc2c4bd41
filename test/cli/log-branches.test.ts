import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { branchKeyOf, isSafeKey } from "../../src/core/changes/ticket-key.ts";
import { level } from "../core/policy/files.ts";
import { workspace } from "./workspace.ts";

test.each([
  ["on two branches", (name: string) => ["--create", name, "main"]],
  ["on a detached head", () => ["--detach", "main"]],
  ["on main, before the branch is made", () => ["main"]],
])("work without a ticket that was logged %s merges without a conflict", async (_, start) => {
  const here = workspace({ ".claude/kotharo.toml": level("autonomous") });
  const branches = ["tidy/docs", "tidy-docs"];
  for (const branch of branches) {
    here.git("switch", "--quiet", ...start(branch));
    for (const action of ["commit", "push"]) expect((await here.run(`log ${action} ${branch}`)).code).toBe(0);
    here.git("switch", "--quiet", "--force-create", branch);
    here.commit();
  }
  here.git("switch", "--quiet", "main");
  for (const branch of branches) here.git("merge", "--quiet", "--no-edit", branch);

  const logs = readdirSync(here.path("docs/work")).map((key) => here.read(`docs/work/${key}/handoff.md`));
  expect(logs.map((text) => text.match(/tidy.docs/g)).sort()).toEqual([
    ["tidy-docs", "tidy-docs"],
    ["tidy/docs", "tidy/docs"],
  ]);
});

test("every branch name gives a safe key of its own, also where file names ignore case", () => {
  const long = "x".repeat(200);
  const keys = ["a/b", "a-b", "A-b", "修正", "変更", "../..", `${long}1`, `${long}2`].map(branchKeyOf);
  expect(keys.filter(isSafeKey)).toEqual(keys);
  expect(new Set(keys.map((key) => key.toLowerCase())).size).toBe(keys.length);
});
