import { setTimeout as sleep } from "node:timers/promises";
import { startWorld, type World } from "../scenarios/harness/world.ts";
import { Dice } from "./dice.ts";
import { type History, type PlannedStep, planHistory, STEPS } from "./history.ts";
import { judge } from "./model/judge.ts";
import type { Moment } from "./model/moment.ts";
import type { Violation } from "./model/record.ts";
import { SETTINGS, SETTINGS_FILE } from "./settings.ts";
import { Stage } from "./stage.ts";
import { ENVIRONMENTS } from "./steps/deploys.ts";
import { SPARE_BRANCH, TAG } from "./steps/refs.ts";
import { describeWeather, endure, losesWebhooks, patiently, planWeather } from "./weather.ts";

export interface Outcome {
  history: History;
  story: Stage["story"];
  moments: Moment[];
  violations: Violation[];
}

/** Plays histories side by side in one sandbox, each in its own repo, under the faults of the first. */
export async function playBatch(seeds: number[], appCommand?: string): Promise<Outcome[]> {
  const histories = seeds.map(planHistory);
  const world = await startWorld({ appCommand, env: { LOG_LEVEL: "error" } });
  try {
    const stages = await setUp(world, histories);
    const tell = (text: string, mark?: Moment["mark"]) => {
      for (const { observer, story } of stages) {
        story.push({ at: observer.moments.length, text });
        observer.look(mark);
      }
    };
    tell("The app is installed", "synced");

    let isBehind = false;
    for (const [round, weather] of planWeather(seeds[0]).entries()) {
      for (const { observer } of stages) observer.lossy = losesWebhooks(weather);
      isBehind ||= losesWebhooks(weather);
      tell(`Round ${round + 1}: ${describeWeather(weather)}`);
      await endure(world, weather, () =>
        Promise.all(stages.map((stage, at) => play(stage, histories[at].rounds[round]))),
      );
      tell("The app comes to rest", isBehind ? "idle" : "synced");
      if (isBehind && weather.sweeps) {
        await patiently(world, () => world.restart());
        tell("The faults stop, and the app sweeps", "synced");
        isBehind = false;
      }
      world.advance(weather.seconds);
    }
    return stages.map(({ story, observer: { moments } }, at) => {
      return { history: histories[at], story, moments, violations: judge(moments) };
    });
  } finally {
    await world.stop();
  }
}

async function setUp(world: World, histories: History[]): Promise<Stage[]> {
  const stages = await patiently(world, () => Promise.all(histories.map((history) => setUpRepo(world, history))));
  const { hub } = world;
  const emit = hub.emit.bind(hub);
  hub.emit = (event, where, sender, payload) => {
    stages.find(({ repo }) => repo.state === where)?.observer.heard(event, sender, payload);
    emit(event, where, sender, payload);
  };
  return stages;
}

async function setUpRepo(world: World, { settings }: History): Promise<Stage> {
  const files = { [SETTINGS_FILE]: SETTINGS[settings].text };
  const repo = await world.repo({ files, environments: Object.keys(ENVIRONMENTS), install: false });
  for (const ref of ["develop", "side", `refs/tags/${TAG}`]) await repo.seed(ref, repo.tip("main") ?? "");
  await repo.seed(SPARE_BRANCH, { "spare.txt": "Unmerged work\n" });
  await repo.admin.openIssue({ title: "Chores" });
  await repo.control("install");
  return new Stage(repo);
}

async function play(stage: Stage, steps: PlannedStep[]): Promise<void> {
  const { moments } = stage.observer;
  for (const { name, seed, patienceMs } of steps) {
    const [seen, until] = [moments.length, Date.now() + patienceMs];
    while (moments.length === seen && Date.now() < until) await sleep(20);
    const at = moments.length;
    const text = await STEPS[name](stage, new Dice(seed));
    if (text) stage.story.push({ at, text: `  ${text}` });
  }
}
