import { fullName, type RepoName } from "../core/repo.ts";
import { describeChange, type ProtectionChange } from "../gates/protection/changes.ts";
import { type BrokenGlass, glassIn, glassMarkerOf, isGlassMarker } from "../gates/protection/glass-marker.ts";
import { appIdOf, isMergeRuleset, isOwnRuleset } from "../gates/protection/rulesets.ts";
import type { Api } from "../github/api.ts";
import { disableRule, listEnvironments } from "../github/environment-rules.ts";
import { describeError } from "../github/errors.ts";
import { deleteRuleset, listRulesets, readRuleset, saveRuleset } from "../github/rulesets.ts";
import { plain } from "./local/print.ts";

type Removal = Extract<ProtectionChange, { id: number }>;

interface Wanted {
  /** An id or a slug. */
  app?: string;
  mergeOnly?: boolean;
  glass?: BrokenGlass;
  /** It was typed by its name, and not found by a glob. */
  isNamed: boolean;
}

interface Outcome {
  changed: boolean;
  failures: string[];
}

export async function unprotectRepo(api: Api, repo: RepoName, wanted: Wanted): Promise<Outcome> {
  const { app, mergeOnly, glass, isNamed } = wanted;
  const failures: string[] = [];
  const noteFailure = (what: string) => (error: unknown) => {
    failures.push(`Could not ${what}: ${describeError(error)}`);
    return [];
  };
  const listed = await listRulesets(api, repo);
  const own = (listed ?? []).filter(({ name }) => isOwnRuleset(name));
  const marker = own.find(({ name }) => isGlassMarker(name));
  // In an emergency the rulesets must go even if the environments cannot be read, or the reason cannot be left.
  const rules = mergeOnly ? [] : await findRules(api, repo, own, app).catch(noteFailure("read the environments"));
  const rulesets = own.filter((one) => (mergeOnly ? isMergeRuleset(one.name) : !glass || one !== marker));
  const removals = [...rules, ...rulesets.map((ruleset): Removal => ({ kind: "remove-ruleset", ...ruleset }))];
  if (removals.length === 0) {
    console.log(`${fullName(repo)} has none of the app's ${mergeOnly ? "merge rulesets" : "protections"}.`);
    if (!glass || !listed) return { changed: false, failures };
    // An earlier run may have removed them, and the reason is still wanted. But a glob also finds repos without the app.
    if (!isNamed && own.length === 0) {
      console.log("No reason was left there. If an earlier run removed them, give this repo by its name.");
      return { changed: false, failures };
    }
  }

  // The marker comes first, or a running server would repair each removal.
  if (glass) await saveRuleset(api, repo, glassMarkerOf(glass), marker?.id).catch(noteFailure("leave the reason"));
  for (const removal of removals) {
    const { kind, id } = removal;
    await (kind === "remove-rule" ? disableRule(api, repo, removal.name, id) : deleteRuleset(api, repo, id)).then(
      () => console.log(plain(`${describeChange(removal, "did")}.`)),
      noteFailure(describeChange(removal)),
    );
  }
  return { changed: true, failures };
}

/** Sets the marker's time to now. The server removes it, so that one that was down still learns the reason. */
export async function endBreak(api: Api, repo: RepoName): Promise<Outcome> {
  const marker = (await listRulesets(api, repo))?.find(({ name }) => isGlassMarker(name));
  const ruleset = marker && (await readRuleset(api, repo, marker.id));
  const glass = ruleset && glassIn(ruleset);
  if (glass)
    await saveRuleset(api, repo, glassMarkerOf({ ...glass, until: Math.min(glass.until, api.now()) }), ruleset.id);
  else console.log(`${fullName(repo)} has nothing to undo: a running server protects it.`);
  return { changed: glass !== undefined, failures: [] };
}

// Finds the app's environment rules. The app may have any name, so without `app` its id is read from its rulesets.
async function findRules(api: Api, repo: RepoName, rulesets: { id: number }[], app?: string): Promise<Removal[]> {
  const read = app ? [] : await Promise.all(rulesets.map(({ id }) => readRuleset(api, repo, id)));
  const own = app?.trim().toLowerCase() ?? appIdOf(read.filter((ruleset) => ruleset !== undefined)) ?? "kotharo";
  const removals: Removal[] = [];
  for (const { name, rules } of await listEnvironments(api, repo)) {
    for (const { id, appId, slug } of rules) {
      if ([String(appId), slug].includes(String(own))) removals.push({ kind: "remove-rule", name, id });
      else console.log(plain(`Left the rule of ${slug} on ${name}. If that app is Kotharo, add --app ${slug}.`));
    }
  }
  return removals;
}
