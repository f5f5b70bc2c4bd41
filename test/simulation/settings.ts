import type { Settings } from "./model/moment.ts";

export const SETTINGS_FILE = ".claude/kotharo.toml";

const PLAIN: Settings = { devUnasked: false, count: 1, self: true };
const AUTONOMOUS = '[autonomy]\nlevel = "autonomous"\n';
const RULE = "[[github.approval]]\n";

/** Each settings file that a history may use, with what it means. The model never parses one. */
export const SETTINGS = {
  balanced: { text: '[autonomy]\nlevel = "balanced"\n', means: PLAIN },
  autonomous: { text: AUTONOMOUS, means: { ...PLAIN, devUnasked: true } },
  "autonomous, but ask for dev": { text: `${AUTONOMOUS}ask = ["deploy-dev"]\n`, means: PLAIN },
  "two approvers": { text: `${RULE}count = 2\n`, means: { ...PLAIN, count: 2 } },
  "the platform team": {
    text: `${RULE}from = ["@acme/platform"]\n`,
    means: { ...PLAIN, from: ["admin", "maintainer"] },
  },
  "nobody for themselves": {
    text: `${AUTONOMOUS}${RULE}self = false\n`,
    means: { ...PLAIN, devUnasked: true, self: false },
  },
} satisfies Record<string, { text: string; means: Settings }>;

export type SettingsName = keyof typeof SETTINGS;

export const SETTINGS_WEIGHTS: Record<SettingsName, number> = {
  balanced: 3,
  autonomous: 5,
  "autonomous, but ask for dev": 1,
  "two approvers": 1,
  "the platform team": 1,
  "nobody for themselves": 2,
};

export function meaningOf(text: string | undefined): Settings {
  const known = Object.values(SETTINGS).find((one) => one.text === text);
  if (!known) throw new Error(`No history writes these settings: ${text}`);
  return known.means;
}
