import type { GrantKindName } from "./actions.ts";
import { policyDigest } from "./describe.ts";
import { entriesOf, type Layer } from "./layers.ts";
import { actionNamed } from "./names.ts";
import type { Policy } from "./policy.ts";

/** What the layers say about grants. Each can only tighten: any `forbid` counts, and the lowest `max_days`. */
export function grantLimitsOf(layers: Layer[]): Policy["grants"] {
  const days = layers.flatMap(({ settings, originOf }) => {
    const value = settings.github?.grants?.max_days;
    return value === undefined ? [] : [{ value, origin: originOf(["github", "grants", "max_days"]) }];
  });
  return {
    forbid: entriesOf<GrantKindName>(layers, "github", "grants", "forbid"),
    maxDays: days.sort((a, b) => a.value - b.value)[0],
    deployAskedIn: entriesOf(layers, "autonomy", "ask").find(({ value }) => actionNamed(value) === "deploy-dev")
      ?.origin,
    listedLongLived: entriesOf(layers, "github", "long_lived").map(({ value }) => value),
  };
}

/** The policy under which these built-in patterns are short-lived. One that a settings file lists stays long-lived. */
export function withShortLived(policy: Policy, patterns: string[]): Policy {
  const longLived = policy.longLived.filter(
    ({ value }) => !patterns.includes(value) || policy.grants.listedLongLived.includes(value),
  );
  if (longLived.length === policy.longLived.length) return policy;
  return { ...policy, longLived, digest: policyDigest({ ...policy, longLived }) };
}
