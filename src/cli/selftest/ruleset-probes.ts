import { branchRef, NO_SHA } from "../../core/refs.ts";
import { list } from "../../core/text.ts";
import { differences } from "../../gates/protection/differences.ts";
import { grantRulesets } from "../../gates/protection/grant-rulesets.ts";
import { bypassActorOf, type Grantee } from "../../gates/shared/grants/terms.ts";
import { at } from "../../github/address.ts";
import { findBlockingRuleset } from "../../github/blocking-rulesets.ts";
import { writeCheck } from "../../github/checks.ts";
import { describeError, isAnyRefusal, isRefusal } from "../../github/errors.ts";
import { isRuleRefusal, swapRefs } from "../../github/refs.ts";
import { writeRefByRest } from "../../github/rest-refs.ts";
import { appActor, findBypassActor, type Ruleset, readRuleset, type SavedRuleset } from "../../github/rulesets.ts";
import { Differs, mustFail, mustPass, type Probe, protectedChanges, refusalOf } from "./probe.ts";
import type { Scratch } from "./scratch.ts";

/** The merge gate's checks are all called `Kotharo / <pattern>`, so this one can stand for none of them. */
const CHECK_NAME = "Kotharo self-test";

export const rulesetsAreStored: Probe = {
  assumption: "GitHub stores the app's rulesets as sent",
  affects: "protection, which would be weaker than the app asks for",
  async run(scratch) {
    if (!scratch.target.hasRulesets)
      throw new Differs("The owner's plan has no rulesets here, so nothing can be prevented");
    const added = new Set<string>();
    for (const ruleset of scratch.appRulesets()) {
      // Switched off, since they name every branch and tag.
      const stored = await store(scratch, { ...ruleset, enforcement: "disabled" });
      for (const parameter of addedParameters(ruleset, stored)) added.add(parameter);
    }
    return added.size === 0 ? "It adds nothing" : `It adds ${list([...added], 20)}`;
  },
};

export const grantsAreStored: Probe = {
  assumption: "GitHub stores and applies a grant's bypass list and excluded patterns",
  affects: "grants and exemptions, whose holders would still be refused",
  needs: "rulesets",
  async run(scratch, { app, person, repo }) {
    const found = await findGrantees(scratch);
    const grantees = Object.values(found).filter((grantee) => grantee !== undefined);
    const covered = branchRef(`${scratch.prefix}grant/held`);
    const excluded = branchRef(`${scratch.prefix}grant/free/a/b`);
    const bypass = [appActor(app.id), ...grantees.flatMap((grantee) => bypassActorOf(grantee) ?? [])];
    // Grants open the merge, branch and tag rulesets, and GitHub may take other actors for each.
    for (const ruleset of scratch.appRulesets()) {
      await store(scratch, { ...ruleset, bypass, enforcement: "disabled" }, "bypass list");
    }
    const ids: number[] = [];
    for (const ruleset of rulesetsOfGrants(scratch, grantees)) {
      // Only the one that opens this run's branches is put in force.
      if (ruleset.exclude.includes(freePattern(scratch))) ids.push((await store(scratch, ruleset)).id);
      else await store(scratch, { ...ruleset, enforcement: "disabled" }, "bypass list");
    }
    const [id] = ids;
    if (id === undefined) throw new Error("The grants made no ruleset for their branches");
    const appliesTo = async (ref: string): Promise<boolean> => (await scratch.rulesetsOn(ref)).includes(id);
    if (!(await scratch.eventually(() => appliesTo(covered)))) throw new Differs("It does not apply the ruleset");
    if (await appliesTo(excluded)) throw new Differs("It applies the ruleset to an excluded branch");
    const seen = await person?.api.rest.repos.getRepoRuleset({ ...at(repo), ruleset_id: id });
    if (seen && seen.data.current_user_can_bypass !== "always") {
      throw new Differs(`It does not let ${person?.login} bypass a ruleset that lists them`);
    }
    const untried = Object.entries(found).flatMap(([kind, grantee]) => (grantee ? [] : [kind]));
    return untried.length > 0 ? `There was no ${list(untried, 3, "disjunction")} to try it with` : undefined;
  },
};

