import { isDeepStrictEqual } from "node:util";
import type { BypassActor, Ruleset } from "../../github/rulesets.ts";

/**
 * The parts in which a ruleset means something other than what is wanted. GitHub reorders lists and adds parameters
 * of its own, so neither counts: a repair for those would set off a webhook and another repair, for ever.
 */
export function differences(wanted: Ruleset, found: Ruleset): string[] {
  const same = {
    name: wanted.name === found.name,
    enforcement: wanted.enforcement === found.enforcement,
    targets:
      wanted.target === found.target &&
      sameSet(wanted.include, found.include) &&
      sameSet(wanted.exclude, found.exclude),
    rules: covers(wanted.rules, found.rules),
    "bypass list": sameSet(wanted.bypass.map(actorKey), found.bypass.map(actorKey)),
  };
  return Object.entries(same).flatMap(([part, isSame]) => (isSame ? [] : [part]));
}

function sameSet(a: string[], b: string[]): boolean {
  return isDeepStrictEqual(new Set(a), new Set(b));
}

function actorKey({ actor_type, actor_id, bypass_mode = "always" }: BypassActor): string {
  return `${actor_type}:${actor_id}:${bypass_mode}`;
}

/** Whether `found` has all that `wanted` says, in any order and with no further items. A missing flag is off. */
function covers(wanted: unknown, found: unknown): boolean {
  if (Array.isArray(wanted)) {
    if (!Array.isArray(found) || found.length !== wanted.length) return false;
    return wanted.every((item) => found.some((other) => covers(item, other)));
  }
  if (typeof wanted !== "object" || wanted === null) return wanted === (found ?? false);
  return Object.entries(wanted).every(([key, value]) => covers(value, (found as Record<string, unknown>)?.[key]));
}
