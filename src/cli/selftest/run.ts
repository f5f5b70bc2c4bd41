import { branchRef, NO_SHA, tagRef } from "../../core/refs.ts";
import { fullName } from "../../core/repo.ts";
import { count } from "../../core/text.ts";
import { findBlockingRuleset } from "../../github/blocking-rulesets.ts";
import { describeError } from "../../github/errors.ts";
import type { Environment } from "../../service/environment.ts";
import { parseRepoName } from "../repo-name.ts";
import { connect } from "./connect.ts";
import { findLeftovers, type Leftovers, namesOf, removeLeftovers } from "./leftovers.ts";
import { Differs, type Probe } from "./probe.ts";
import * as refs from "./ref-probes.ts";
import * as rulesets from "./ruleset-probes.ts";
import { Scratch } from "./scratch.ts";

export const PROBES: Probe[] = [
  rulesets.rulesetsAreStored,
  rulesets.grantsAreStored,
  refs.swapsBypass,
  refs.swapsWorkflows,
  refs.swapsCompare,
  refs.restBypasses,
  rulesets.otherRulesetsAreRecognised,
  refs.backupsComeBack,
  refs.annotatedTagsComeBack,
  rulesets.newestCheckWins,
  refs.readsKeepUp,
  refs.activityNamesApp,
  rulesets.peopleAreRefused,
];

export interface SelftestOptions {
  env: Environment;
  print(line: string): void;
  /** Called once the plan is printed, before anything is written. */
  confirm(): Promise<boolean>;
  /** Stops the probes. Tidying up goes on. */
  signal: AbortSignal;
  /** How long a read may lag behind a write. */
  patienceMs: number;
}

interface Finding {
  kind: "ok" | "differs" | "skipped" | "error";
  details: string[];
}

const LABEL_WIDTH = 9;

/** Gives the exit code: 0 if all that was tried is as assumed, 2 if something differs, 1 if the run is incomplete. */
export async function selftest(name: string, options: SelftestOptions): Promise<number> {
  const { env, print, signal, patienceMs } = options;
  const target = await connect(parseRepoName(name), env);
  const scratch = new Scratch(target, patienceMs, signal);
  await demandRemovable(scratch);
  const earlier = await findLeftovers(target);
  for (const line of planOf(scratch, earlier)) print(line);
  if (!(await options.confirm())) {
    print("Nothing was changed.");
    return 1;
  }

  const counts = { ok: 0, differs: 0, skipped: 0, error: 0 };
  let left: string[];
  try {
    // First, since a repo holds only so many rulesets.
    await removeLeftovers(target, earlier, patienceMs);
    for (const probe of PROBES) {
      if (signal.aborted) break;
      const { kind, details } = await tryProbe(probe, scratch);
      if (signal.aborted) break;
      counts[kind]++;
      print(kind.padEnd(LABEL_WIDTH) + probe.assumption);
      for (const detail of details) print(" ".repeat(LABEL_WIDTH) + detail.replace(/\.?$/, "."));
    }
  } finally {
    left = await tidyUp(scratch, earlier);
  }

  print("");
  const tally = `${counts.ok} ok, ${counts.differs} different, ${counts.skipped} skipped, ${count(counts.error, "error")}.`;
  print(signal.aborted ? `Interrupted after ${tally}` : tally);
  for (const what of left) print("left".padEnd(LABEL_WIDTH) + what);
  print(left.length === 0 ? "Its refs and rulesets are removed." : "Run the self-test again to remove what is left.");
  if (signal.aborted || counts.error > 0 || left.length > 0) return 1;
  return counts.differs > 0 ? 2 : 0;
}

async function demandRemovable({ target: { api, repo, app }, prefix }: Scratch): Promise<void> {
  const deletions = [branchRef, tagRef].map((refOf) => ({ ref: refOf(`${prefix}any`), from: "any", to: NO_SHA }));
  const blocking = await findBlockingRuleset(api, repo, app.id, deletions);
  if (!blocking) return;
  throw new Error(
    `The ruleset "${blocking}" would keep the self-test from deleting its own refs. Let ${app.slug} bypass it, or use another repo.`,
  );
}

function planOf({ target: { repo, app, person }, prefix, id }: Scratch, earlier: Leftovers): string[] {
  const leftovers = namesOf(earlier);
  return [
    `This tries ${count(PROBES.length, "assumption")} about GitHub in ${fullName(repo)}, as the app ${app.slug}. It will:`,
    `  - make, move and delete branches, tags and other refs under ${prefix}`,
    `  - add rulesets that are in force on those refs only, named "kotharo selftest ${id}: …"`,
    "  - make a few commits of its own, one with a workflow file that never runs, and post check runs on them",
    ...(person ? [`  - try to change those refs as ${person.login}, with GH_TOKEN`] : []),
    "  - remove those refs and rulesets again",
    ...(leftovers.length > 0
      ? ["  - remove what another run has left, which spoils that run if it is still going:"]
      : []),
    ...leftovers.map((name) => `      ${name}`),
    "Webhooks and the repo's activity will show all this, so use a scratch repo.",
    "",
  ];
}

async function tryProbe({ needs, run, affects }: Probe, scratch: Scratch): Promise<Finding> {
  const { hasRulesets, person } = scratch.target;
  if (needs && !hasRulesets) return { kind: "skipped", details: ["It needs rulesets"] };
  if (needs === "person" && !person)
    return { kind: "skipped", details: ["Set GH_TOKEN to a person's token to try it"] };
  try {
    const remark = await run(scratch, scratch.target);
    return { kind: "ok", details: remark ? [remark] : [] };
  } catch (error) {
    if (error instanceof Differs) return { kind: "differs", details: [error.message, `This affects ${affects}`] };
    return { kind: "error", details: [`It could not be tried: ${describeError(error)}`] };
  }
}

/** Removes what the run noted making and what GitHub lists, since either can miss something. Gives what is left. */
async function tidyUp({ target, made, id, patienceMs }: Scratch, earlier: Leftovers): Promise<string[]> {
  const unlisted: string[] = [];
  const listed = await findLeftovers(target).catch((error: unknown) => {
    unlisted.push(`perhaps more, since the repo could not be listed: ${describeError(error)}`);
    return earlier;
  });
  // A run that started after this one is left alone.
  const isDue = (name: string): boolean => name.includes(id) || namesOf(earlier).some((one) => one.includes(name));
  const due = {
    refs: new Set([...made.refs, ...[...listed.refs].filter(isDue)]),
    rulesets: new Map([...made.rulesets, ...[...listed.rulesets].filter(([, name]) => isDue(name))]),
  };
  return [...(await removeLeftovers(target, due, patienceMs)), ...unlisted];
}
