import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Config } from "../../../src/core/config.ts";
import {
  describeChange,
  environmentChanges,
  matchRulesets,
  rulesetChanges,
} from "../../../src/gates/protection/changes.ts";
import { differences } from "../../../src/gates/protection/differences.ts";
import { enforcementOf } from "../../../src/gates/protection/enforcement.ts";
import { appIdOf, isOwnRuleset, wantedRulesets } from "../../../src/gates/protection/rulesets.ts";
import type { Survey } from "../../../src/gates/protection/survey.ts";
import { exemptNames } from "../../../src/gates/shared/exemptions.ts";
import type { Ruleset, SavedRuleset } from "../../../src/github/rulesets.ts";
import { policyOf } from "../../core/policy/files.ts";

const BOT = { actor_id: 9, actor_type: "Integration", bypass_mode: "always" };
const config = { exemptRefs: ["v1", "main"], exemptEnvironments: ["copilot"] } as Config;
const aim = { config, appId: 7, observed: false, exempt: [BOT] };
const wanted = wantedRulesets({ ...aim, patterns: ["main", "release/**"], exemptRefs: config.exemptRefs });
const [merge, release, branches, tags] = wanted as [Ruleset, Ruleset, Ruleset, Ruleset];
const saved = wanted.map((ruleset, index) => ({ ...ruleset, id: index + 1 }));

function plan(rulesets: SavedRuleset[], more = {}, installed = {}) {
  const survey = { rulesets, patterns: ["main", "release/**"] } as Survey;
  return rulesetChanges(matchRulesets({ ...aim, ...more }, survey, installed), survey).map((one) =>
    describeChange(one),
  );
}

function withCheck(parameters: object): Partial<Ruleset> {
  const rules = merge.rules.map((rule) =>
    rule.type === "required_status_checks" ? { ...rule, parameters: { ...rule.parameters, ...parameters } } : rule,
  );
  return { rules };
}

describe("the wanted rulesets", () => {
  test("a pattern reaches branches at any depth, and pins its own check to the app", () => {
    expect(release.include).toContain("refs/heads/release/**/*");
    expect(release.rules[1]?.parameters?.required_status_checks).toEqual([
      { context: "Kotharo / release/**", integration_id: 7 },
    ]);
  });

  test("exemptions lift nothing from a long-lived branch, even one that they name", () => {
    expect(branches.exclude).toContain("refs/heads/main");
    expect(branches.bypass).toContainEqual(BOT);
    expect(merge.exclude).toEqual([]);
    expect(merge.bypass).not.toContainEqual(BOT);
    expect(merge.rules.map(({ type }) => type)).toEqual(expect.arrayContaining(["non_fast_forward", "deletion"]));
  });

  test("exempt accounts get no say over tags", () => {
    expect(tags.exclude).toContain("refs/tags/v1");
    expect(tags.bypass).not.toContainEqual(BOT);
  });

  test("they name their app, and never an exempt one", () => {
    expect(appIdOf(wanted.toReversed())).toBe(7);
    expect(appIdOf([{ ...branches, bypass: [BOT] }])).toBeUndefined();
  });

  test("only the app's names are its own", () => {
    expect(wanted.filter(({ name }) => !isOwnRuleset(name))).toEqual([]);
    expect(["kotharo: notes", "kotharo", "Protect main"].filter(isOwnRuleset)).toEqual([]);
  });
});

