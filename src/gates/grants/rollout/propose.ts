import type { Person } from "../../../core/approval/person.ts";
import { matchesRepo } from "../../../core/clauses.ts";
import type { Config } from "../../../core/config.ts";
import { groupBy } from "../../../core/lists.ts";
import type { GrantKindName } from "../../../core/policy/actions.ts";
import type { Repo } from "../../../core/repo.ts";
import { DAY_MS } from "../../../core/time.ts";
import { longestDays } from "../../shared/grants/in-force.ts";
import { KINDS } from "../../shared/grants/kinds/index.ts";
import { type GrantTerms, liftedPatterns, type RepoAndPolicy } from "../../shared/grants/terms.ts";
import type { Tally } from "../../shared/observations.ts";
import { whyNotGrantable } from "../limits.ts";
import { familyOf, globFor, MANY, MOST_GLOBS, pathGlobsFor, repoGlobsFor } from "./globs.ts";
import type { ObservedRepo, WhyLeft } from "./grantable.ts";
import { covers, granteeOf, grantKindOf, whyNotProposed, whyUngrantable } from "./grantable.ts";

/** What is known of one owner's repos. */
export interface Evidence {
  config: Config;
  seen: RepoTally[];
  /** The names of all the owner's repos, in the two modes. */
  names: { observed: string[]; enforced: string[] };
  /** The team profile's repo, if grants with `in` can be asked there. */
  profile?: RepoAndPolicy;
}

export interface RepoTally extends Tally {
  where: ObservedRepo;
}

export interface ProposedGrant {
  /** Where it is asked. */
  home: Repo;
  terms: GrantTerms;
  seen: RepoTally[];
}

/** Each observation is in exactly one of these. */
export interface Plan {
  /** Those that cover the most come first. */
  proposals: ProposedGrant[];
  granted: RepoTally[];
  left: Map<WhyLeft, RepoTally[]>;
}

interface GrantCandidate {
  seen: RepoTally;
  kind: GrantKindName;
  by: Person;
  /** An app's id, or one word for all people. */
  who: number | "people";
}

/** A candidate whose family of names came up often enough. */
interface Routine extends GrantCandidate {
  glob: string;
}

/** How often something must have happened, in all the repos together, for a grant to be proposed. */
const ROUTINE_FROM = 2;

export function planGrants(evidence: Evidence): Plan {
  const granted: RepoTally[] = [];
  const whyLeft = new Map<RepoTally, WhyLeft>();
  const candidates: GrantCandidate[] = [];
  for (const seen of evidence.seen) {
    const { where, by } = seen;
    const kind = grantKindOf(seen);
    const never = whyUngrantable(where, seen);
    if (!never && where.inForce.some((terms) => covers(terms, where, seen))) {
      granted.push(seen);
      continue;
    }
    const why = never ?? (kind && whyNotProposed(where, kind, seen));
    whyLeft.set(seen, why ?? "rare");
    if (!why && kind && by) candidates.push({ seen, kind, by, who: by.bot && kind !== "deploy" ? by.id : "people" });
  }

  // Paths differ from branch to branch, so a grant with paths names one branch.
  const groups = groupBy(routinesAmong(candidates), ({ kind, who, glob }) =>
    [kind, who, KINDS[kind].takesPaths && glob].join(" "),
  );
  const proposals: ProposedGrant[] = [];
  for (const part of [...groups.values()].flatMap((group) => divide(evidence, group))) {
    const terms = termsFor(part);
    const isRefused = terms && whyNotGrantable({ ...part.home, config: evidence.config }, terms);
    const all = part.routines.map(({ seen }) => seen);
    if (!terms || isRefused) {
      for (const seen of all) whyLeft.set(seen, terms ? "forbidden" : "wide");
      continue;
    }
    const seen = all.filter((one) => covers(terms, one.where, one));
    for (const one of seen) whyLeft.delete(one);
    if (seen.length > 0) proposals.push({ home: part.home.repo, terms, seen });
  }
  proposals.sort((one, other) => timesOf(other.seen) - timesOf(one.seen));
  return { proposals, granted, left: groupBy(whyLeft.keys(), (seen) => whyLeft.get(seen) ?? "rare") };
}

export function timesOf(seen: Tally[]): number {
  return seen.reduce((sum, { count }) => sum + count, 0);
}

function routinesAmong(candidates: GrantCandidate[]): Routine[] {
  const families = groupBy(candidates, ({ kind, who, seen }) =>
    [kind, who, familyOf(kind, seen.name, who !== "people")].join(" "),
  );
  return [...families.values()].flatMap((family) => {
    const seen = family.map((one) => one.seen);
    const [{ kind, who }] = family;
    const names = seen.map(({ name }) => name);
    const glob = globFor(kind, names, who !== "people");
    // Making long-lived branches short-lived is an admin's own decision.
    const lifts = liftedPatterns({ kind, globs: [glob], to: { type: "anyone" }, durationMs: null }).length > 0;
    return timesOf(seen) < ROUTINE_FROM || lifts ? [] : family.map((one) => ({ ...one, glob }));
  });
}

/** What one grant is to cover. */
interface GrantDraft {
  home: RepoAndPolicy;
  repos?: string[];
  routines: Routine[];
}

/** One part for a routine that many repos share, and otherwise one for each repo. */
function divide({ profile, names }: Evidence, group: Routine[]): GrantDraft[] {
  const shared = group.filter(({ kind, seen }) => !seen.where.barredKinds.includes(kind));
  const wanted = [...new Set(shared.map(({ seen }) => seen.where.repo.name))];
  // A person is looked up in the repo where the grant is asked, and may have no access to the profile's.
  const spans = profile && wanted.length >= MANY && granteeFor(shared).type !== "person";
  const rest = new Set(group);
  const parts: GrantDraft[] = [];
  for (const repos of spans ? repoGlobsFor(wanted, names.observed, names.enforced) : []) {
    const named = new Set(wanted.filter((name) => matchesRepo(repos, { owner: "", name })));
    const routines = shared.filter((one) => named.has(one.seen.where.repo.name) && rest.delete(one));
    if (spans && routines.length > 0) parts.push({ home: profile, repos, routines });
  }
  const byRepo = groupBy(rest, ({ seen }) => seen.where);
  return [...parts, ...[...byRepo].map(([home, routines]) => ({ home, routines }))];
}

/** Undefined if its paths cannot be named. */
function termsFor({ home, repos, routines }: GrantDraft): GrantTerms | undefined {
  const [{ kind, who }] = routines as [Routine];
  const paths = KINDS[kind].takesPaths ? pathGlobsFor(routines.flatMap(({ seen }) => seen.paths ?? [])) : undefined;
  if (KINDS[kind].takesPaths && !paths?.length) return undefined;
  const commonest = [...groupBy(routines, ({ glob }) => glob)].sort(([, a], [, b]) => b.length - a.length);
  const isEveryBranch = commonest.length > MOST_GLOBS && kind === "rewrite" && who === "people";
  const globs = isEveryBranch ? ["**"] : commonest.slice(0, MOST_GLOBS).map(([glob]) => glob);
  const terms = { kind, globs: globs.sort(), to: granteeFor(routines), durationMs: null, repos, paths };
  const days = longestDays(terms, home.policy)?.value;
  return { ...terms, durationMs: days ? days * DAY_MS : null };
}

function granteeFor([first, ...others]: Routine[]): GrantTerms["to"] {
  const isOne = first && KINDS[first.kind].goesTo !== "anyone" && others.every(({ by }) => by.id === first.by.id);
  return isOne ? granteeOf(first.by) : { type: "anyone" };
}
