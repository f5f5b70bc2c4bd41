import { availableParallelism, cpus, loadavg } from "node:os";
import { Argument, Command, Option } from "commander";
import { withAlteredApp } from "../sandbox/app/altered.ts";
import { buildIfStale } from "../sandbox/app/build.ts";
import { lineOf, type Row } from "./figure.ts";
import { MECHANISMS } from "./mechanisms.ts";
import { LATENCY_MS, RIG_DEFAULTS } from "./rig.ts";
import { waitingRow } from "./rows/agents.ts";
import { verifyRow } from "./rows/audit.ts";
import { dayRow } from "./rows/day.ts";
import { approvalRow, chatRow, pullRow, pushesRow } from "./rows/events.ts";
import { hookRow } from "./rows/hook.ts";
import { postgresRow } from "./rows/postgres.ts";
import { idleRow, pagesRow, scaleRow, sweepRow } from "./rows/size.ts";
import { burstRow, killRow, limitsRow, neighbourRow, outageRow } from "./rows/stress.ts";

const ROWS: Record<string, Row> = {
  pull: pullRow(false),
  paced: pullRow(true),
  approval: approvalRow,
  chat: chatRow,
  pushes: pushesRow,
  burst: burstRow(true),
  connections: burstRow(false),
  neighbour: neighbourRow,
  limits: limitsRow,
  kill: killRow,
  outage: outageRow,
  idle: idleRow,
  scale: scaleRow,
  sweep: sweepRow,
  pages: pagesRow,
  verify: verifyRow,
  hook: hookRow,
  waiting: waitingRow,
  day: dayRow,
  postgres: postgresRow(1),
  replicas: postgresRow(2),
};

const program = new Command("npm run bench --")
  .description("Measures the built app against the sandbox. Exits with 1 if a target is missed.")
  .addArgument(new Argument("[rows...]", "what to measure; without any, all").choices(Object.keys(ROWS)))
  .addOption(new Option("--without <mechanism>", "take it out of the app first").choices(Object.keys(MECHANISMS)))
  .parse();
const { args } = program;

// The sandbox stops the app when this process exits, which a signal alone would skip.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
buildIfStale();
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`);
console.log(`Node ${process.versions.node}, GitHub at ${LATENCY_MS} ms a call`);

async function countMisses(appCommand?: string): Promise<number> {
  RIG_DEFAULTS.appCommand = appCommand;
  let missed = 0;
  for (const [name, row] of Object.entries(ROWS).filter(([name]) => args.length === 0 || args.includes(name))) {
    console.log(`\n${name}: ${row.title} (rate pacing ${row.pacing ? "on" : "off"})`);
    if (row.skipped) console.log(`  Not measured. ${row.skipped}`);
    const figures = row.skipped ? [] : await row.measure();
    for (const figure of figures) console.log(lineOf(figure));
    missed += figures.filter(({ target }) => target?.met === false).length;
  }
  return missed;
}

const { without } = program.opts();
const missed = await (without ? withAlteredApp(MECHANISMS[without], countMisses) : countMisses());
console.log(`\nTargets missed: ${missed}. This took ${Math.round(process.uptime())} s.`);
process.exitCode = missed > 0 ? 1 : 0;
