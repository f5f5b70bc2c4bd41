import type { Config } from "../../core/config.ts";
import { code, list } from "../../core/text.ts";
import type { DeployEnvironment } from "../../github/environment-rules.ts";
import type { BypassActor, SavedRuleset } from "../../github/rulesets.ts";
import { isExemptEnvironment } from "../shared/exemptions.ts";
import type { Grant } from "../shared/grants/terms.ts";
import { differences } from "./differences.ts";
import type { WantedRuleset } from "./grant-rulesets.ts";
import { BRANCHES, wantedRulesets } from "./rulesets.ts";
import type { InstalledRuleset } from "./state.ts";
import type { Survey } from "./survey.ts";

/** One write that brings a repo's protections nearer to what they should be. */
export type ProtectionChange =
  | { kind: "save-ruleset"; name: string; wanted: WantedRuleset; found?: SavedRuleset }
  | { kind: "remove-ruleset"; name: string; id: number }
  | { kind: "enable-rule"; name: string }
  | { kind: "stop-bypass"; name: string }
  | { kind: "remove-rule"; name: string; id: number };

export interface ProtectionGoal {
  config: Config;
  appId: number;
  observed: boolean;
  exempt: BypassActor[];
  /** Those in force. */
  grants?: Grant[];
}

export interface RulesetMatch {
  wanted: WantedRuleset;
  found?: SavedRuleset;
}

/** Pairs each wanted ruleset with GitHub's of the same name or, if someone renamed it, with its id in `installed`. */
export function matchRulesets(
  aim: ProtectionGoal,
  survey: Survey,
  installed: Record<string, InstalledRuleset> = {},
): RulesetMatch[] {
  const { rulesets, patterns, placeToAsk } = survey;
  if (aim.observed || !rulesets) return [];
  // An exempt actor that GitHub refuses would take a grant's ruleset down with it, so wait until GitHub has taken it.
  const taken = rulesets.find(({ name }) => name === BRANCHES)?.bypass ?? [];
  const exempt = aim.exempt.filter((actor) =>
    taken.some((one) => one.actor_type === actor.actor_type && one.actor_id === actor.actor_id),
  );
  const all = wantedRulesets({
    granted: aim.grants && { grants: aim.grants, longLived: survey.longLived, exempt },
    ...aim,
    patterns,
    exemptRefs: aim.config.exemptRefs,
    allowsPushes: placeToAsk === "nowhere",
  });
  const unnamed = rulesets.filter(({ name }) => !all.some((wanted) => wanted.name === name));
  return all.map((wanted) => ({
    wanted,
    found:
      rulesets.find(({ name }) => name === wanted.name) ?? unnamed.find(({ id }) => id === installed[wanted.name]?.id),
  }));
}

/** Removals come last, so that a branch stays protected while one ruleset replaces another. */
export function rulesetChanges(matches: RulesetMatch[], { rulesets = [] }: Survey): ProtectionChange[] {
  const wrong = matches.filter(({ wanted, found }) => !found || differences(wanted, found).length > 0);
  const spare = rulesets.filter((ruleset) => !matches.some(({ found }) => found === ruleset));
  return [
    ...wrong.map((match): ProtectionChange => ({ kind: "save-ruleset", name: match.wanted.name, ...match })),
    ...spare.map(({ id, name }): ProtectionChange => ({ kind: "remove-ruleset", name, id })),
  ];
}

export function environmentChanges(
  aim: Omit<ProtectionGoal, "exempt">,
  environments: DeployEnvironment[] = [],
): ProtectionChange[] {
  return environments.flatMap(({ name, rules, adminsBypass }): ProtectionChange[] => {
    const own = rules.find(({ appId }) => appId === aim.appId);
    if (aim.observed || isExemptEnvironment(aim.config, name)) {
      return own ? [{ kind: "remove-rule", name, id: own.id }] : [];
    }
    const kinds = [...(own ? [] : ["enable-rule" as const]), ...(adminsBypass ? ["stop-bypass" as const] : [])];
    return kinds.map((kind) => ({ kind, name }));
  });
}

const VERBS = { install: "Installed", set: "Set", remove: "Removed", enable: "Enabled", turn: "Turned" };

/** Markdown: a phrase to follow "would" or "could not", or the start of a sentence in the past. */
export function describeChange(change: ProtectionChange, tense: "do" | "did" = "do"): string {
  const [verb, rest] = wordsOf(change);
  return `${tense === "do" ? verb : VERBS[verb]} ${rest} ${code(change.name)}`;
}

function wordsOf(change: ProtectionChange): [keyof typeof VERBS, string] {
  switch (change.kind) {
    case "save-ruleset":
      if (!change.found) return ["install", "the ruleset"];
      return ["set", `the ${list(differences(change.wanted, change.found))} of the ruleset`];
    case "remove-ruleset":
      return ["remove", "the ruleset"];
    case "enable-rule":
      return ["enable", "the protection rule on the environment"];
    case "stop-bypass":
      return ["turn", "off admin bypass on the environment"];
    case "remove-rule":
      return ["remove", "the protection rule from the environment"];
  }
}
