import { plainText } from "../../core/cards/plain-text.ts";
import type { Config } from "../../core/config.ts";
import { PROFILE_PATH } from "../../core/policy/files.ts";
import { selects } from "../../core/policy/match.ts";
import type { SettingsFile } from "../../core/policy/policy.ts";
import { resolvePolicy } from "../../core/policy/resolve.ts";
import { fullName, type Repo } from "../../core/repo.ts";
import { count, list } from "../../core/text.ts";
import { isObserved } from "../../engine/context.ts";
import { currentSettings, profileRepoOf, rememberedPolicy, withGrantedBranches } from "../../engine/policy/load.ts";
import { grantLine, listGrants } from "../../gates/grants/list.ts";
import { describeGlass, waitsForGlass } from "../../gates/protection/break-glass.ts";
import { describeChange, environmentChanges, matchRulesets, rulesetChanges } from "../../gates/protection/changes.ts";
import { withoutPullRequests } from "../../gates/protection/enforcement.ts";
import { storedExemptions } from "../../gates/protection/exempt.ts";
import { glassIn } from "../../gates/protection/glass-marker.ts";
import { protectionState } from "../../gates/protection/state.ts";
import { surveyRepo } from "../../gates/protection/survey.ts";
import { configInForce, exemptNames } from "../../gates/shared/exemptions.ts";
import { describeFreeze, findFreeze } from "../../gates/shared/freezes.ts";
import { grantsInForce } from "../../gates/shared/grants/in-force.ts";
import type { Api, GitHub } from "../../github/api.ts";
import { describeError } from "../../github/errors.ts";
import { type InstallationAccess, listRepos } from "../../github/installations.ts";
import { readProfile } from "../../github/profile.ts";
import { type BypassActor, findBypassActor } from "../../github/rulesets.ts";
import type { Db } from "../../store/store.ts";
import { forPerson, lacking, neededGrant } from "./grant.ts";
import type { Report } from "./report.ts";
import { checkRollout } from "./rollout.ts";

export interface Checkup {
  report: Report;
  config: Config;
  github: GitHub;
  /** Missing before the server's first start. */
  db?: Db;
  only: string[];
}

/** Gives how many repos it looked at. `appLacks` has been reported already. */
export async function checkInstallation(
  checkup: Checkup,
  installation: InstallationAccess,
  appLacks: string[],
): Promise<number> {
  const { report, github, only } = checkup;
  const { id, account } = installation;
  if (installation.suspended) {
    report.say("problem", `${account} has suspended the app, so nothing there can be approved. Unsuspend it.`);
    return 0;
  }
  const needed = installation.personal ? forPerson(neededGrant()) : neededGrant();
  const lacks = lacking(needed, installation).filter((lack) => !appLacks.includes(lack));
  if (lacks.length > 0) report.say("problem", `${account} has not granted ${list(lacks, 50)}. An owner must accept.`);

  const api = await github.asInstallation(id, "live");
  const all = (await listRepos(api, id)).filter(({ active }) => active);
  report.say("ok", `${account}: installed on ${count(all.length, "repo")}`);
  const repos = all.filter((repo) => only.length === 0 || selects(only, [repo.name, fullName(repo)]));
  if (!repos[0]) return 0;
  await checkProfile(checkup, api, repos[0], installation.allRepos);
  const exempt = await checkExempt(checkup, api, repos[0]);
  for (const repo of repos) await report.step(fullName(repo), () => checkRepo(checkup, api, repo, exempt));
  await report.step(`Roll-out in ${account}`, () => checkRollout(checkup, api, repos));
  return repos.length;
}

