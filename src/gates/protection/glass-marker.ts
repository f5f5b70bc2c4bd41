import { oneLine } from "../../core/text.ts";
import { utcMinute } from "../../core/time.ts";
import type { Ruleset } from "../../github/rulesets.ts";

// `kotharo unprotect` works without the server, so it leaves word on GitHub, where only an admin can write: in a
// disabled ruleset that holds nothing. The names of its "checks" say who broke the glass, for what and why.

const NAME = "kotharo: break glass";

export const LONGEST_BREAK_HOURS = 24;
export const LONGEST_REASON = 200;

/** An admin has lifted a repo's protections for a while, and self-repair leaves them off. */
export interface BrokenGlass {
  by: string;
  reason: string;
  mergeOnly: boolean;
  /** A whole minute. */
  until: number;
}

export function isGlassMarker(name: string): boolean {
  return name === NAME;
}

export function glassMarkerOf({ by, reason, mergeOnly, until }: BrokenGlass): Ruleset {
  const fields = { by, lifts: mergeOnly ? "merges" : "everything", until: utcMinute(until), because: reason };
  const required_status_checks = Object.entries(fields).map(([key, value]) => ({ context: `${key}: ${value}` }));
  const parameters = { strict_required_status_checks_policy: false, required_status_checks };
  return {
    ...{ name: NAME, target: "branch", enforcement: "disabled", include: [], exclude: [], bypass: [] },
    rules: [{ type: "required_status_checks", parameters }],
  };
}

/** Undefined for any other ruleset, and for a marker that cannot be read, which then lifts nothing. */
export function glassIn({ name, rules }: Ruleset): BrokenGlass | undefined {
  if (!isGlassMarker(name)) return undefined;
  const lines = rules.flatMap(({ parameters }) => (parameters?.required_status_checks ?? []) as { context: string }[]);
  const field = (key: string): string =>
    oneLine(lines.find(({ context }) => context.startsWith(`${key}: `))?.context.slice(key.length + 2) ?? "");
  const [by, reason, until] = [field("by"), field("because"), Date.parse(field("until"))];
  if (!by || !reason || Number.isNaN(until)) return undefined;
  return { by, reason, until, mergeOnly: field("lifts") !== "everything" };
}
