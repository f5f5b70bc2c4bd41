import { z } from "zod";
import { digestOf } from "../../core/digest.ts";
import { code, nameOf } from "../../core/text.ts";
import { HOUR_MS, utcMinute } from "../../core/time.ts";
import type { PolicyContext } from "../../engine/context.ts";
import { REPO } from "../../engine/inputs.ts";
import type { Services } from "../../engine/services.ts";
import { enqueue, ofRepo } from "../../engine/subjects.ts";
import type { SavedRuleset } from "../../github/rulesets.ts";
import { checkpoints } from "../../store/checkpoints.ts";
import { findRepo } from "../../store/repos.ts";
import { reportProblem } from "../shared/reports/record.ts";
import type { ProtectionChange } from "./changes.ts";
import { type BrokenGlass, glassIn, isGlassMarker, LONGEST_BREAK_HOURS } from "./glass-marker.ts";
import { isMergeRuleset } from "./rulesets.ts";

/** When the app first read the marker. A break lasts at most a day from then, whatever end the marker gives. */
const firstSeen = checkpoints("repo", "glass-seen", z.object({ id: z.number(), marker: z.string(), at: z.number() }));
/** By repo id: when to put the protections back. */
const repairAt = checkpoints("app", "glass-repair", z.number());

/** Records and reports a repo's marker, once, even if its time is up. Gives it while it lasts. */
export async function readBrokenGlass(
  context: PolicyContext,
  rulesets: SavedRuleset[] = [],
): Promise<BrokenGlass | undefined> {
  const { api, repo, store } = context;
  const found = rulesets.find(({ name }) => isGlassMarker(name));
  const written = found && glassIn(found);
  if (!written) return undefined;

  const marker = digestOf([found.id, written]);
  const before = await firstSeen(repo.id).get(store.db);
  const at = before?.marker === marker ? before.at : api.now();
  const glass = { ...written, until: Math.min(written.until, at + LONGEST_BREAK_HOURS * HOUR_MS) };
  const isOver = api.now() >= glass.until;
  // Ending it early changes the marker's time, which is no news if the app has reported it before.
  if (!isOver || before?.id !== found.id) await reportProblem(context, `glass:${marker}`, describeGlass(glass));
  await firstSeen(repo.id).set(store.db, { id: found.id, marker, at });
  if (isOver) return undefined;
  await repairAt(0, repo.id).set(store.db, glass.until);
  return glass;
}

export function describeGlass({ by, reason, mergeOnly, until }: BrokenGlass): string {
  const what = mergeOnly ? "the hold on merges" : "every protection";
  return `Break glass: ${nameOf({ login: by })} lifted ${what} until ${utcMinute(until)}, because ${code(reason)}. What lands without a yes is still a breach.`;
}

/** Whether self-repair must skip this change while the glass is broken. That includes removing the marker. */
export function waitsForGlass(glass: BrokenGlass | undefined, { kind, name }: ProtectionChange): boolean {
  if (!glass) return false;
  return !glass.mergeOnly || (kind.endsWith("-ruleset") && (isGlassMarker(name) || isMergeRuleset(name)));
}

export async function repairAfterGlass({ store }: Services, now: number): Promise<void> {
  for (const [repoId, until] of await repairAt.all(store.db, 0)) {
    if (now < until) continue;
    await store.transaction(async (session) => {
      const repo = await findRepo(session.db, Number(repoId));
      if (repo) await enqueue(session, [ofRepo(REPO, repo)]);
      await repairAt(0, repoId).clear(session.db);
    });
  }
}
