import { digestOf } from "../digest.ts";
import { groupBy } from "../lists.ts";
import { LANES, LEVEL_ACTIONS, type LevelAction } from "./actions.ts";
import { conditionsOf } from "./conditions/index.ts";
import { notASetting, plainName } from "./names.ts";
import type { ApprovalRule, Origin, Policy, Sourced } from "./policy.ts";

type Values = Omit<Policy, "problems" | "digest">;

export interface SettingRow {
  key: string;
  /** Plain text that may come from a file. */
  value: string;
  origin: Origin;
}

const LONG_LIST = 8;

const sorted = (names: string[]): string[] => [...new Set(names)].sort();

export function originText(origin: Origin): string {
  return origin.layer === "default" ? "default" : `${origin.file}:${origin.line}`;
}

export function unaskedActions({ unasked }: Values): LevelAction[] {
  return LEVEL_ACTIONS.filter((action) => unasked[action].value);
}

/** Every effective value under its key in a settings file. `allow` and `ask` include what the level gives. */
export function entriesByKey(policy: Values): Record<string, Sourced<string>[]> {
  const actions = (unasked: boolean): Sourced<string>[] =>
    LEVEL_ACTIONS.filter((action) => policy.unasked[action].value === unasked).map((value) => ({
      value,
      origin: policy.unasked[value].origin,
    }));
  const { maxDays } = policy.grants;
  return {
    "autonomy.level": [policy.level],
    "autonomy.allow": actions(true),
    "autonomy.ask": actions(false),
    "github.long_lived": [{ value: "the default branch", origin: { layer: "default" } }, ...policy.longLived],
    "github.migration_paths": policy.migrationPaths,
    "github.dependency_paths": policy.dependencyPaths,
    "github.agents": policy.agents,
    "github.environments.production": policy.environments.production,
    "github.environments.shared": policy.environments.shared,
    "github.environments.dev": policy.environments.dev,
    ...Object.fromEntries(LANES.map((lane) => [`github.stops.${lane}`, policy.stops[lane]])),
    "github.grants.forbid": policy.grants.forbid,
    "github.grants.max_days": maxDays ? [{ ...maxDays, value: String(maxDays.value) }] : [],
    "github.approval": policy.approval.map((rule) => ({ value: ruleSummary(rule), origin: rule.origin })),
  };
}

/** Like `entriesByKey`, but without origins or order, so that it is equal for policies that mean the same. */
export function effectiveValues(policy: Values): Record<string, string[]> {
  const byKey = Object.entries(entriesByKey(policy));
  return Object.fromEntries(byKey.map(([key, entries]) => [key, sorted(entries.map(({ value }) => value))]));
}

/** How the ledger names a policy. */
export function policyDigest(policy: Values): string {
  // Unset limits on grants are left out, so that a policy keeps the digest that earlier releases recorded for it.
  const values = Object.entries(effectiveValues(policy)).filter(
    ([key, set]) => set.length > 0 || !key.startsWith("github.grants."),
  );
  return digestOf(Object.fromEntries(values)).slice(0, 12);
}

/** One row for each key and origin. With `only`, the rows of that key or table, in full; none if it is unknown. */
export function describePolicy(policy: Policy, only?: string): SettingRow[] {
  const name = plainName(only ?? "");
  const isWanted = (key: string): boolean => !only || `.${plainName(key)}.`.includes(`.${name}.`);
  return Object.entries(entriesByKey(policy))
    .filter(([key]) => isWanted(key))
    .flatMap(([key, entries]) => rowsOf(key, entries, !only || name === "github"));
}

export function whyNoRows(policy: Policy, key: string): string {
  return notASetting(key, Object.keys(entriesByKey(policy)));
}

function ruleSummary(rule: ApprovalRule): string {
  const anyone = rule.role === "write" ? "anyone with write access" : `anyone with the ${rule.role} role`;
  const from = sorted(rule.from).map((name) => `@${name}`);
  return [
    `${sorted(rule.for).join(", ") || "every action"}${rule.repos.length > 0 ? ` in ${sorted(rule.repos).join(", ")}` : ""}: ${rule.count} from ${from.join(" or ") || anyone}`,
    ...conditionsOf(rule).map(([name, entries]) => `${name} = ${JSON.stringify(entries)}`),
    ...(rule.self ? [] : ["self = false"]),
    ...(rule.reviews ? [] : ["reviews = false"]),
    ...(rule.proof === "comment" ? [] : [`proof = ${rule.proof}`]),
  ].join("; ");
}

/** What a key amounts to when no file sets it. */
export function emptyText(key: string): string {
  return key === "github.approval" ? "every action: 1 from anyone with write access" : "none";
}

function rowsOf(key: string, entries: Sourced<string>[], shorten: boolean): SettingRow[] {
  if (entries.length === 0) return [{ key, value: emptyText(key), origin: { layer: "default" } }];
  const groups = groupBy(entries, ({ value, origin }) => (key === "github.approval" ? value : originText(origin)));
  return [...groups.values()].map((group) => {
    const [{ origin }] = group;
    const values = [...new Set(group.map(({ value }) => value))];
    const isLong = shorten && origin.layer === "default" && values.length > LONG_LIST;
    return { key, origin, value: isLong ? `${values.length} built-in patterns` : values.join(", ") };
  });
}
