import { LEVEL_ACTIONS, LEVELS, type Level, type LevelAction } from "./actions.ts";
import { originText } from "./describe.ts";
import { SETTINGS_PATH } from "./files.ts";
import { entriesOf, type Layer } from "./layers.ts";
import { environmentClass } from "./match.ts";
import { actionNamed, quoted } from "./names.ts";
import type { LayerName, Origin, Policy, Problem, Sourced } from "./policy.ts";

export const DEFAULT: Origin = { layer: "default" };

/** The layers of settings, grouped by whether they may loosen the policy or only tighten it. */
export interface Stack {
  all: Layer[];
  user: Layer[];
  repo: Layer[];
  /** The repo file's working copy, if it differs from the committed one. Empty if the file was deleted. */
  draft?: Layer[];
  /** `team`, `local` and `claude-md`. */
  tightening: Layer[];
}

const WHY_NOT: Partial<Record<LayerName, string>> = {
  team: "a team profile can only tighten",
  local: "the local file can only tighten",
  "claude-md": "CLAUDE.md can only tighten",
  repo: "an uncommitted edit can only tighten",
};

export function isLooser(level: Level, than: Level): boolean {
  return LEVELS.indexOf(level) > LEVELS.indexOf(than);
}

export function levelOf({ user, repo, draft, tightening }: Stack): Sourced<Level> {
  const fallback: Sourced<Level> = levelsIn(user)[0] ?? { value: "balanced", origin: DEFAULT };
  const candidates = [
    levelsIn(repo)[0] ?? fallback,
    ...(draft ? [levelsIn(draft)[0] ?? fallback] : []),
    ...levelsIn(tightening),
  ];
  return candidates.reduce((strictest, next) => (isLooser(strictest.value, next.value) ? next : strictest));
}

export function unaskedOf(stack: Stack, level: Sourced<Level>): Policy["unasked"] {
  const asks = actionsIn(stack.all, "ask");
  const allows = [
    ...committedEntries(stack, (layers) => actionsIn(layers, "allow")),
    ...actionsIn(stack.user, "allow"),
  ];
  const decide = (action: LevelAction): Sourced<boolean> => {
    const ask = asks.find(({ value }) => value === action);
    if (ask) return { value: false, origin: ask.origin };
    const allow = allows.find(({ value }) => value === action);
    if (allow) return { value: true, origin: allow.origin };
    return { value: level.value === "autonomous", origin: level.origin };
  };
  return Object.fromEntries(LEVEL_ACTIONS.map((action) => [action, decide(action)])) as Policy["unasked"];
}

/** The committed entries of a list that loosens, less those that the working copy takes out. */
export function committedEntries(
  { repo, draft }: Stack,
  read: (layers: Layer[]) => Sourced<string>[],
): Sourced<string>[] {
  const drafted = draft && new Set(read(draft).map(({ value }) => value));
  return read(repo).filter(({ value }) => drafted?.has(value) ?? true);
}

/** Says which loosenings have no effect, and which have more than a team may expect. */
export function warningsOf(stack: Stack, level: Level): Problem[] {
  const { repo, user, tightening, draft = [] } = stack;
  const added = <T>(read: (layers: Layer[]) => Sourced<T>[]): Sourced<T>[] => {
    const committed = new Set(read(repo).map(({ value }) => value));
    return read(draft).filter(({ value }) => !committed.has(value));
  };
  const allows = (layers: Layer[]): Sourced<string>[] => actionsIn(layers, "allow");
  const devs = (layers: Layer[]): Sourced<string>[] => entriesOf(layers, "github", "environments", "dev");
  const looser = [...levelsIn(tightening), ...added(levelsIn)].filter(({ value }) => isLooser(value, level));
  const guidedTeam = levelsIn(tightening).find(({ value, origin }) => value === "guided" && origin.layer === "team");
  const asked = new Set(actionsIn(stack.all, "ask").map(({ value }) => value));
  const despiteTeam = guidedTeam ? committedEntries(stack, allows).filter(({ value }) => !asked.has(value)) : [];

  return [
    ...noEffect("autonomy.level", looser),
    ...noEffect("autonomy.allow", [...allows(tightening), ...added(allows)]),
    ...noEffect("github.environments.dev", [...devs([...tightening, ...user]), ...added(devs)]),
    ...despiteTeam.flatMap(({ value, origin }) => {
      const message = `autonomy.allow: "${value}" runs unasked although the team profile is guided. To stop that, add it to the profile's autonomy.ask.`;
      return warning(origin, message);
    }),
  ];
}

/** Each dev entry is matched against every list, so very long lists go without these warnings. */
const MAX_CHARACTER_PAIRS = 2_000_000;

/** Says which entries of `environments.dev` a stricter list overrules. */
export function overruledDevs(policy: Pick<Policy, "environments">): Problem[] {
  const lengthOf = (globs: Sourced<string>[]): number => globs.reduce((sum, { value }) => sum + value.length, 0);
  if (lengthOf(policy.environments.dev) * lengthOf(Object.values(policy.environments).flat()) > MAX_CHARACTER_PAIRS)
    return [];
  return policy.environments.dev.flatMap(({ value, origin }) => {
    const kind = environmentClass(policy, value);
    if (kind.value === "dev") return [];
    const why = `it is also in github.environments.${kind.value} (${originText(kind.origin)}), which wins`;
    return warning(origin, `github.environments.dev: ${quoted(value)} has no effect, because ${why}. Remove it.`);
  });
}

function noEffect(key: string, entries: Sourced<string>[]): Problem[] {
  return entries.flatMap(({ value, origin }) => {
    const why = WHY_NOT[origin.layer as LayerName] ?? "only the repo's file may set it";
    const remedy = origin.layer === "repo" ? "Commit it." : `To loosen, set it in the committed ${SETTINGS_PATH}.`;
    return warning(origin, `${key}: "${value}" has no effect, because ${why}. ${remedy}`);
  });
}

function warning(origin: Origin, message: string): Problem[] {
  return origin.layer === "default" ? [] : [{ severity: "warning", file: origin.file, line: origin.line, message }];
}

function levelsIn(layers: Layer[]): Sourced<Level>[] {
  return layers.flatMap(({ settings, originOf }) => {
    const value = settings.autonomy?.level;
    return value ? [{ value, origin: originOf(["autonomy", "level"]) }] : [];
  });
}

function actionsIn(layers: Layer[], key: "allow" | "ask"): Sourced<string>[] {
  return entriesOf(layers, "autonomy", key).flatMap(({ value, origin }) => {
    const action = actionNamed(value);
    return action ? [{ value: action, origin }] : [];
  });
}