async function checkProfile({ report, config }: Checkup, api: Api, repo: Repo, allRepos: boolean): Promise<void> {
  const home = profileRepoOf(config, repo);
  const profile = await readProfile(api, home);
  const label = `Team profile ${fullName(home)}/${PROFILE_PATH}`;
  if (profile) report.say("ok", `${label}: ${profile.kind === "absent" ? "there is none" : "read"}`);
  else if (allRepos && !config.profileRepo.includes("/")) report.say("ok", `${label}: there is no such repo`);
  else report.say("note", `${label} cannot be read. If it exists, add its repo to the app's installation.`);
}

async function checkExempt({ report, config, db }: Checkup, api: Api, repo: Repo): Promise<BypassActor[]> {
  const names = exemptNames(config, repo.owner);
  const stored = db && (await storedExemptions(db, repo, names));
  const actors: BypassActor[] = [];
  for (const name of names) {
    const actor = await findBypassActor(api, name);
    const isRefused = stored?.some((one) => one.name === name && !one.actor);
    const why = actor
      ? "GitHub refused it, as it does an app that is not installed. Once it is, comment `/kotharo recheck`"
      : "no such app or team exists, or it is a private app, which has to be named by its App ID too";
    if (actor && !isRefused) actors.push(actor);
    else report.say("note", `KOTHARO_EXEMPT names ${name}, which has no exemption in ${repo.owner}: ${why}.`);
  }
  return actors;
}

async function checkRepo({ report, config, db }: Checkup, api: Api, known: Repo, exempt: BypassActor[]): Promise<void> {
  const { repo, files, profile } = await currentSettings({ api, config, repo: known });
  const name = fullName(repo);
  const team: SettingsFile[] = profile ? [{ layer: "team", file: PROFILE_PATH, content: profile }] : [];
  const fresh = resolvePolicy([...files, ...team]);
  const errors = fresh.problems.filter(({ severity }) => severity === "error");
  for (const { file, line, message } of errors) report.say("problem", `${name}: ${file}:${line}: ${message}`);
  // In place of a file that is broken or out of reach, the server goes by the last valid one.
  const policy =
    (db && (errors.length > 0 || !profile) && (await rememberedPolicy(db, repo))) ||
    (db ? await withGrantedBranches(db, repo, fresh) : fresh);
  const listed = db ? await listGrants(db, { repo, policy }, api.now()) : [];
  for (const one of listed) report.say("note", `${name}: the grant ${plainText(grantLine(one))}`);
  const grants = db && (await grantsInForce(db, { repo, policy }, api.now()));

  const before = db && (await protectionState(repo.id).get(db));
  const survey = await surveyRepo(api, repo, policy, before);
  const freeze = db && (await findFreeze(db, repo.id));
  if (freeze) report.say("note", `${name}: frozen. ${describeFreeze(freeze)}.`);
  const inForce = { config: await configInForce(db, config, repo.id), exempt: freeze ? [] : exempt };
  const aim = { ...inForce, appId: config.appId, observed: isObserved({ config, repo }), grants };
  const changes = [
    ...rulesetChanges(matchRulesets(aim, survey, before?.rulesets), survey),
    ...environmentChanges(aim, survey.environments),
  ];
  const glass = survey.rulesets?.map(glassIn).find((one) => one && api.now() < one.until);
  if (glass) report.say("problem", `${name}: ${describeGlass(glass)}`);
  for (const change of changes.filter((one) => !waitsForGlass(glass, one)))
    report.say("change", `${name}: would ${describeChange(change)}`);
  for (const error of survey.failures) report.say("problem", `${name}: ${describeError(error)}`);
  const advice = withoutPullRequests(survey.placeToAsk, repo.defaultBranch);
  if (advice) report.say("note", `${name}: ${advice}`);
  if (aim.observed) report.say("note", `${name}: observed, as KOTHARO_OBSERVE names it`);
  else if (!survey.rulesets) report.say("note", `${name}: detect-only, as its GitHub plan has no rulesets`);
  else if (changes.length + survey.failures.length === 0 && survey.placeToAsk !== "nowhere")
    report.say("ok", `${name}: enforced, at the level ${policy.level.value}`);
}