describe("comparing by meaning", () => {
  test("no order of any list, and no parameter that GitHub adds, is a difference", () => {
    const shuffled = <T>(items: T[]) => fc.shuffledSubarray(items, { minLength: items.length });
    const echoes = fc.constantFrom(...wanted).chain((ruleset) =>
      fc.record({
        ruleset: fc.constant(ruleset),
        include: shuffled(ruleset.include),
        exclude: shuffled(ruleset.exclude),
        bypass: shuffled(ruleset.bypass),
        rules: shuffled(ruleset.rules.map((rule) => ({ ...rule, parameters: { ...rule.parameters, added: [] } }))),
      }),
    );
    fc.assert(
      fc.property(echoes, ({ ruleset, ...echo }) => {
        expect(differences(ruleset, { ...ruleset, ...echo })).toEqual([]);
      }),
      { seed: 1 },
    );
  });

  test("a flag that is off may be left out", () => {
    expect(differences(merge, { ...merge, ...withCheck({ strict_required_status_checks_policy: undefined }) })).toEqual(
      [],
    );
  });

  test.each<[string, Partial<Ruleset>, string]>([
    ["only evaluated", { enforcement: "evaluate" }, "enforcement"],
    ["aimed at tags", { target: "tag" }, "targets"],
    ["with its branch excluded", { exclude: ["refs/heads/main"] }, "targets"],
    ["short of a rule", { rules: merge.rules.slice(1) }, "rules"],
    ["with a rule added", { rules: [...merge.rules, { type: "update" }] }, "rules"],
    ["with its check unpinned", withCheck({ required_status_checks: [{ context: "Kotharo / main" }] }), "rules"],
    ["with no check", withCheck({ required_status_checks: [] }), "rules"],
    ["that admins bypass", { bypass: [...merge.bypass, { actor_id: 5, actor_type: "RepositoryRole" }] }, "bypass list"],
    ["that the app cannot bypass", { bypass: [] }, "bypass list"],
  ])("a ruleset %s differs", (_, change, part) => {
    expect(differences(merge, { ...merge, ...change })).toEqual([part]);
  });
});

describe("changes", () => {
  test("a repo that is right needs none", () => {
    expect(plan(saved)).toEqual([]);
  });

  test("a new ruleset goes in before an old one goes out", () => {
    expect(plan([{ ...merge, id: 9, name: "kotharo: merge trunk" }, ...saved.slice(1)])).toEqual([
      "install the ruleset `kotharo: merge main`",
      "remove the ruleset `kotharo: merge trunk`",
    ]);
  });

  test("a renamed ruleset is known by its id", () => {
    const renamed = [{ ...merge, id: 1, name: "old stuff" }, ...saved.slice(1)];
    expect(plan(renamed, {}, { [merge.name]: { id: 1 } })).toEqual([
      "set the name of the ruleset `kotharo: merge main`",
    ]);
  });

  test("observing removes them all", () => {
    expect(plan(saved, { observed: true })).toEqual(wanted.map(({ name }) => `remove the ruleset \`${name}\``));
  });

  test("another app's rule is neither taken for ours nor removed", () => {
    const rules = [{ id: 3, appId: 9, slug: "monitor" }];
    const environments = [
      { name: "production", adminsBypass: true, rules },
      { name: "Copilot", adminsBypass: true, rules: [...rules, { id: 4, appId: 7, slug: "kotharo" }] },
    ];
    expect(environmentChanges(aim, environments)).toEqual([
      { kind: "enable-rule", name: "production" },
      { kind: "stop-bypass", name: "production" },
      { kind: "remove-rule", name: "Copilot", id: 4 },
    ]);
  });
});

test("an exempt team counts only in its own org", () => {
  const exempt = ["dependabot", "acme/release", "other/release"];
  expect(exemptNames({ exempt } as Config, "ACME")).toEqual(["dependabot", "acme/release"]);
});

test.each([
  [{}, "", "enforced", undefined],
  [{ unheld: ["production"] }, "", "partly-enforced", "kotharo gate deploy"],
  [{ noRulesets: true }, "", "detect-only", "Upgrade the plan"],
  [{ noRulesets: true, observed: true }, "", "observed", "KOTHARO_OBSERVE"],
  [{ problems: ["It could not."] }, "", "misconfigured", "It could not."],
  [{}, "[githb]", "misconfigured", "repo:1"],
])("a repo with %j and the settings %j is %s", (shortfalls, repo, state, reason) => {
  const whole = { observed: false, noRulesets: false, unheld: [], problems: [] };
  expect(enforcementOf({ ...whole, ...shortfalls }, policyOf({ repo }))).toEqual({
    state,
    reason: reason && expect.stringContaining(reason),
  });
});
