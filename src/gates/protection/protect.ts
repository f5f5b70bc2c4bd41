import { digestOf } from "../../core/digest.ts";
import { runAllThenThrow } from "../../core/failures.ts";
import { code } from "../../core/text.ts";
import { isObserved, type PolicyJob } from "../../engine/context.ts";
import type { SharedInput } from "../../engine/inputs.ts";
import { describeError, isRefusal } from "../../github/errors.ts";
import { saveFailedRepair } from "../../store/enforcement.ts";
import { configInForce, exemptNames, isExemptEnvironment } from "../shared/exemptions.ts";
import type { Grant } from "../shared/grants/terms.ts";
import { applyChange } from "./apply.ts";
import { describeGlass, readBrokenGlass, waitsForGlass } from "./break-glass.ts";
import { describeChange, environmentChanges, matchRulesets, type ProtectionChange, rulesetChanges } from "./changes.ts";
import { differences } from "./differences.ts";
import type { Shortfalls } from "./enforcement.ts";
import { type Exemption, refreshExemptions, storedExemptions } from "./exempt.ts";
import { openJournal } from "./journal.ts";
import { refuseNewestGrant, SafeOrder } from "./safe-order.ts";
import type { InstalledRuleset, ProtectionState } from "./state.ts";
import type { Survey } from "./survey.ts";

export interface Protected extends Shortfalls, Pick<ProtectionState, "rulesets" | "environments" | "notExempt"> {
  failures: unknown[];
  /** Whether a ruleset was written, so that the survey is out of date. */
  wrote: boolean;
}

/** Installs, repairs or removes the app's rulesets and environment rules. One that fails does not stop the rest. */
export async function protect(
  job: PolicyJob<SharedInput>,
  survey: Survey,
  grants: Grant[],
  before?: ProtectionState,
): Promise<Protected> {
  const { repo, store } = job;
  const config = await configInForce(store.db, job.config, repo.id);
  const observed = isObserved(job);
  const failures = [...survey.failures];
  const names = observed || !survey.rulesets ? [] : exemptNames(config, repo.owner);
  if (names.length > 0) await refreshExemptions(job).catch((error: unknown) => failures.push(error));
  const exemptions = async (): Promise<Exemption[]> => (await storedExemptions(store.db, repo, names)) ?? [];
  const actors = (await exemptions()).flatMap(({ actor }) => actor ?? []);
  const aim = { config, appId: config.appId, observed, exempt: actors };
  const matches = matchRulesets({ ...aim, grants }, survey, before?.rulesets);

  const rulesets: Record<string, InstalledRuleset> = {};
  for (const { wanted, found } of matches) {
    const kept = before?.rulesets[wanted.name];
    const isRight = found && differences(wanted, found).length === 0;
    const installed = isRight ? { id: found.id, wanted: digestOf(wanted) } : kept;
    if (installed) rulesets[wanted.name] = installed;
  }
  const glass = await readBrokenGlass(job, survey.rulesets);
  const changes = [...rulesetChanges(matches, survey), ...environmentChanges(aim, survey.environments)].filter(
    (change) => !wouldLoop(change, rulesets) && !waitsForGlass(glass, change),
  );

  const problems = failures.filter(isRefusal).map((error) => `GitHub refuses a read: ${code(describeError(error))}.`);
  if (glass) problems.unshift(describeGlass(glass));
  const { placeToAsk } = survey;
  const result = { observed, noRulesets: !survey.rulesets, placeToAsk, unheld: [] as string[], problems };
  const journal = await openJournal(job, changes, before);
  let wrote = false;
  const order = new SafeOrder(matchRulesets(aim, survey));
  await runAllThenThrow(changes, async (planned) => {
    const change = order.begin(planned);
    if (!change) return journal.drop(planned);
    // If the app could not become the environment's protection rule, leave its admin bypass alone.
    if (change.kind === "stop-bypass" && result.unheld.includes(change.name)) return journal.drop(change);
    const outcome = await applyChange(job, change).catch(async (error: unknown) => {
      await saveFailedRepair(store.db, repo, `${couldNot(change, describeError(error))} It keeps trying.`);
      throw error;
    });
    const isRuleset = change.kind.endsWith("-ruleset");
    if (outcome.kind !== "done") {
      if (change.kind === "enable-rule") result.unheld.push(change.name);
      if (outcome.kind === "not-in-plan") result.noRulesets ||= isRuleset;
      else if ("wanted" in change && change.wanted.grants)
        await refuseNewestGrant(job, grants, change.wanted, outcome.why);
      else result.problems.push(couldNot(change, outcome.why));
      return journal.drop(change);
    }
    order.worked(change);
    wrote ||= isRuleset;
    if (!outcome.ruleset) return journal.record(change);

    const { wanted, stored } = outcome.ruleset;
    const storedAs = differences(wanted, stored).length > 0 ? digestOf(stored) : undefined;
    rulesets[change.name] = { id: stored.id, wanted: digestOf(wanted), storedAs };
    const isAsBefore = "found" in change && change.found && differences(wanted, change.found).length === 0;
    return isAsBefore ? journal.drop(change) : journal.record(change);
  });

  for (const [name, { storedAs }] of Object.entries(rulesets)) {
    if (storedAs) result.problems.push(`GitHub did not store the ruleset ${code(name)} as the app wrote it.`);
  }
  const environments = (survey.environments?.map(({ name }) => name) ?? before?.environments ?? []).filter(
    (name) => !observed && !isExemptEnvironment(config, name) && !result.unheld.includes(name),
  );
  const exempt = (await exemptions()).filter(({ actor }) => actor).map(({ name }) => name);
  const notExempt = names.filter((name) => !exempt.includes(name));
  return { ...result, rulesets, environments, notExempt, wrote, failures };
}

function couldNot(change: ProtectionChange, why: string): string {
  return `The app could not ${describeChange(change)}: ${code(why)}.`;
}

/** True if we sent this ruleset before and GitHub stored it differently. Sending it again would loop. */
function wouldLoop(change: ProtectionChange, rulesets: Record<string, InstalledRuleset>): boolean {
  if (change.kind !== "save-ruleset" || !change.found) return false;
  const installed = rulesets[change.name];
  return installed?.wanted === digestOf(change.wanted) && installed.storedAs === digestOf(change.found);
}
