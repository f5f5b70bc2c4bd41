import { plainText } from "../core/cards/plain-text.ts";
import { BadClause, matchesRepo, parseDuration, parseRepoGlobs } from "../core/clauses.ts";
import { fullName, type RepoName } from "../core/repo.ts";
import { oneLine } from "../core/text.ts";
import { HOUR_MS, MINUTE_MS, utcMinute } from "../core/time.ts";
import { type BrokenGlass, LONGEST_BREAK_HOURS, LONGEST_REASON } from "../gates/protection/glass-marker.ts";
import type { Api } from "../github/api.ts";
import { describeError } from "../github/errors.ts";
import { isRepoAdmin } from "../github/rulesets.ts";
import { tokenApi } from "../github/token.ts";
import { plain } from "./local/print.ts";
import type { UnprotectFlags } from "./unprotect.ts";
import { endBreak, unprotectRepo } from "./unprotect-repo.ts";

/** Checks every argument before it changes anything. After that, one repo's failure does not stop the rest. */
export async function unprotectRepos(typed: string[], flags: UnprotectFlags): Promise<void> {
  const { globs, lastsMs } = readArguments(typed, flags);
  const api = tokenApi();
  const repos = await findRepos(api, globs);
  const glass = flags.because === undefined ? undefined : await glassOf(api, flags, lastsMs);

  const failures: string[] = [];
  let changed = false;
  for (const repo of repos) {
    if (repos.length > 1) console.log(`${fullName(repo)}:`);
    const isNamed = globs.some((glob) => glob.toLowerCase() === fullName(repo).toLowerCase());
    const work = flags.undo ? endBreak(api, repo) : unprotectRepo(api, repo, { ...flags, glass, isNamed });
    const outcome = await work.catch((error: unknown) => ({ changed: false, failures: [describeError(error)] }));
    changed ||= outcome.changed;
    failures.push(...outcome.failures.map((failure) => `${fullName(repo)}: ${failure}`));
  }
  for (const failure of failures) console.error(plain(failure));
  if (failures.length > 0) throw new Error("Not everything was done. Run the command again.");
  if (changed) console.log(whatNext(flags, glass));
}

function readArguments(typed: string[], flags: UnprotectFlags): { globs: string[]; lastsMs: number } {
  const { because, undo, mergeOnly } = flags;
  if (undo && (because !== undefined || mergeOnly || flags.for)) throw new Error("--undo takes only the repos.");
  if (flags.for !== undefined && because === undefined) throw new Error("--for needs --because.");
  if (because !== undefined && (!oneLine(because) || because.length > LONGEST_REASON))
    throw new Error(`Give --because a reason of 1 to ${LONGEST_REASON} characters.`);
  const names = typed.map((name) => name.trim().replace(/\.git$/, ""));
  if (!names.every((name) => /^!?[\w-]+\/(?!\.+$)[^\s/]+$/.test(name)) || names.every((name) => name.startsWith("!")))
    throw new Error("Name each repo as owner/repo, such as acme/shop or 'acme/api-*'.");
  try {
    const lastsMs = parseDuration(flags.for ?? "1h");
    if (lastsMs > LONGEST_BREAK_HOURS * HOUR_MS)
      throw new Error(`--for can be ${LONGEST_BREAK_HOURS}h at most. For longer, name the repo in KOTHARO_OBSERVE.`);
    return { globs: parseRepoGlobs(names), lastsMs };
  } catch (error) {
    throw error instanceof BadClause ? new Error(`${plainText(error.message)}.`) : error;
  }
}

/** A repo that is named must be the token's to administer. A glob stands for those that are. */
async function findRepos(api: Api, globs: string[]): Promise<RepoName[]> {
  const isName = (glob: string): boolean => /^[\w-]+\/[\w.-]+$/.test(glob);
  const repos: RepoName[] = [];
  for (const [owner = "", name = ""] of globs.filter(isName).map((glob) => glob.split("/"))) {
    const isAdmin = await isRepoAdmin(api, { owner, name });
    if (isAdmin === undefined) throw new Error(`There is no repo ${owner}/${name} that this token can see.`);
    if (!isAdmin) throw new Error(`This token is no admin of ${owner}/${name}. Set GH_TOKEN to an admin's.`);
    repos.push({ owner, name });
  }
  const { rest } = api;
  const listed = globs.every(isName) ? [] : await rest.paginate(rest.repos.listForAuthenticatedUser, { per_page: 100 });
  for (const { owner, name, archived, permissions } of listed) {
    const repo = { owner: owner.login, name };
    if (archived || !matchesRepo(globs, repo)) continue;
    if (permissions?.admin) repos.push(repo);
    else console.log(`Left ${fullName(repo)} alone: this token is no admin there.`);
  }
  const wanted = repos.filter((repo) => matchesRepo(globs, repo));
  if (wanted.length === 0) throw new Error(`This token is an admin of no repo that matches ${plain(globs.join(" "))}.`);
  return [...new Map(wanted.map((repo) => [fullName(repo).toLowerCase(), repo])).values()];
}

async function glassOf(
  api: Api,
  { because = "", mergeOnly = false }: UnprotectFlags,
  lastsMs: number,
): Promise<BrokenGlass> {
  // An app's token has no user.
  const by = await api.rest.users.getAuthenticated().then(
    ({ data }) => data.login,
    () => "an unnamed admin",
  );
  return { by, reason: oneLine(because), mergeOnly, until: Math.ceil((api.now() + lastsMs) / MINUTE_MS) * MINUTE_MS };
}

function whatNext({ undo }: UnprotectFlags, glass: BrokenGlass | undefined): string {
  if (undo) return "The server puts the protections back now, or when it next starts.";
  return glass
    ? `The server puts these back at ${utcMinute(glass.until)}. To end it sooner, run this with --undo and the repos alone.`
    : "A running server puts these back. To keep them off for a while, add --because <reason>. For good, uninstall the app first.";
}
