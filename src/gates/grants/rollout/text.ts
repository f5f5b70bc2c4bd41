import { groupBy } from "../../../core/lists.ts";
import { fullName } from "../../../core/repo.ts";
import { code, count, list, nameOf } from "../../../core/text.ts";
import { DAY_MS } from "../../../core/time.ts";
import { KINDS } from "../../shared/grants/kinds/index.ts";
import type { GrantTerms } from "../../shared/grants/terms.ts";
import type { Observation } from "../../shared/observations.ts";
import { GITHUB_ACTIONS } from "../grantee.ts";
import { grantWords } from "../words.ts";
import { ADVICE_BY_REASON, type WhyLeft } from "./grantable.ts";
import { type RepoTally, timesOf } from "./propose.ts";
import { OBSERVED_DAYS, type Rollout } from "./read.ts";

// The words that the web page and `kotharo doctor` share. All but `proposalWords` give Markdown.

const DID: Record<Observation["kind"], string> = {
  "force-push": "force-pushed",
  "delete-branch": "deleted",
  "move-tag": "moved the tag",
  "delete-tag": "deleted the tag",
  push: "pushed straight to",
  merge: "had a pull request merged into",
  deploy: "deployed to",
};

const MOST_LINES = 8;

export const PROFILE_ADVICE =
  "One grant can cover many repos, but only an admin of the team profile's repo can give it, and Kotharo must be installed there. Until then, each repo gets its own.";

export function headline({ repos, proposals, granted, left }: Rollout): string {
  const proposed = timesOf(proposals.flatMap(({ seen }) => seen));
  const [already, rest] = [timesOf(granted), timesOf([...left.values()].flat())];
  const where = `in ${count(repos.length, "observed repo")} in the last ${OBSERVED_DAYS} days`;
  const all = proposed + already + rest;
  if (all === 0) return `Nothing would have been held ${where}.`;
  const parts = [
    `${count(all, "action")} would have been held ${where}.`,
    already > 0 && `Grants in force cover ${already}.`,
    proposed > 0 && `${count(proposals.length, "proposed grant")} would cover ${proposed}.`,
    `That leaves ${rest || "none"}.`,
  ];
  return parts.filter(Boolean).join(" ");
}

/** A line for each actor and kind of deed, the commonest first. */
export function deedLines(seen: RepoTally[]): string[] {
  const groups = [...groupBy(seen, ({ by, kind }) => `${by?.id} ${kind}`).values()];
  groups.sort((one, other) => timesOf(other) - timesOf(one));
  const named = (texts: string[]): string => {
    const spans = [...new Set(texts)].map((text) => code(text, 80));
    return list(spans, 3);
  };
  const lines = groups.slice(0, MOST_LINES).map((group) => {
    const [{ by, kind }] = group;
    const [names, repos] = [group.map(({ name }) => name), group.map(({ where }) => fullName(where.repo))];
    return `${by ? nameOf(by) : "Someone"} ${DID[kind]} ${named(names)}: ${count(timesOf(group), "time")}, in ${named(repos)}`;
  });
  const others = timesOf(groups.slice(MOST_LINES).flat());
  return others > 0 ? [...lines, `and ${count(others, "more action")}`] : lines;
}

/** What no grant covers, the most pressing first. */
export function leftOver({ left }: Rollout): { advice: string; lines: string[] }[] {
  return (Object.keys(ADVICE_BY_REASON) as WhyLeft[]).flatMap((why) => {
    const seen = left.get(why);
    return seen ? [{ advice: ADVICE_BY_REASON[why], lines: deedLines(seen) }] : [];
  });
}

/** What stays held under a proposal, and what GitHub cannot limit. */
export function proposalNotes(terms: GrantTerms): string[] {
  // App IDs are looked up on accepting, and every app but GitHub Actions then has one.
  const to = terms.to.type === "app" && terms.to.name !== GITHUB_ACTIONS ? { ...terms.to, appId: 0 } : terms.to;
  const takesNewRepos = terms.repos?.some((glob) => glob.includes("*"));
  return [
    ...KINDS[terms.kind].notes({ ...terms, to }),
    ...(takesNewRepos ? ["It also covers matching repos that are added later."] : []),
  ];
}

/** What follows `/kotharo grant` to ask for a proposal. */
export function proposalWords({ kind, globs, to, durationMs, repos, paths }: GrantTerms, appId?: string): string {
  const who = to.type === "anyone" ? undefined : to.type === "app" ? `${to.name}[bot]` : to.name;
  return grantWords({
    ...{ kind, globs: globs.join(" "), in: repos?.join(" "), paths: paths?.join(" ") },
    to: appId ? `${who}:${appId}` : who,
    for: durationMs === null ? "until ended" : `${durationMs / DAY_MS}d`,
  });
}

/** The slug of a proposal's app, if its App ID has to be typed. */
export function privateAppOf({ privateApps }: Rollout, { kind, to }: GrantTerms): string | undefined {
  return to.type === "app" && kind !== "merge" && privateApps.includes(to.name) ? to.name : undefined;
}
