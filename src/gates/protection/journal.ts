import { randomUUID } from "node:crypto";
import { z } from "zod";
import { Person } from "../../core/approval/person.ts";
import { digestOf } from "../../core/digest.ts";
import { code, nameOf } from "../../core/text.ts";
import { type PolicyJob, recordInLedger } from "../../engine/context.ts";
import { type SharedInput, storedInputsOf } from "../../engine/inputs.ts";
import { ownLogin } from "../../github/api.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { describeChange, type ProtectionChange } from "./changes.ts";
import type { ProtectionState } from "./state.ts";

/** An entry for the ledger. */
const PlannedEntry = z.object({ key: z.string(), detail: z.string(), actor: Person.optional() });
type PlannedEntry = z.infer<typeof PlannedEntry>;

/** The ledger entries for the changes that are about to be made, by the id of each change. */
const plannedRepairs = checkpoints("repo", "planned-repairs", z.array(z.tuple([z.string(), PlannedEntry])));

/** Something done to one of the app's rulesets. `name` is the one that the app gave it. */
const RulesetInput = z.object({
  kind: z.literal("ruleset"),
  id: z.number(),
  name: z.string(),
  action: z.enum(["created", "edited", "deleted"]),
  by: Person,
});
export type RulesetInput = z.infer<typeof RulesetInput>;

export interface Journal {
  record(change: ProtectionChange): Promise<void>;
  /** Forgets the entry of a change that GitHub refused, or that changed nothing. */
  drop(change: ProtectionChange): Promise<void>;
}

/**
 * Stores each change's ledger entry before the change is made. A write can take effect and still fail, or the app be
 * killed after it; the next run finds nothing left to change, and records the line that this one could not.
 */
export async function openJournal(
  job: PolicyJob<SharedInput>,
  changes: ProtectionChange[],
  before?: ProtectionState,
): Promise<Journal> {
  const { db } = job.store;
  const write = (line: PlannedEntry): Promise<boolean> => recordInLedger(job, db, { event: "protection", ...line });
  const planned = plannedRepairs(job.repo.id);
  const edits = await editsByOthers(job);
  const lines = new Map(changes.map((change) => [idOf(change), lineOf(change, edits, before)]));
  const keep = (): Promise<void> => (lines.size > 0 ? planned.set(db, [...lines]) : planned.clear(db));

  // Edits are recorded apart from repairs, because a ruleset may be switched off and on again before the app looks.
  for (const { key, action, name, by } of edits) {
    await write({ key: `ruleset:${key}`, actor: by, detail: `${nameOf(by)} ${action} the ruleset ${code(name)}.` });
  }
  const left = await planned.get(db);
  for (const [id, line] of left ?? []) if (!lines.has(id)) await write(line);
  if (left || lines.size > 0) await keep();

  const drop = (change: ProtectionChange): Promise<void> => {
    lines.delete(idOf(change));
    return keep();
  };
  return { drop, record: (change) => write(lines.get(idOf(change)) as PlannedEntry).then(() => drop(change)) };
}

function idOf({ kind, name }: ProtectionChange): string {
  return `${kind}:${name}`;
}

async function editsByOthers({ github, inputs }: PolicyJob<SharedInput>): Promise<(RulesetInput & { key: string })[]> {
  const edits = storedInputsOf({ inputs }, RulesetInput).map(({ key, data }) => ({ ...data, key }));
  const self = edits.length > 0 && (await ownLogin(github));
  return edits.filter(({ by }) => by.login !== self);
}

function lineOf(change: ProtectionChange, edits: RulesetInput[], before?: ProtectionState): PlannedEntry {
  const key = `protection:${randomUUID()}`;
  const name = code(change.name);
  if (change.kind === "save-ruleset") {
    const installed = before?.rulesets[change.name];
    if (installed?.wanted === digestOf(change.wanted)) {
      const actor = edits.findLast(({ id }) => id === installed.id)?.by;
      const cause = `${actor ? nameOf(actor) : "someone"} had ${change.found ? "changed" : "deleted"}`;
      return { key, actor, detail: `Put back the ruleset ${name}, which ${cause}.` };
    }
  } else if (["enable-rule", "stop-bypass"].includes(change.kind) && before?.environments.includes(change.name)) {
    const what = change.kind === "enable-rule" ? "the protection rule" : "the ban on admin bypass";
    return { key, detail: `Put back ${what} on the environment ${name}. GitHub does not say who removed it.` };
  }
  return { key, detail: `${describeChange(change, "did")}.` };
}
