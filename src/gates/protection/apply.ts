import type { RepoContext } from "../../engine/context.ts";
import { disableRule, enableRule, planLacksRules, stopAdminBypass } from "../../github/environment-rules.ts";
import { describeError, needsUpgrade, statusOf, tolerate } from "../../github/errors.ts";
import { deleteRuleset, type Ruleset, type SavedRuleset, saveRuleset } from "../../github/rulesets.ts";
import type { ProtectionChange } from "./changes.ts";
import { keepOnlyExempt } from "./exempt.ts";
import type { WantedRuleset } from "./grant-rulesets.ts";

export type ChangeOutcome =
  | { kind: "done"; ruleset?: { wanted: Ruleset; stored: SavedRuleset } }
  | { kind: "not-in-plan" }
  | { kind: "refused"; why: string };

/** Throws if a retry may help. A permanent refusal is returned as an outcome, to be reported. */
export async function applyChange(context: RepoContext, change: ProtectionChange): Promise<ChangeOutcome> {
  try {
    return await write(context, change);
  } catch (error) {
    const why = describeError(error);
    const isRule = change.kind === "enable-rule";
    if (needsUpgrade(error) || (isRule && (planLacksRules(error) || statusOf(error) === 404))) {
      return { kind: "not-in-plan" };
    }
    if (statusOf(error) === 422 || /not accessible by integration/i.test(why)) return { kind: "refused", why };
    throw error;
  }
}

async function write(context: RepoContext, change: ProtectionChange): Promise<ChangeOutcome> {
  const { api, repo } = context;
  switch (change.kind) {
    case "save-ruleset":
      return { kind: "done", ruleset: await saveWithActors(context, change.wanted, change.found?.id) };
    case "remove-ruleset":
      await deleteRuleset(api, repo, change.id);
      break;
    case "enable-rule":
      await enableRule(api, repo, change.name, context.config.appId);
      break;
    case "stop-bypass":
      await stopAdminBypass(api, repo, change.name);
      break;
    case "remove-rule":
      await disableRule(api, repo, change.name, change.id);
  }
  return { kind: "done" };
}

// GitHub refuses a whole ruleset for one bypass actor that it will not take, such as an app that the owner has not
// installed, and does not say which. The ruleset matters more than the exemption, so they are added one at a time.
async function saveWithActors(
  { api, repo, store }: RepoContext,
  all: WantedRuleset,
  id?: number,
): Promise<{ wanted: Ruleset; stored: SavedRuleset }> {
  if (all.grants) return { wanted: all, stored: await saveRuleset(api, repo, all, id) };
  const attempt = (ruleset: Ruleset, rulesetId?: number): Promise<SavedRuleset | undefined> =>
    tolerate(saveRuleset(api, repo, ruleset, rulesetId), [422]);
  const whole = await (all.bypass.length > 1 ? attempt(all, id) : saveRuleset(api, repo, all, id));
  if (whole) return { wanted: all, stored: whole };

  let wanted = { ...all, bypass: all.bypass.slice(0, 1) };
  let stored = await saveRuleset(api, repo, wanted, id);
  for (const actor of all.bypass.slice(1)) {
    const wider = { ...wanted, bypass: [...wanted.bypass, actor] };
    const taken = await attempt(wider, stored.id);
    if (taken) [wanted, stored] = [wider, taken];
  }
  await keepOnlyExempt(store.db, repo, wanted.bypass.slice(1));
  return { wanted, stored };
}