export const newestCheckWins: Probe = {
  assumption: "Of several check runs with one name, the newest counts",
  affects: "merges: a yes might not open one, and a revoked yes might not close it",
  needs: "rulesets",
  async run(scratch, { api, repo, app }) {
    const { base, ahead } = await scratch.commits();
    const ref = await scratch.branch("checked");
    const required_status_checks = [{ context: CHECK_NAME, integration_id: app.id }];
    const parameters = { required_status_checks, strict_required_status_checks_policy: false };
    await scratch.forbid(ref, { type: "required_status_checks", parameters });
    const push = (to: string): Promise<void> => writeRefByRest(api, repo, { ref, from: base, to }, false);

    await postChecks(scratch, ahead, ["action_required", "success"]);
    const opens = await scratch.eventually(async () => !(await refusalOf(push(ahead))));
    if (!opens) await mustPass("a commit whose newest run had passed", push(ahead));

    const revoked = await scratch.commit({ "selftest.txt": "revoked\n" }, ahead);
    await postChecks(scratch, revoked, ["success", "action_required"]);
    await mustFail("a commit whose newest run had not passed", push(revoked));
  },
};

export const otherRulesetsAreRecognised: Probe = {
  assumption: "Someone else's ruleset stops the app, and the app recognises the refusal",
  affects: 'requests that such a ruleset stops, which would be retried instead of ending as "Refused by GitHub"',
  needs: "rulesets",
  async run(scratch, { api, repo, app }) {
    await scratch.protect();
    const swap = { ref: await scratch.branch("kept"), from: (await scratch.commits()).base, to: NO_SHA };
    const name = await scratch.forbid(swap.ref, { type: "deletion" });
    const what = "a deletion that a ruleset forbids to the app";
    const bySwap = await mustFail(what, swapRefs(api, repo, [swap]));
    const byRest = await mustFail(what, writeRefByRest(api, repo, swap));
    const unknown = isAnyRefusal(bySwap) ? (isRefusal(byRest) ? undefined : byRest) : bySwap;
    if (unknown) throw new Differs(`The app takes this for a passing fault: ${describeError(unknown)}`);
    const blamed = await findBlockingRuleset(api, repo, app.id, [swap]);
    if (blamed !== name) throw new Differs(`The app blames ${blamed ? `"${blamed}"` : "no ruleset"} for it`);
    return `GitHub says${isRuleRefusal(bySwap) ? "" : ", naming no rule"}: ${describeError(bySwap)}`;
  },
};

export const peopleAreRefused: Probe = {
  assumption: "The rulesets refuse a person's pushes, force-pushes, deletions and tag moves",
  affects: "protection: this person, and any agent with their token, needs no yes",
  needs: "person",
  async run(scratch, { person, repo }) {
    if (!person) return undefined;
    const changes = await protectedChanges(scratch, "person");
    const { base, ahead } = await scratch.commits();
    // Without this, a token that cannot write would pass every test.
    const plainPush = { ref: await scratch.branch("person-plain"), from: base, to: ahead };
    const refusal = await refusalOf(writeRefByRest(person.api, repo, plainPush, false));
    if (refusal) throw new Error(`GH_TOKEN cannot make even a plain push: ${describeError(refusal)}`);
    const allowed: string[] = [];
    for (const [what, swap] of changes)
      if (!(await refusalOf(writeRefByRest(person.api, repo, swap)))) allowed.push(what);
    if (allowed.length > 0) throw new Differs(`GitHub allowed ${person.login} ${list(allowed)}`);
    return `Tried as ${person.login}`;
  },
};

