import { Command, InvalidArgumentError } from "commander";
import { withAlteredApp } from "../sandbox/app/altered.ts";
import { buildIfStale } from "../sandbox/app/build.ts";
import { playBatch } from "./batch.ts";
import { BUGS, type Bug } from "./planted.ts";
import { describeFailure } from "./report.ts";
import { describeTotals, type Totals } from "./totals.ts";
import { BATCH } from "./weather.ts";

const whole = (least: number) => (text: string) => {
  if (!/^\d{1,9}$/.test(text) || Number(text) < least)
    throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  return Number(text);
};

const { histories, seed, copies, jobs, together, planted, retry } = new Command("npm run simulate --")
  .description("Plays random histories against the built app, with faults, and judges them by a model.")
  .option("--histories <count>", "how many to play", whole(1), 100)
  .option("--seed <number>", "the first history's seed; the others count up from it", whole(0), 0)
  .option("--copies <count>", "how often to play each, since races fall differently each time", whole(1), 1)
  .option("--jobs <count>", "how many sandboxes run at once", whole(1), 2)
  .option("--together <count>", `how many histories share a sandbox, up to ${BATCH}`, whole(1), BATCH)
  .option("--retry", "play a failed history once more, and count it only if it fails again")
  .option("--planted", "show that the histories catch the planted bugs")
  .parse()
  .opts();

function batches(): number[][] {
  const seeds = Array.from({ length: histories * copies }, (_, index) => seed + Math.floor(index / copies));
  const all: number[][] = [];
  for (const one of seeds) {
    const last = all.at(-1);
    if (last && last.length < together && Math.floor(last[0] / BATCH) === Math.floor(one / BATCH)) last.push(one);
    else all.push([one]);
  }
  return all;
}

async function simulate(): Promise<boolean> {
  const [waiting, start] = [batches(), Date.now()];
  const tallies: Totals[] = [];
  let failed = 0;
  const work = async () => {
    for (let seeds = waiting.shift(); seeds; seeds = waiting.shift()) {
      const outcomes = await playBatch(seeds).catch((error) => {
        console.log(
          `\n${error.stack}\nReplay it: npm run simulate -- --seed ${seeds[0]} --histories ${seeds.length}\n`,
        );
        failed += seeds.length;
        return [];
      });
      const failures = outcomes.filter(({ violations }) => violations.length > 0);
      for (const failure of failures) console.log(`\n${describeFailure(failure)}\n`);
      const again = retry && failures.length > 0 && (await playBatch(failures.map(({ history }) => history.seed)));
      if (again) console.log(`Played ${again.length} again.`);
      failed += (again || failures).filter(({ violations }) => violations.length > 0).length;
      tallies.push(...outcomes.map(({ totals }) => totals));
      console.log(
        `${tallies.length} histories played, ${failed} failed, in ${Math.round((Date.now() - start) / 1000)} s`,
      );
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));
  console.log(describeTotals(tallies));
  return failed === 0;
}

async function catches(bug: Bug, appCommand: string): Promise<boolean> {
  let played = 0;
  for (const seeds of batches()) {
    const outcomes = await playBatch(seeds, appCommand);
    played += outcomes.length;
    const caught = outcomes.flatMap(({ history, violations }) =>
      violations
        .filter(({ property }) => property === bug.breaks)
        .map(({ text }) => `history ${history.seed}: ${text}`),
    );
    if (caught.length === 0) continue;
    console.log(
      `Caught: ${bug.name}\n  ${caught.length} of ${played} histories break "${bug.breaks}", such as ${caught[0]}`,
    );
    return true;
  }
  console.log(`MISSED in ${played} histories: ${bug.name}`);
  return false;
}

async function catchesAll(): Promise<boolean> {
  const waiting = [...BUGS];
  const results: boolean[] = [];
  const work = async () => {
    for (let bug = waiting.shift(); bug; bug = waiting.shift())
      results.push(await withAlteredApp([bug], (appCommand) => catches(bug, appCommand)));
  };
  await Promise.all(Array.from({ length: jobs }, work));
  return results.every(Boolean);
}

// Exiting, unlike dying of the signal, lets the sandbox stop the app.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
buildIfStale();
process.exitCode = (await (planted ? catchesAll() : simulate())) ? 0 : 1;
