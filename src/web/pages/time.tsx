import { count } from "../../core/text.ts";
import type { Html } from "./parts.tsx";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const relative = new Intl.RelativeTimeFormat("en");

/** How long ago, or with `exact` the time in UTC. */
export function Time({ at, now = Date.now(), exact }: { at: number; now?: number; exact?: boolean }): Html {
  const iso = new Date(at).toISOString();
  const utc = `${iso.slice(0, 10)} ${iso.slice(11, 19)} UTC`;
  const unit = UNITS.find(([, length]) => now - at >= length);
  const ago = unit ? relative.format(-Math.floor((now - at) / unit[1]), unit[0]) : "just now";
  return (
    <time datetime={iso} title={exact ? ago : utc}>
      {exact ? utc : ago}
    </time>
  );
}

/** Such as "3 hours". */
export function durationText(ms: number): string {
  const unit = UNITS.find(([, length]) => ms >= length);
  return unit ? count(Math.floor(ms / unit[1]), unit[0]) : "under a minute";
}

export function LastUsed({ at }: { at: number | null }): Html {
  return at ? (
    <>
      last used <Time at={at} />
    </>
  ) : (
    <span>never used</span>
  );
}
