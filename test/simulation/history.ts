import { Dice } from "./dice.ts";
import { SETTINGS_WEIGHTS, type SettingsName } from "./settings.ts";
import * as answers from "./steps/answers.ts";
import { deploy, deployAgain } from "./steps/deploys.ts";
import * as pulls from "./steps/pulls.ts";
import { askForRef, moveRef, pushToStaging, skipAsking } from "./steps/refs.ts";

export const ROUNDS = 5;
export const STEPS = { ...pulls, ...answers, askForRef, moveRef, pushToStaging, skipAsking, deploy, deployAgain };

type Weights = Partial<Record<keyof typeof STEPS, number>>;

const COMMON: Weights = {
  approve: 7,
  approveProperly: 8,
  deny: 2,
  revoke: 3,
  alterAnswer: 3,
  chat: 1,
  changeSettings: 1,
  changeAccess: 1,
};
const MERGES: Weights = {
  ...{ openPull: 3, pushToPull: 5, updateBranch: 1, retarget: 2, closeOrReopen: 1, merge: 6 },
  ...{ review: 4, dismiss: 1, press: 4, alterCard: 1 },
};
const REFS: Weights = { askForRef: 5, pushToStaging: 3, moveRef: 3, skipAsking: 1 };
const DEPLOYS: Weights = { deploy: 6, deployAgain: 4 };

/** Most histories keep to one gate, so that their steps bear on each other. */
const THEMES = {
  merges: { first: ["openPull"], weights: MERGES },
  refs: { first: ["askForRef", "pushToStaging"], weights: REFS },
  deploys: { first: ["deploy"], weights: DEPLOYS },
  everything: { first: ["openPull", "askForRef", "deploy"], weights: { ...MERGES, ...REFS, ...DEPLOYS } },
} as const;

export interface PlannedStep {
  name: keyof typeof STEPS;
  /** For the choices that depend on what the repo then holds. */
  seed: number;
  /** How long the person first waits for the app's next write, at most. */
  patienceMs: number;
}

export interface History {
  seed: number;
  settings: SettingsName;
  rounds: PlannedStep[][];
}

export function planHistory(seed: number): History {
  const dice = new Dice(seed, 200);
  const theme = THEMES[dice.weighted({ merges: 5, refs: 2, deploys: 2, everything: 2 })];
  const plan = (name): PlannedStep => ({ name, seed: dice.below(), patienceMs: dice.pick([0, 0, 100, 1500]) });
  const round = () =>
    Array.from({ length: 3 + dice.below(5) }, () => plan(dice.weighted({ ...COMMON, ...theme.weights })));
  const settings = dice.weighted(SETTINGS_WEIGHTS);
  const [first, ...rest] = Array.from({ length: ROUNDS }, round);
  return { seed, settings, rounds: [[...theme.first.map(plan), ...first.slice(0, 2)], ...rest] };
}