/** Saves a ruleset, reads it back, and compares the two as the server does: in every part, or in `onlyPart`. */
async function store(scratch: Scratch, ruleset: Ruleset, onlyPart?: string): Promise<SavedRuleset> {
  const { api, repo } = scratch.target;
  const saved = await mustPass(`"${ruleset.name}"`, scratch.save(ruleset));
  let stored: SavedRuleset | undefined;
  await scratch.eventually(async () => {
    stored = await readRuleset(api, repo, saved.id);
    return stored !== undefined;
  });
  if (!stored) throw new Differs(`GitHub does not show "${ruleset.name}" after saving it`);
  const changed = differences({ ...ruleset, name: saved.name }, stored).filter(
    (part) => !onlyPart || part === onlyPart,
  );
  if (changed.length > 0) throw new Differs(`GitHub changed the ${list(changed)} of "${ruleset.name}"`);
  return stored;
}

function addedParameters(sent: Ruleset, stored: Ruleset): string[] {
  return stored.rules.flatMap(({ type, parameters = {} }) => {
    const known = sent.rules.find((rule) => rule.type === type)?.parameters ?? {};
    return Object.entries(parameters)
      .filter(([name]) => !(name in known))
      .map(([name, value]) => `${type}.${name} = ${JSON.stringify(value)}`);
  });
}

/** What the server would make for these grantees' grants to rewrite branches and move tags. No such ref exists. */
function rulesetsOfGrants(scratch: Scratch, grantees: Grantee[]): Ruleset[] {
  const { app } = scratch.target;
  // With the app as a grantee, there are rulesets to try even in a repo that has nobody else.
  const everyone: Grantee[] = [{ type: "app", name: app.slug, id: app.id, appId: app.id }, ...grantees];
  const globs = [`${scratch.prefix}grant/**`];
  const grants = everyone.flatMap((to, index) =>
    (["rewrite", "move-tag"] as const).map((kind) => ({
      id: `${kind} ${index}`,
      terms: { kind, globs, to, durationMs: null },
    })),
  );
  return grantRulesets({
    grants,
    longLived: [`${scratch.prefix}main-*`],
    app: appActor(app.id),
    exempt: [],
    free: (target) => (target === "heads" ? [freePattern(scratch)] : []),
  });
}

function freePattern({ prefix }: Scratch): string {
  return branchRef(`${prefix}grant/free/**/*`);
}

/** One grantee of each kind that a grant can name, where the repo has one. */
async function findGrantees({ target }: Scratch): Promise<Record<string, Grantee | undefined>> {
  const { api, repo, person } = target;
  const [user] = person
    ? [person]
    : (await api.rest.repos.listCollaborators({ ...at(repo), permission: "push", per_page: 1 })).data;
  // A personal account has no teams, and a secret team cannot bypass.
  const teams = await api.rest.teams.list({ org: repo.owner, per_page: 100 }).then(
    ({ data }) => data,
    (error: unknown) => (isRefusal(error) ? [] : Promise.reject(error)),
  );
  const team = teams.find(({ privacy }) => privacy !== "secret");
  const appId = (await findBypassActor(api, "dependabot"))?.actor_id;
  return {
    user: user && { type: "person", name: user.login, id: user.id },
    team: team && { type: "team", name: team.slug, id: team.id },
    "other app": appId ? { type: "app", name: "dependabot", id: appId, appId } : undefined,
  };
}

/** Posts runs in this order, and waits until GitHub lists them all. */
async function postChecks(
  scratch: Scratch,
  sha: string,
  conclusions: ("success" | "action_required")[],
): Promise<void> {
  const { api, repo } = scratch.target;
  const url = (await api.rest.repos.get(at(repo))).data.html_url;
  for (const conclusion of conclusions) {
    const check = { conclusion, title: "Self-test", summary: "This run gates nothing.", url, buttons: [] };
    await writeCheck(api, repo, sha, CHECK_NAME, check);
  }
  const filter = { ref: sha, check_name: CHECK_NAME, filter: "all" } as const;
  const areListed = async (): Promise<boolean> =>
    (await api.rest.checks.listForRef({ ...at(repo), ...filter })).data.total_count >= conclusions.length;
  if (!(await scratch.eventually(areListed))) throw new Error("GitHub does not list the check runs");
}
