import { describe, expect, test } from "vitest";
import { LEVEL_ACTIONS } from "../../../src/core/policy/actions.ts";
import { unaskedActions } from "../../../src/core/policy/describe.ts";
import { sessionNote } from "../../../src/core/policy/levels.ts";
import { resolvePolicy } from "../../../src/core/policy/resolve.ts";
import { file, level, policyOf } from "./files.ts";

const [guided, balanced, autonomous] = [level("guided"), level("balanced"), level("autonomous")];

describe("the level", () => {
  test.each([
    ["is balanced when nothing sets it", {}, "balanced", "default"],
    ["comes from the user's file", { user: autonomous }, "autonomous", "user"],
    ["comes from the repo before the user", { user: guided, repo: autonomous }, "autonomous", "repo"],
    ["is tightened by the team", { repo: autonomous, team: guided }, "guided", "team"],
    ["is capped by a balanced team", { repo: autonomous, team: balanced }, "balanced", "team"],
    ["is tightened by the local file", { user: autonomous, local: balanced }, "balanced", "local"],
    ["is tightened by CLAUDE.md", { repo: autonomous, "claude-md": guided }, "guided", "claude-md"],
    ["ignores case and spaces", { repo: level(" Guided ") }, "guided", "repo"],
  ])("%s", (_, layers, value, layer) => {
    expect(policyOf(layers)).toMatchObject({ level: { value, origin: { layer } }, problems: [] });
  });

  test.each(["team", "local", "claude-md"])("is not loosened by the %s layer, which is told why", (layer) => {
    const policy = policyOf({ [layer]: `${autonomous}allow = ["push"]\n[github.environments]\ndev = ["x"]` });
    expect(policy.digest).toBe(policyOf().digest);
    const warning = { severity: "warning", message: expect.stringMatching(/no effect.*can only tighten/) };
    expect(policy.problems).toMatchObject([warning, warning, warning]);
  });

  test("guided walks its stops, and extra stops fall into their place", () => {
    const { stops } = policyOf({ repo: `${guided}[github.stops]\nfix = ["Scope"]` });
    expect(stops.feature.map(({ value }) => value)).toEqual(["scope", "design", "plan", "ship"]);
    expect(stops.ticket.map(({ value }) => value)).toEqual(["plan", "ship"]);
    expect(stops.fix.map(({ value }) => value)).toEqual(["scope", "plan", "ship"]);
  });
});

describe("unasked actions", () => {
  test.each([
    ["none at balanced", {}, []],
    ["all five at autonomous", { repo: autonomous }, [...LEVEL_ACTIONS]],
    [
      "allows add up",
      { user: 'autonomy.allow = ["commit"]', repo: 'autonomy.allow = ["Open_PR"]' },
      ["commit", "open-pr"],
    ],
    ["ask beats allow", { repo: 'autonomy.allow = ["push"]', user: 'autonomy.ask = ["push"]' }, []],
    [
      "every layer's ask adds up",
      {
        repo: `${autonomous}ask = ["deploy-dev"]`,
        team: 'autonomy.ask = ["push"]',
        local: 'autonomy.ask = ["commit"]',
      },
      ["open-pr", "remove-worktree"],
    ],
  ])("%s", (_, layers, unasked) => {
    expect(unaskedActions(policyOf(layers))).toEqual(unasked);
  });

  test("a repo's allow sits on top of a guided team profile, with a warning", () => {
    const policy = policyOf({ repo: 'autonomy.allow = ["push"]', team: guided });
    expect(unaskedActions(policy)).toEqual(["push"]);
    expect(policy.problems).toMatchObject([{ severity: "warning", message: expect.stringContaining("autonomy.ask") }]);
  });
});

describe("a broken file", () => {
  const broken = file("repo", '[autonomy]\nlevle = "autonomous"');

  test("keeps its last valid version in force, and is reported", () => {
    const policy = resolvePolicy([{ ...broken, lastValid: autonomous }]);
    expect(policy).toMatchObject({ level: { value: "autonomous" }, approval: [], problems: [{ line: 2 }] });
  });

  test("with no valid version counts as guided, with admins as the only approvers", () => {
    const policy = resolvePolicy([file("user", 'autonomy.allow = ["push"]'), broken]);
    expect(policy).toMatchObject({ level: { value: "guided" }, approval: [{ role: "admin", proof: "comment" }] });
    expect(unaskedActions(policy)).toEqual([]);
  });

  test("still needs the passkey that it asks for", () => {
    const policy = policyOf({ team: '[[github.approval]]\nproof = "passkey"\ncuont = 2' });
    expect(policy.approval).toMatchObject([{ role: "admin", proof: "passkey" }]);
  });
});

describe("an uncommitted edit", () => {
  const edited = (from: string, to: string) =>
    resolvePolicy([file("repo", from), { ...file("repo", to), uncommitted: true }]);

  test("does not loosen", () => {
    const policy = edited(guided, `${autonomous}allow = ["push"]`);
    expect(policy.digest).toBe(policyOf({ repo: guided }).digest);
    expect(policy.problems.map(({ message }) => message)).toEqual(Array(2).fill(expect.stringContaining("Commit it")));
  });

  test("tightens, also by taking something out", () => {
    expect(edited(autonomous, guided).level.value).toBe("guided");
    expect(edited(autonomous, "").level.value).toBe("balanced");
    expect(unaskedActions(edited('autonomy.allow = ["push", "commit"]', 'autonomy.allow = ["push"]'))).toEqual([
      "push",
    ]);
  });
});

test("the digest follows values, and not comments, order or origins", () => {
  const { digest } = policyOf({ repo: 'github.agents = ["a", "b"]' });
  expect(policyOf({ team: '# ours\n[github]\nagents = ["@B", "a"]' }).digest).toBe(digest);
  expect(policyOf({ repo: 'github.agents = ["a"]' }).digest).not.toBe(digest);
});

test("a session has a note at any level but balanced, or with overrides", () => {
  expect(sessionNote(policyOf())).toBeUndefined();
  expect(sessionNote(policyOf({ repo: balanced }))).toBeUndefined();
  expect(sessionNote(policyOf({ repo: guided }))).toContain("You may do without asking: nothing.");
  expect(sessionNote(policyOf({ user: 'autonomy.allow = ["commit"]' }))).toContain("without asking: commit.");
  expect(sessionNote(policyOf({ team: 'autonomy.ask = ["push"]' }))).toContain("level: balanced");
});

test("the note gives way to a stricter rule in prose, which only Claude can read", () => {
  expect(sessionNote(policyOf({ user: 'autonomy.allow = ["push"]' }))).toContain("A stricter rule in a CLAUDE.md");
});

test("a dev environment that a stricter list also has is told so", () => {
  const { problems } = policyOf({
    repo: 'github.environments.dev = ["preview-*", "demo", "prod-*"]',
    team: 'github.environments.shared = ["demo", "dev"]',
  });
  expect(problems.map(({ message }) => message)).toEqual([
    expect.stringMatching(/"demo" has no effect.*environments.shared \(team:1\)/),
    expect.stringMatching(/"prod-\*" has no effect.*environments.production \(default\)/),
  ]);
});
